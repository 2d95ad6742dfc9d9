// Materials. They are spelt as glTF's, which three.js's follow, so that one conversion serves both.
import * as THREE from "three";

import type { Material, MaterialId, Slot, TextureMap } from "../types.js";
import { Watch, rgb, serial, type Context } from "./context.js";
import { mirrorMap } from "./textures.js";

type Source = THREE.Material & Partial<THREE.MeshPhysicalMaterial>;
type Use = [Slot, THREE.Texture | null | undefined, TextureMap["channel"]?, THREE.Vector2?];

const WHITE = new THREE.Color(1, 1, 1);
const BLACK = new THREE.Color(0, 0, 0);

export function isDrawn(material: THREE.Material | null | undefined): material is THREE.Material {
  return Boolean(material?.visible && material.colorWrite);
}

function warn(context: Context, own: Source): void {
  if (!("isMeshStandardMaterial" in own || "isMeshBasicMaterial" in own || "isShadowMaterial" in own)) {
    context.warn(`${own.type} is shown as a rough surface, with its colour and maps`);
  }
  for (const name of [
    "bumpMap",
    "displacementMap",
    "lightMap",
    "envMap",
    "anisotropyMap",
    "thicknessMap",
  ] as const) {
    if (own[name]) context.warn(`a material's ${name} is ignored`);
  }
  if (own.wireframe) context.warn("wireframes are shown solid");
  if (own.clippingPlanes?.length) context.warn("clipping planes are ignored");
  if (own.side === THREE.BackSide)
    context.warn("BackSide is shown as DoubleSide, and blocks light from outside");
  if (own.blending > THREE.NormalBlending) context.warn("blending is shown as NormalBlending");
  if (own.normalMapType === THREE.ObjectSpaceNormalMap) context.warn("object-space normal maps are ignored");
  if (own.transparent && own.alphaTest > 0) context.warn("of transparent and alphaTest, only one is applied");
  if (own.alphaMap && own.map) context.warn("beside an alphaMap, the alpha of a map is ignored");
}

function uses(own: Source, isSeeThrough: boolean): Use[] {
  const opacity: Use = own.alphaMap ? ["opacity", own.alphaMap, "g"] : ["opacity", own.map, "a"];
  const normalMap = own.normalMapType === THREE.ObjectSpaceNormalMap ? null : own.normalMap;
  const lit: Use[] = [
    ["baseColor", own.map],
    ["baseMetalness", own.metalnessMap, "b"],
    ["specularRoughness", own.roughnessMap, "g"],
    ["specularWeight", own.specularIntensityMap, "a"],
    ["specularColor", own.specularColorMap],
    ["transmissionWeight", own.transmissionMap, "r"],
    ["coatWeight", own.clearcoatMap, "r"],
    ["coatRoughness", own.clearcoatRoughnessMap, "g"],
    ["coatNormal", own.clearcoatNormalMap, "r", own.clearcoatNormalScale],
    ["fuzzColor", own.sheenColorMap],
    ["fuzzRoughness", own.sheenRoughnessMap, "a"],
    ["thinFilmWeight", own.iridescenceMap, "r"],
    ["thinFilmThickness", own.iridescenceThicknessMap, "g"],
    ["emission", own.emissiveMap],
    ["normal", normalMap, "r", own.normalScale],
  ];
  const unlit: Use[] = [["emission", own.map]];
  return [...("isMeshBasicMaterial" in own ? unlit : lit), ...(isSeeThrough ? [opacity] : [])];
}

function extensions(own: Source): object {
  if ("isMeshBasicMaterial" in own) return { KHR_materials_unlit: {} };
  if (!("isMeshPhysicalMaterial" in own)) return {};
  const physical = own as THREE.MeshPhysicalMaterial;
  return {
    KHR_materials_ior: { ior: physical.ior },
    KHR_materials_specular: {
      specularFactor: physical.specularIntensity,
      specularColorFactor: rgb(physical.specularColor),
    },
    KHR_materials_transmission: { transmissionFactor: physical.transmission },
    KHR_materials_volume: {
      thicknessFactor: physical.thickness,
      attenuationDistance: Number.isFinite(physical.attenuationDistance)
        ? physical.attenuationDistance
        : undefined,
      attenuationColor: rgb(physical.attenuationColor),
    },
    KHR_materials_dispersion: { dispersion: physical.dispersion },
    KHR_materials_anisotropy: {
      anisotropyStrength: physical.anisotropy,
      anisotropyRotation: physical.anisotropyRotation,
    },
    KHR_materials_clearcoat: {
      clearcoatFactor: physical.clearcoat,
      clearcoatRoughnessFactor: physical.clearcoatRoughness,
      clearcoatNormalTexture: { index: 0, scale: physical.clearcoatNormalScale.x },
    },
    KHR_materials_sheen: {
      sheenColorFactor: rgb(physical.sheenColor, physical.sheen),
      sheenRoughnessFactor: physical.sheenRoughness,
    },
    KHR_materials_iridescence: {
      iridescenceFactor: physical.iridescence,
      iridescenceIor: physical.iridescenceIOR,
      iridescenceThicknessMinimum: physical.iridescenceThicknessRange[0],
      iridescenceThicknessMaximum: physical.iridescenceThicknessRange[1],
    },
  };
}

function describe(context: Context, own: Source, hasTangents: boolean): Material {
  if ("isShadowMaterial" in own) return { name: String(own.name), catchesShadows: true, specularWeight: 0 };
  // Beside blending, a small cutoff only saves drawing what is clear.
  const blends = (own.transparent || own.alphaHash) && (own.alphaTest < 0.1 || own.opacity < 1);
  const alphaMode = blends ? "BLEND" : own.alphaTest > 0 ? "MASK" : "OPAQUE";
  const maps: Material["maps"] = {};
  for (const [slot, texture, channel, scale] of uses(own, alphaMode !== "OPAQUE")) {
    // Without tangents, green points along +v in three.js, and along -v in glTF.
    const invertGreen = scale !== undefined && scale.x * scale.y > 0 !== hasTangents;
    const map = texture && mirrorMap(context, texture, invertGreen);
    if (map) maps[slot] = { ...map, channel };
  }
  const gltf = {
    name: String(own.name),
    pbrMetallicRoughness: {
      baseColorFactor: [...rgb(own.color ?? WHITE), own.opacity],
      metallicFactor: own.metalness ?? 0,
      roughnessFactor: own.roughness ?? 1,
    },
    normalTexture: { index: 0, scale: own.normalScale?.x },
    emissiveFactor: rgb(own.emissive ?? BLACK, own.emissiveIntensity),
    alphaMode,
    alphaCutoff: own.alphaTest,
    doubleSided: own.side !== THREE.FrontSide,
    extensions: extensions(own),
  };
  // glTF's colours stop at 1.
  return { gltf, maps, emission: "isMeshBasicMaterial" in own ? rgb(own.color!) : undefined };
}

/** A material's version does not count changes of its values, so those are compared. */
export function mirrorMaterial(context: Context, material: THREE.Material, hasTangents: boolean): MaterialId {
  const create = () => ({ id: context.scene.addMaterial(), values: new Watch() });
  return context.keep(`material ${serial(material)} ${hasTangents}`, create, ({ id, values }) => {
    warn(context, material as Source);
    const described = describe(context, material as Source, hasTangents);
    if (values.differs(described)) context.scene.setMaterial(id, described);
  }).id;
}
