// Meshes, with their morph targets and skins.
import { Matrix4 } from "three";
import type * as THREE from "three";

import type { Deformer, Mesh, MeshId, Vertices } from "../types.js";
import { bufferOf, changedItems, read, type Attribute } from "./attributes.js";
import { Watch, serial, type Context } from "./context.js";
import { isDrawn } from "./materials.js";

type Channel = [name: keyof Vertices, attribute: Attribute, width: number];

/** three.js's materials decide some of what a mesh holds here. */
function channels({ attributes }: THREE.BufferGeometry, materials: THREE.Material[]): Channel[] {
  const isFlat = materials.every((own) => "flatShading" in own && own.flatShading);
  const all: [keyof Vertices, Attribute | false | undefined, number][] = [
    ["positions", attributes.position, 3],
    ["normals", !isFlat && attributes.normal, 3],
    ["tangents", !isFlat && attributes.tangent, 4],
    ["uvs", attributes.uv, 2],
    ["uvs1", attributes.uv1, 2],
    ["colors", materials.some((own) => own.vertexColors) && attributes.color, 4],
  ];
  return all.filter((own): own is Channel => Boolean(own[1]));
}

/** The corners that are drawn, as ranges with their materials. */
function groups({ geometry, material }: THREE.Mesh): [start: number, end: number, material: number][] {
  const { index, attributes, drawRange } = geometry;
  const end = Math.min((index ?? attributes.position!).count, drawRange.start + drawRange.count);
  const all = Array.isArray(material)
    ? geometry.groups.filter((own) => isDrawn(material[own.materialIndex ?? 0]))
    : [{ start: 0, count: Infinity, materialIndex: 0 }];
  return all.map((own) => [
    Math.max(own.start, drawRange.start),
    Math.min(own.start + own.count, end),
    own.materialIndex ?? 0,
  ]);
}

function triangles(
  index: Attribute | null,
  drawn: ReturnType<typeof groups>,
): Pick<Mesh, "indices" | "faceMaterials"> {
  const counts = drawn.map(([start, end]) => Math.max(0, Math.floor((end - start) / 3)));
  const total = counts.reduce((sum, count) => sum + count, 0);
  const [indices, faceMaterials] = [new Uint32Array(3 * total), new Uint16Array(total)];
  let done = 0;
  for (const [group, [start, , material]] of drawn.entries()) {
    const count = counts[group]!;
    if (index && count > 0) indices.set(index.array.subarray(start, start + 3 * count), 3 * done);
    else for (let corner = 0; corner < 3 * count; corner++) indices[3 * done + corner] = start + corner;
    faceMaterials.fill(material, done, (done += count));
  }
  return { indices, faceMaterials: drawn.some((own) => own[2] > 0) ? faceMaterials : undefined };
}

function skinOf(object: THREE.Mesh): THREE.SkinnedMesh | undefined {
  const { skinIndex, skinWeight } = object.geometry.attributes;
  return "skeleton" in object && object.skeleton && skinIndex && skinWeight
    ? (object as THREE.SkinnedMesh)
    : undefined;
}

function deformer(object: THREE.Mesh): Deformer {
  const { attributes, morphAttributes, morphTargetsRelative } = object.geometry;
  const shifts = (name: "position" | "normal", target: number): Float32Array | undefined => {
    const [own, base] = [morphAttributes[name]?.[target], attributes[name]];
    if (!own || !base) return undefined;
    if (morphTargetsRelative) return read(own, 3);
    const rest = read(base, 3);
    return read(own, 3).map((value, index) => value - rest[index]!);
  };
  const skinned = skinOf(object);
  return {
    targets: (object.morphTargetInfluences ?? []).map((_, target) => ({
      positions: shifts("position", target),
      normals: shifts("normal", target),
    })),
    skin: skinned && {
      jointCount: skinned.skeleton.bones.length,
      joints: read(attributes.skinIndex!, 4),
      weights: read(attributes.skinWeight!, 4),
    },
  };
}

function jointMatrices(object: THREE.SkinnedMesh): number[] {
  const [{ bones, boneInverses }, matrix] = [object.skeleton, new Matrix4()];
  return bones.flatMap((bone, joint) => {
    matrix.multiplyMatrices(object.bindMatrixInverse, bone.matrixWorld);
    return [...matrix.multiply(boneInverses[joint]!).multiply(object.bindMatrix).elements];
  });
}

/** Objects share a mesh where they share a geometry and draw the same of it, unless they deform. */
export function mirrorGeometry(context: Context, object: THREE.Mesh, materials: THREE.Material[]): MeshId {
  const [{ scene }, { geometry }] = [context, object];
  const [own, drawn, skinned] = [channels(geometry, materials), groups(object), skinOf(object)];
  const weights = [...(object.morphTargetInfluences ?? [])];
  const deforms = skinned !== undefined || weights.length > 0;
  const key = `mesh ${geometry.id} ${own.map(([name]) => name)} ${drawn} ${deforms ? object.id : ""}`;
  const create = () => ({
    id: scene.addMesh({ positions: [] }),
    layout: new Watch(),
    pose: new Watch(),
    versions: [0],
  });
  return context.keep(key, create, (entry) => {
    if (geometry.morphAttributes.color) context.warn("morph targets do not change colours");
    if (own.some(([name]) => name === "colors") && !materials.every((material) => material.vertexColors)) {
      context.warn("vertex colours tint all of a mesh's materials, if any uses them");
    }
    const { position = [], normal = [] } = geometry.morphAttributes;
    // A deformer keeps the shape at rest, so it is made anew for any edit of that.
    const fixed = deforms ? [...Object.values(geometry.attributes), ...position, ...normal] : [];
    const layout = [
      own.map(([, attribute]) => [serial(attribute), attribute.count]),
      [geometry.index, ...fixed].map(
        (attribute) => attribute && [serial(attribute), bufferOf(attribute).version],
      ),
      [weights.length, skinned?.skeleton.bones.length, geometry.morphTargetsRelative],
    ];
    if (entry.layout.differs(layout)) {
      const vertices = Object.fromEntries(
        own.map(([name, attribute, width]) => [name, read(attribute, width)]),
      );
      scene.setMesh(entry.id, {
        positions: [],
        ...vertices,
        ...triangles(geometry.index, drawn),
        dynamic: deforms,
      });
      if (deforms) scene.setDeformer(entry.id, deformer(object));
      for (const [, attribute] of own) changedItems(context, attribute, undefined);
      entry.pose = new Watch();
    } else {
      for (const [channel, [name, attribute, width]] of own.entries()) {
        for (const [first, end] of changedItems(context, attribute, entry.versions[channel])) {
          scene.setVertices(entry.id, name, read(attribute, width, first, end), first);
        }
      }
    }
    entry.versions = own.map(([, attribute]) => bufferOf(attribute).version);
    const joints = skinned ? jointMatrices(skinned) : [];
    if (deforms && entry.pose.differs([weights, joints])) scene.deform(entry.id, weights, joints);
  }).id;
}
