// What tests use inside the page.
import * as rw from "raywright";
import { ThreeAdapter } from "raywright/three";
import * as THREE from "three";
import { EXRLoader } from "three/addons/loaders/EXRLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { tentacle } from "../demo/tentacle.ts";

/** The mean absolute difference, over the mean of `b`. */
function difference(a, b) {
  let [apart, sum] = [0, 0];
  for (let i = 0; i < b.length; i++) {
    if (i % 4 < 3) [apart, sum] = [apart + Math.abs(a[i] - b[i]), sum + b[i]];
  }
  return apart / sum;
}

const failure = (promise) =>
  promise.then(
    () => "no error",
    (error) => `${error.kind}: ${error.message}`,
  );

window.kit = { rw, THREE, ThreeAdapter, EXRLoader, GLTFLoader, tentacle, difference, failure };
