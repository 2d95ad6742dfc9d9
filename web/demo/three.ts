// A skinned, animated model in a three.js scene. A click stops it, and the picture converges.
import { Engine, RenderLoop } from "raywright";
import { ThreeAdapter } from "raywright/three";
import * as THREE from "three";

import { tentacle } from "./tentacle.js";

const canvas = document.querySelector("canvas")!;
const [width, height] = [canvas.clientWidth, canvas.clientHeight];
const camera = new THREE.PerspectiveCamera(35, width / height);
camera.position.set(2, 2.5, 6);
camera.lookAt(0, 1, 0);

const { model, clip } = tentacle();
const floor = new THREE.Mesh(
  new THREE.CircleGeometry(50).rotateX(-Math.PI / 2),
  new THREE.MeshStandardMaterial(),
);
const lamp = new THREE.RectAreaLight(0xffeedd, 12, 2, 2);
lamp.position.set(-3, 4, 2);
lamp.lookAt(0, 1, 0);
const scene = new THREE.Scene().add(model, floor, lamp, new THREE.AmbientLight(0xccddff, 0.6));
const mixer = new THREE.AnimationMixer(model);
mixer.clipAction(clip).play();

let isPlaying = true;
canvas.onclick = () => (isPlaying = !isPlaying);

const adapter = new ThreeAdapter(scene, camera);
await adapter.update();
const engine = await Engine.create(adapter.scene);
new RenderLoop(await engine.render({ width, height }), canvas, {
  beforeFrame(seconds) {
    if (isPlaying) mixer.setTime(seconds);
    return adapter.update();
  },
});
