// The environment and the background.
import * as THREE from "three";

import type * as T from "../types.js";
import { Watch, rgb, serial, type Context } from "./context.js";
import { isReadable, mirrorTexture, withPicture } from "./textures.js";

/** The centre of an environment faces +X in three.js, and -Z here. */
const QUARTER_TURN = new THREE.Quaternion().setFromAxisAngle(new THREE.Vector3(0, 1, 0), -Math.PI / 2);

export class Surroundings {
  readonly #environment = new Watch();
  readonly #values = new Watch();

  constructor(private readonly context: Context) {}

  mirror(source: THREE.Scene, ambient: THREE.Color): void {
    const { context } = this;
    if (source.fog) context.warn("fog is ignored");
    if (source.overrideMaterial) context.warn("a scene's overrideMaterial is ignored");
    const texture = source.environment && isReadable(context, source.environment) ? source.environment : null;
    if (this.#environment.differs([serial(texture), texture?.source.version])) {
      // three.js has the sky at v = 1.
      if (texture)
        withPicture(context, texture, (own) => context.scene.setEnvironment({ ...own, flipY: !own.flipY }));
      else context.scene.setEnvironment(null);
    }
    const values = {
      strength: source.environmentIntensity,
      rotation: new THREE.Quaternion()
        .setFromEuler(source.environmentRotation)
        .multiply(QUARTER_TURN)
        .toArray(),
      ambient: rgb(ambient),
      hidesAmbient: true,
      background: this.#background(source),
    };
    if (this.#values.differs(values)) context.scene.setSurroundings(values);
  }

  #background(source: THREE.Scene): T.Surroundings["background"] {
    const [{ context }, { background }] = [this, source];
    if (background && "isColor" in background) return { color: rgb(background) };
    if (!background || !isReadable(context, background)) return { color: [0, 0, 0] };
    if (background.mapping === THREE.UVMapping) {
      const isPlain =
        source.backgroundIntensity === 1 &&
        background.offset.lengthSq() === 0 &&
        background.repeat.x * background.repeat.y === 1;
      if (!isPlain) context.warn("a flat background's intensity, offset and repeat are ignored");
      return { picture: mirrorTexture(context, background, "upright") };
    }
    const isSame =
      source.backgroundIntensity === source.environmentIntensity &&
      source.backgroundRotation.equals(source.environmentRotation);
    if (background !== source.environment || source.backgroundBlurriness > 0 || !isSame) {
      context.warn(
        "in place of a panoramic background the scene's environment is shown, as it lights the scene",
      );
    }
    return "environment";
  }
}
