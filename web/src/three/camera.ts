import { MathUtils, Matrix4 } from "three";
import type * as THREE from "three";

import type { Camera } from "../types.js";
import type { Context } from "./context.js";
import { mirrorNode } from "./objects.js";

/** The picture's width follows from its height and the render's size. */
function describe(camera: THREE.Camera, context: Context): Camera {
  const own = camera as Partial<THREE.PerspectiveCamera> &
    Partial<Pick<THREE.OrthographicCamera, "left" | "right" | "top" | "bottom">>;
  const { left = 0, right = 0, top = 0, bottom = 0, zoom = 1 } = own;
  if (own.view?.enabled || own.filmOffset || left !== -right || top !== -bottom) {
    context.warn("a camera's view is centred, without its offset");
  }
  if ("isOrthographicCamera" in camera)
    return { type: "orthographic", halfHeight: Math.abs(top - bottom) / 2 / zoom };
  if (!own.isPerspectiveCamera) context.warn(`${camera.type} is shown as a perspective camera`);
  return { type: "perspective", yfov: MathUtils.degToRad(own.getEffectiveFOV?.() ?? 50) };
}

export function mirrorCamera(context: Context, camera: THREE.Camera): void {
  // Parallel rays start on the near plane, which may lie behind the camera.
  const near = "isOrthographicCamera" in camera ? (camera as THREE.OrthographicCamera).near : 0;
  const pose = new Matrix4().makeTranslation(0, 0, -near).premultiply(camera.matrixWorld);
  mirrorNode(context, "camera", pose, { camera: describe(camera, context) });
}
