import { call, edit, freshId } from "./channel.js";
import { read, type FileSource } from "./files.js";
import { floats } from "./message.js";
import * as pack from "./pack.js";
import type * as T from "./types.js";

export interface LoadOptions {
  /** Stands in errors. */
  name?: string;
  /** The files that the model names, by their relative paths. Others are fetched from beside its URL. */
  files?: Record<string, FileSource>;
  /** The name of one of the file's scenes. */
  scene?: string;
  /** That of a material variant. */
  variant?: string;
}

/**
 * What there is to render. An edit returns at once. If it fails it changes nothing, and the next call that
 * reads the scene, such as `Engine.update`, rejects with its error. A `set` leaves absent fields alone.
 */
export class Scene {
  readonly id: number = freshId();
  /** What the importer dropped or repaired. */
  readonly warnings: readonly string[] = [];
  /** The file's animations, for `pose`. */
  readonly clips: readonly { name: string; duration: number }[] = [];
  /** The names of the file's scenes and material variants. */
  readonly scenes: readonly string[] = [];
  readonly variants: readonly string[] = [];

  constructor() {
    // It only fails with the worker, which the next call reports.
    call({ newScene: this.id }).catch(() => {});
  }

  /** Reads a glTF, GLB, PLY or STL file. */
  static async load(source: FileSource, { files = {}, ...options }: LoadOptions = {}): Promise<Scene> {
    const others = Object.entries(files).map(async ([name, own]) => [name, (await read(own)).bytes] as const);
    const [file, named] = await Promise.all([read(source), Promise.all(others)]);
    const scene = new Scene();
    try {
      const order = {
        ...file,
        ...options,
        name: options.name ?? file.name,
        files: Object.fromEntries(named),
      };
      return Object.assign(scene, await call<object>({ load: [scene.id, order] }));
    } catch (error) {
      await scene.dispose();
      throw error;
    }
  }

  addMesh(mesh: T.Mesh): T.MeshId {
    return this.#add("mesh", "setMesh", pack.mesh(mesh));
  }

  /** Replaces the whole mesh, and drops its deformer. */
  setMesh(id: T.MeshId, mesh: T.Mesh): void {
    this.#edit({ setMesh: [id, pack.mesh(mesh)] });
  }

  /** Replaces one attribute of the vertices from `first` on. */
  setVertices(id: T.MeshId, attribute: keyof T.Vertices, values: T.Numbers, first = 0): void {
    this.#edit({ setVertices: [id, { attribute, first, values: floats(values) }] });
  }

  /** Gives a mesh morph targets or a skin. Its present shape is the one at rest. */
  setDeformer(id: T.MeshId, deformer: T.Deformer): void {
    this.#edit({ setDeformer: [id, pack.deformer(deformer)] });
  }

  /** Poses it by a weight for each target, and 16 numbers for each joint that act in the mesh's space. */
  deform(id: T.MeshId, weights: T.Numbers, joints: T.Numbers = []): void {
    this.#edit({ deform: [id, { weights, joints: floats(joints) }] });
  }

  addTexture(picture: T.Picture): T.TextureId {
    return this.#add("texture", "setTexture", pack.picture(picture));
  }

  setTexture(id: T.TextureId, picture: T.Picture): void {
    this.#edit({ setTexture: [id, pack.picture(picture)] });
  }

  /** Pastes `part` with its top left corner at a texel. */
  writeTexels(id: T.TextureId, x: number, y: number, part: T.Picture): void {
    this.#edit({ writeTexels: [id, [x, y], pack.picture(part)] });
  }

  addMaterial(material: T.Material = {}): T.MaterialId {
    return this.#add("material", "setMaterial", material);
  }

  setMaterial(id: T.MaterialId, material: T.Material): void {
    this.#edit({ setMaterial: [id, material] });
  }

  addBatch(matrices: T.Numbers = [], colors?: T.Numbers): T.BatchId {
    const count = Math.floor(matrices.length / 16);
    return this.#add("batch", "setInstances", pack.instances({ matrices, colors, count }));
  }

  setInstances(id: T.BatchId, instances: T.Instances): void {
    this.#edit({ setInstances: [id, pack.instances(instances)] });
  }

  addNode(node: T.Node = {}): T.NodeId {
    return this.#add("node", "setNode", node);
  }

  setNode(id: T.NodeId, node: T.Node): void {
    this.#edit({ setNode: [id, node] });
  }

  /** A node's descendants leave the picture with it. Anything else must be out of use by the next update. */
  remove(id: T.MeshId | T.TextureId | T.MaterialId | T.BatchId | T.NodeId): void {
    this.#edit({ remove: id });
  }

  /** An equirectangular picture, whose centre faces -Z. */
  setEnvironment(source: T.Picture | "studio" | null): void {
    this.#edit({
      setEnvironment: source && source !== "studio" ? { picture: pack.picture(source) } : source,
    });
  }

  /** The same from a Radiance HDR or OpenEXR file. */
  async loadEnvironment(source: FileSource): Promise<void> {
    const { name, bytes } = await read(source);
    this.#edit({ setEnvironment: { file: [name, bytes] } });
    await this.flush();
  }

  setSurroundings(surroundings: T.Surroundings): void {
    this.#edit({ setSurroundings: surroundings });
  }

  /** Poses a loaded model at a time of its `clips`, by their indices. */
  pose(seconds: number, clips?: number[]): void {
    this.#edit({ pose: [seconds, clips ?? null] });
  }

  /** Adds the lights, ground and camera that a model lacks, and gives the camera. `aspect` is width over height. */
  stage(options: {
    aspect: number;
    stage?: "studio" | "cornell" | "dark" | "mirror" | "none";
  }): Promise<T.NodeId> {
    return call({ stage: [this.id, options] });
  }

  /** The box around what is visible. */
  bounds(): Promise<{ low: T.Vec3; high: T.Vec3 } | null> {
    return call({ bounds: this.id });
  }

  nodes(): Promise<T.NodeFacts[]> {
    return call({ nodes: this.id });
  }

  materials(): Promise<{ id: T.MaterialId; name: string }[]> {
    return call({ materials: this.id });
  }

  material(id: T.MaterialId): Promise<T.MaterialValues> {
    return call({ material: [this.id, id] });
  }

  /** Waits for the edits so far, and rejects if one failed. */
  async flush(): Promise<void> {
    await call({ flush: this.id });
  }

  async dispose(): Promise<void> {
    await call({ dispose: this.id });
  }

  #edit(value: object): void {
    edit(this.id, value);
  }

  #add<Id extends number>(kind: string, fill: string, contents: object): Id {
    const id = freshId() as Id;
    this.#edit({ add: [kind, id, { [fill]: [id, contents] }] });
    return id;
  }
}
