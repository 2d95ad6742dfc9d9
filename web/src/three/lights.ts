// Lights. three.js's units are glTF's, and so Raywright's.
import { Color, MathUtils, Matrix4, Vector3 } from "three";
import type * as THREE from "three";

import type { Light } from "../types.js";
import { rgb, type Context } from "./context.js";
import { mirrorNode } from "./objects.js";

function shapeOf(light: THREE.Light): Light["shape"] | undefined {
  if ("isDirectionalLight" in light) return { type: "sun", angle: 0 };
  if ("isPointLight" in light) return { type: "sphere", radius: 0 };
  if ("isSpotLight" in light) {
    const { angle, penumbra } = light as THREE.SpotLight;
    return { type: "sphere", radius: 0, cone: [angle * MathUtils.clamp(1 - penumbra, 0, 1), angle] };
  }
  const { isRectAreaLight, width, height } = light as THREE.RectAreaLight;
  return isRectAreaLight ? { type: "rectangle", size: [width, height] } : undefined;
}

function poseOf({ matrixWorld, target, up }: THREE.Light & { target?: THREE.Object3D }): Matrix4 {
  if (!target) return matrixWorld;
  const [from, to] = [matrixWorld, target.matrixWorld].map((own) => new Vector3().setFromMatrixPosition(own));
  return new Matrix4().lookAt(from!, to!, up).setPosition(from!);
}

/** The lights of one update. */
export class Lights {
  /** The luminance of all ambient light. */
  readonly ambient = new Color(0, 0, 0);

  constructor(private readonly context: Context) {}

  mirror(light: THREE.Light): void {
    const [{ context }, { color, intensity, name }, shape] = [this, light, shapeOf(light)];
    const {
      distance,
      decay = 2,
      map,
      groundColor,
    } = light as Partial<Pick<THREE.SpotLight, "distance" | "decay" | "map">> & { groundColor?: Color };
    const hasArea = shape?.type !== "rectangle" || Math.min(...shape.size) > 0;
    if (intensity < 0) context.warn("lights of negative intensity are left out");
    if (!(intensity >= 0 && hasArea)) return;
    if ("isAmbientLight" in light || groundColor) {
      if (groundColor) context.warn("a hemisphere light is shown as ambient light of its mean colour");
      // Its intensity is an irradiance.
      this.ambient.add(
        color
          .clone()
          .lerp(groundColor ?? color, 0.5)
          .multiplyScalar(intensity / Math.PI),
      );
    } else if (shape) {
      if (distance || decay !== 2)
        context.warn("a light's distance and decay are ignored: it fades with the square of the distance");
      if (map) context.warn("a spot light's map is ignored");
      const own = { shape, intensity, color: rgb(color), visible: false };
      mirrorNode(context, `light ${light.id}`, poseOf(light), { name: String(name), light: own });
    } else {
      context.warn(`${light.type} is left out`);
    }
  }
}
