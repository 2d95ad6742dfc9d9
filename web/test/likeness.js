// Scenes that three.js's rasteriser and Raywright should draw alike. This runs in the page.
/* global kit */
import * as THREE from "three";

const SIDE = 96;

function quarters(...colors) {
  const context = new OffscreenCanvas(64, 64).getContext("2d");
  colors.forEach((fillStyle, i) =>
    Object.assign(context, { fillStyle }).fillRect(32 * (i % 2), 32 * (i >> 1), 32, 32),
  );
  return new THREE.CanvasTexture(context.canvas);
}

const colorful = () =>
  Object.assign(quarters("red", "lime", "blue", "white"), { colorSpace: THREE.SRGBColorSpace });
const matte = (more) => new THREE.MeshPhysicalMaterial({ specularIntensity: 0, ...more });
const wall = (material) => new THREE.Mesh(new THREE.PlaneGeometry(4, 4), material);

function bumps(scene, hasTangents) {
  const own = wall(matte({ normalMap: quarters("#d080e0", "#80d0e0", "#3080e0", "#8030e0") }));
  if (hasTangents) own.geometry.computeTangents();
  scene.add(own, new THREE.DirectionalLight("white", 2).translateX(1).translateZ(1));
}

const SCENES = {
  map(scene) {
    const map = colorful();
    map.rotation = 0.3;
    scene.add(wall(matte({ map })), new THREE.AmbientLight("white", 2));
  },
  normals: (scene) => bumps(scene, false),
  tangents: (scene) => bumps(scene, true),
  point: (scene) => scene.add(wall(matte()), new THREE.PointLight("orange", 3).translateX(1).translateZ(1)),
  picture: (scene) => (scene.background = colorful()),
  environment(scene, camera) {
    scene.background = scene.environment = Object.assign(colorful(), {
      mapping: THREE.EquirectangularReflectionMapping,
    });
    for (const own of [scene.backgroundRotation, scene.environmentRotation]) own.set(0.2, 1.3, 0.1);
    camera.rotation.y = 0.1;
    scene.add(new THREE.AmbientLight("white", 2));
  },
  async "clear texels"(scene) {
    const data = new ImageData(new Uint8ClampedArray([255, 128, 0, 0]), 1);
    const map = new THREE.CanvasTexture(await createImageBitmap(data, { premultiplyAlpha: "none" }));
    scene.add(wall(new THREE.MeshBasicMaterial({ map, color: new THREE.Color(0.5, 1.8, 1) })));
  },
  "odd materials"(scene) {
    const box = new THREE.Mesh(new THREE.BoxGeometry(2, 2, 2), [
      null,
      null,
      null,
      null,
      new THREE.MeshBasicMaterial({ color: "red" }),
    ]);
    const ghosts = [
      { colorWrite: false, depthWrite: false },
      { transparent: true, alphaTest: 0.5, map: quarters("#fff6", "#fff", "#fff6", "#fff6") },
    ];
    scene.add(box, ...ghosts.map((own) => wall(new THREE.MeshBasicMaterial(own)).translateZ(2)));
  },
  bulb(scene) {
    const bulb = new THREE.Mesh(new THREE.SphereGeometry(0.02), new THREE.MeshBasicMaterial());
    scene.add(wall(matte()), new THREE.PointLight("white", 3).translateZ(1).add(bulb));
  },
  skin(scene) {
    const { model } = kit.tentacle();
    model.material = new THREE.MeshBasicMaterial({ color: "black" });
    model.skeleton.bones[2].rotation.z = 1;
    scene.add(model.translateY(-1).rotateZ(-0.4)).background = new THREE.Color("white");
  },
};

/** How far apart the two pictures of each scene are. They are left on the page. */
export async function compare() {
  const [rasteriser, results] = [new THREE.WebGLRenderer({ antialias: true }), {}];
  rasteriser.setSize(SIDE, SIDE);
  document.querySelector("canvas").remove();
  for (const [name, fill] of Object.entries(SCENES)) {
    const [scene, camera] = [new THREE.Scene(), new THREE.PerspectiveCamera(40).translateZ(5)];
    await fill(scene, camera);
    const adapter = new kit.ThreeAdapter(scene, camera);
    await adapter.update();
    const engine = await kit.rw.Engine.create(adapter.scene);
    const render = await engine.render({
      width: SIDE,
      height: SIDE,
      bounces: 1,
      filter: "box",
      toneMap: "none",
      dither: false,
    });
    await render.converge(64);
    const { data } = await render.readSrgb();
    const pair = Object.assign(document.createElement("canvas"), {
      width: 2 * SIDE,
      height: SIDE,
      style: "margin: 4px",
    });
    const context = document.body.appendChild(pair).getContext("2d");
    rasteriser.render(scene, camera);
    context.drawImage(rasteriser.domElement, 0, 0);
    context.putImageData(new ImageData(data, SIDE), SIDE, 0);
    results[name] = kit.difference(data, context.getImageData(0, 0, SIDE, SIDE).data);
  }
  return results;
}
