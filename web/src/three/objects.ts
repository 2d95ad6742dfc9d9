// Meshes and instanced meshes, as nodes with their world matrices.
import type * as THREE from "three";

import type { BatchId, Node, NodeId } from "../types.js";
import { changedItems, read } from "./attributes.js";
import { Watch, serial, type Context } from "./context.js";
import { mirrorGeometry } from "./geometry.js";
import { isDrawn, mirrorMaterial } from "./materials.js";

export function mirrorNode(context: Context, key: string, world: THREE.Matrix4, contents: Node): NodeId {
  const create = () => ({
    id: context.scene.addNode(),
    contents: new Watch(),
    matrix: undefined as THREE.Matrix4 | undefined,
  });
  return context.keep(key, create, (entry) => {
    // As in three.js, what has no finite place is not drawn.
    const visible = contents.visible !== false && world.elements.every(Number.isFinite);
    if (entry.contents.differs([contents, visible]))
      context.scene.setNode(entry.id, { ...contents, visible });
    if (!visible || entry.matrix?.equals(world)) return;
    context.scene.setNode(entry.id, { matrix: world.elements });
    entry.matrix = world.clone();
  }).id;
}

function mirrorBatch(context: Context, object: THREE.InstancedMesh): BatchId {
  const [{ scene }, { instanceMatrix, instanceColor }] = [context, object];
  const create = () => ({
    id: scene.addBatch(),
    colors: 0,
    count: 0,
    versions: [] as (number | undefined)[],
  });
  return context.keep(`batch ${object.id} ${serial(instanceMatrix)}`, create, (entry) => {
    if (object.morphTexture) context.warn("instances do not have morph weights of their own");
    for (const [first, end] of changedItems(context, instanceMatrix, entry.versions[0])) {
      scene.setInstances(entry.id, { first, matrices: read(instanceMatrix, 16, first, end) });
    }
    const hasOtherColors = entry.colors !== serial(instanceColor);
    if (hasOtherColors && !instanceColor) scene.setInstances(entry.id, { colors: null });
    const seen = hasOtherColors ? undefined : entry.versions[1];
    for (const [first, end] of instanceColor ? changedItems(context, instanceColor, seen) : []) {
      scene.setInstances(entry.id, {
        first,
        colors: read(instanceColor!, 3, first, Math.min(end, instanceMatrix.count)),
      });
    }
    const count = Math.min(object.count, instanceMatrix.count);
    if (count !== entry.count) scene.setInstances(entry.id, { count });
    Object.assign(entry, {
      colors: serial(instanceColor),
      count,
      versions: [instanceMatrix.version, instanceColor?.version],
    });
  }).id;
}

/** Gives the node, if it is something that can be drawn. Once shown it is kept while hidden, so that showing it again is cheap. */
export function mirrorObject(context: Context, source: THREE.Object3D, visible: boolean): NodeId | undefined {
  const key = `object ${source.id}`;
  if (!visible && !context.has(key)) return undefined;
  if (["isLine", "isLineSegments2", "isPoints", "isSprite", "isBatchedMesh"].some((kind) => kind in source)) {
    return void context.warn("lines, points, sprites and batched meshes are left out");
  }
  if ("isLOD" in source) context.warn("an LOD shows the levels that are visible: call its update first");
  if (!("isMesh" in source)) return undefined;
  const mesh = source as THREE.Mesh;
  const [{ attributes }, all] = [
    mesh.geometry,
    Array.isArray(mesh.material) ? mesh.material : [mesh.material],
  ];
  const drawn = all.filter(isDrawn);
  if (!attributes.position || !drawn[0]) return undefined;
  if (
    mesh.parent &&
    ("isPointLight" in mesh.parent || "isSpotLight" in mesh.parent) &&
    mesh.position.lengthSq() === 0
  ) {
    return void context.warn("a light's bulb is left out, since it would block the light");
  }
  if ("isInstancedBufferGeometry" in mesh.geometry) context.warn("an InstancedBufferGeometry is drawn once");
  const object = {
    mesh: mirrorGeometry(context, mesh, drawn),
    materials: Array.from(all, (own) =>
      mirrorMaterial(context, isDrawn(own) ? own : drawn[0]!, "tangent" in attributes),
    ),
    batch: "isInstancedMesh" in mesh ? mirrorBatch(context, mesh as THREE.InstancedMesh) : undefined,
  };
  return mirrorNode(context, key, mesh.matrixWorld, { name: String(mesh.name), object, visible });
}
