// A three.js scene, and an edit of each kind. This runs in the page.
import * as THREE from "three";

import { tentacle } from "../demo/tentacle.ts";

function paint(canvas, left, right) {
  const context = canvas.getContext("2d");
  for (const [x, fillStyle] of [
    [0, left],
    [4, right],
  ])
    Object.assign(context, { fillStyle }).fillRect(x, 0, 4, 8);
  return canvas;
}

function touch(own, start, count) {
  if (count) own.addUpdateRange(start, count);
  own.needsUpdate = true;
}

export function build() {
  const camera = new THREE.PerspectiveCamera(40);
  camera.position.set(0, 3, 7);
  camera.lookAt(0, 0.7, 0);
  const checks = new THREE.DataTexture(new Uint8Array(64).fill(200), 4, 4);
  const picture = new THREE.CanvasTexture(paint(new OffscreenCanvas(8, 8), "red", "yellow"));
  const sky = new THREE.DataTexture(
    Float32Array.from({ length: 128 }, (_, i) => (i % 32 < 12 ? 0.8 : 0.1)),
    8,
    4,
    THREE.RGBAFormat,
    THREE.FloatType,
  );
  sky.mapping = THREE.EquirectangularReflectionMapping;
  [checks, sky].forEach((own) => touch(own));
  const floor = new THREE.Mesh(
    new THREE.PlaneGeometry(9, 9).rotateX(-Math.PI / 2),
    new THREE.MeshStandardMaterial({ map: checks }),
  );
  const box = new THREE.Mesh(
    new THREE.BoxGeometry(1.5, 1.5, 1.5),
    new THREE.MeshStandardMaterial({ map: picture }),
  );
  const geometry = new THREE.SphereGeometry(0.8, 12, 8);
  geometry.morphAttributes.position = [geometry.clone().scale(1, 2.2, 1).attributes.position];
  const ball = new THREE.Mesh(geometry, new THREE.MeshPhysicalMaterial({ color: 0x4080ff, clearcoat: 1 }));
  const crowd = new THREE.InstancedMesh(
    new THREE.BoxGeometry(0.9, 0.9, 0.9),
    new THREE.MeshStandardMaterial(),
    3,
  );
  for (const i of [0, 1, 2]) crowd.setMatrixAt(i, new THREE.Matrix4().setPosition(1.5 * i - 1.5, 0.5, 2));
  const { model } = tentacle();
  const [sun, lamp, group] = [
    new THREE.DirectionalLight(0xffffff, 1.5),
    new THREE.PointLight(0xffffff, 15),
    new THREE.Group().add(box),
  ];
  [
    [box, -2, 0.8, 0],
    [ball, 2, 0.8, 0],
    [sun, 1, 2, 3],
    [lamp, -1, 4, 2],
  ].forEach(([own, ...place]) => own.position.set(...place));
  const scene = new THREE.Scene().add(floor, group, ball, crowd, model, sun, lamp);
  scene.environment = sky;

  const edits = {
    "moving a parent": () => group.position.set(0, 0.7, -1),
    "vertices in a range": () => {
      floor.geometry.attributes.position.setXYZ(1, 4.5, 3, -4.5);
      touch(floor.geometry.attributes.position, 3, 3);
    },
    "ranges of which three.js has cleared one": () => {
      const { position } = floor.geometry.attributes;
      touch(position.setY(0, 4), 0, 3);
      position.clearUpdateRanges();
      touch(position.setY(1, 0), 3, 3);
    },
    "another geometry": () => (box.geometry = new THREE.CylinderGeometry(1, 1, 2, 8)),
    "a draw range": () => box.geometry.setDrawRange(0, 36),
    "several materials": () => {
      box.geometry = new THREE.BoxGeometry(2, 2, 2);
      box.material = [0, 1, 2, 3, 4, 5].map((face) =>
        face === 4 ? box.material : new THREE.MeshStandardMaterial({ color: "lime" }),
      );
    },
    "an instance's matrix": () => {
      crowd.setMatrixAt(1, new THREE.Matrix4().setPosition(0, 1.8, 3));
      touch(crowd.instanceMatrix, 16, 16);
    },
    "instances' colours": () => crowd.setColorAt(0, new THREE.Color("blue")),
    "an instance's colour": () => {
      crowd.setColorAt(2, new THREE.Color("black"));
      touch(crowd.instanceColor, 6, 3);
    },
    "the number of instances": () => (crowd.count = 1),
    "a standard material": () => floor.material.color.set(0x80ff80),
    "a physical material": () =>
      Object.assign(ball.material, {
        sheen: 1,
        sheenColor: new THREE.Color("red"),
        color: new THREE.Color("black"),
      }),
    "a data texture's row": () => {
      checks.image.data.fill(20, 16, 32);
      touch(checks, 16, 16);
    },
    "a texture's transform": () => (checks.offset.y = 0.25),
    "a canvas texture": () => {
      paint(picture.image, "blue", "black");
      touch(picture);
    },
    "a light's colour": () => lamp.color.set("red"),
    "a sun's direction": () => sun.position.set(-3, 1, 0),
    // Each takes the last one's place: several lamps are picked by other random numbers after an edit.
    "a spot light": () =>
      scene.remove(lamp).add(new THREE.SpotLight(0xffffff, 80, 0, 0.5, 0.3).translateY(4)),
    "an area light": () =>
      scene
        .remove(scene.children.at(-1))
        .add(new THREE.RectAreaLight(0xffffff, 6, 2, 2).translateY(2).translateZ(5)),
    "a light that fades past 0": () => (scene.children.at(-1).intensity = -1e-9),
    "ambient light": () => scene.add(new THREE.AmbientLight(0xffffff, 1)),
    "the background": () => (scene.background = sky),
    "the environment's rotation": () => (scene.environmentRotation.y = scene.backgroundRotation.y = 2.5),
    "the environment's texels": () => {
      sky.image.data.fill(1.5, 64);
      touch(sky);
    },
    "a bone": () => (model.skeleton.bones[0].rotation.z = 1),
    "a morph target": () => (ball.morphTargetInfluences[0] = 1),
    hiding: () => (group.visible = false),
    "showing again": () => (group.visible = true),
    removing: () => scene.remove(ball),
    "the camera's place": () => camera.position.set(1, 3, 8),
    "its lens": () => (camera.fov = 60),
  };
  return { scene, camera, edits };
}
