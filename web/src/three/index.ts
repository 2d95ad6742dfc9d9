import type * as THREE from "three";

import { Scene } from "../scene.js";
import type { NodeId } from "../types.js";
import { Context } from "./context.js";
import { mirrorCamera } from "./camera.js";
import { Lights } from "./lights.js";
import { mirrorObject } from "./objects.js";
import { Surroundings } from "./surroundings.js";

export interface AdapterOptions {
  /** Called once for each kind of thing that cannot be shown; `console.warn` by default. */
  onWarning?: (message: string) => void;
}

/** Keeps a Raywright scene in step with a three.js scene and camera. */
export class ThreeAdapter {
  readonly scene: Scene = new Scene();
  readonly #context: Context;
  readonly #surroundings: Surroundings;
  readonly #sources = new Map<NodeId, THREE.Object3D>();
  #last: Promise<unknown> = Promise.resolve();

  constructor(
    readonly source: THREE.Scene,
    public camera: THREE.Camera,
    { onWarning = (message) => console.warn(`Raywright: ${message}`) }: AdapterOptions = {},
  ) {
    this.#context = new Context(this.scene, onWarning);
    this.#surroundings = new Surroundings(this.#context);
  }

  /** Mirrors what has changed. `Engine.update`, or a render loop, then commits it. */
  update(): Promise<void> {
    const done = this.#last.then(() => this.#mirror());
    this.#last = done.catch(() => {});
    return done;
  }

  /** The object that a picked node stands for. */
  objectOf(node: NodeId): THREE.Object3D | undefined {
    return this.#sources.get(node);
  }

  async #mirror(): Promise<void> {
    const { source, camera } = this;
    const context = this.#context;
    const lights = new Lights(context);
    context.begin();
    if (source.matrixWorldAutoUpdate) source.updateMatrixWorld();
    if (camera.matrixWorldAutoUpdate && !camera.parent) camera.updateMatrixWorld();
    mirrorCamera(context, camera);
    this.#sources.clear();
    const visit = (object: THREE.Object3D, isParentShown: boolean): void => {
      const isShown = isParentShown && object.visible;
      const visible = isShown && object.layers.test(camera.layers);
      try {
        if (visible && "isLight" in object) lights.mirror(object as THREE.Light);
        const node = mirrorObject(context, object, visible);
        if (node !== undefined) this.#sources.set(node, object);
      } catch (error) {
        context.warn(`${object.type} "${object.name}" cannot be mirrored: ${(error as Error).message}`);
      }
      for (const child of object.children) visit(child, isShown);
    };
    visit(source, true);
    this.#surroundings.mirror(source, lights.ambient);
    await context.finish();
  }
}
