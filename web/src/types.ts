// What scenes are made of. Space is right-handed with Y up, colours are linear, and angles are in radians.

declare const kind: unique symbol;
type Id<Kind> = number & { readonly [kind]: Kind };

export type MeshId = Id<"mesh">;
export type TextureId = Id<"texture">;
export type MaterialId = Id<"material">;
export type BatchId = Id<"batch">;
export type NodeId = Id<"node">;

export type Vec3 = readonly [number, number, number];
/** A typed array or a plain one. It is copied at once. */
export type Numbers = ArrayLike<number>;

export interface Vertices {
  /** 3 numbers a vertex. */
  positions: Numbers;
  /** 3. Without them the mesh is flat. */
  normals?: Numbers;
  /** 4, as in glTF. */
  tangents?: Numbers;
  /** 2. (0, 0) is a texture's first texel. */
  uvs?: Numbers;
  uvs1?: Numbers;
  /** 4. */
  colors?: Numbers;
}

export interface Mesh extends Vertices {
  indices?: Numbers;
  /** For each triangle, an index into its object's materials. */
  faceMaterials?: Numbers;
  /** Says that it will move or deform, which makes its first edit cheap. */
  dynamic?: boolean;
}

export interface Deformer {
  /** What each morph target adds to every vertex. */
  targets?: { positions?: Numbers; normals?: Numbers }[];
  /** Four joints and weights a vertex. */
  skin?: { jointCount: number; joints: Numbers; weights: Numbers };
}

interface Texels {
  width: number;
  height: number;
  /** RGBA in rows from the top. A `Uint16Array` holds half floats. */
  data: Uint8Array | Uint8ClampedArray | Uint16Array | Float32Array;
}

/** A `file` is a PNG, JPEG, WebP, TGA, HDR or EXR one. */
export type Picture = (Texels | { bitmap: ImageBitmap } | { file: Uint8Array }) & {
  /** How bytes are read; `srgb` by default. */
  colorSpace?: "srgb" | "linear";
  flipY?: boolean;
  /** For a normal map whose green points down. */
  invertGreen?: boolean;
};

type Scalars =
  | "baseWeight"
  | "baseMetalness"
  | "baseDiffuseRoughness"
  | "specularWeight"
  | "specularRoughness"
  | "specularRoughnessAnisotropy"
  | "specularRotation"
  | "specularIor"
  | "transmissionWeight"
  | "transmissionDepth"
  | "transmissionScatterAnisotropy"
  | "transmissionDispersionScale"
  | "transmissionDispersionAbbeNumber"
  | "subsurfaceWeight"
  | "subsurfaceRadius"
  | "subsurfaceScatterAnisotropy"
  | "coatWeight"
  | "coatRoughness"
  | "coatRoughnessAnisotropy"
  | "coatRotation"
  | "coatIor"
  | "coatDarkening"
  | "fuzzWeight"
  | "fuzzRoughness"
  | "thinFilmWeight"
  | "thinFilmThickness"
  | "thinFilmIor"
  | "opacity"
  | "bevelRadius"
  | "normalScale"
  | "coatNormalScale";

type Colors =
  | "baseColor"
  | "specularColor"
  | "transmissionColor"
  | "transmissionScatter"
  | "subsurfaceColor"
  | "subsurfaceRadiusScale"
  | "coatColor"
  | "fuzzColor"
  | "emission";

type Untextured =
  | "transmissionDepth"
  | "transmissionScatterAnisotropy"
  | "transmissionDispersionAbbeNumber"
  | "subsurfaceRadius"
  | "subsurfaceScatterAnisotropy"
  | "bevelRadius"
  | "normalScale"
  | "coatNormalScale"
  | "transmissionScatter"
  | "subsurfaceRadiusScale";

/** What takes a texture. */
export type Slot = Exclude<Scalars | Colors, Untextured> | "normal" | "coatNormal" | "tangent";

export type Wrap = "repeat" | "clamp" | "mirror";

export interface TextureMap {
  texture: TextureId;
  /** What a number reads; `r` by default. */
  channel?: "r" | "g" | "b" | "a";
  secondUvs?: boolean;
  /** Three columns of two. */
  transform?: Numbers;
  wrap?: [Wrap, Wrap];
  nearest?: boolean;
}

/** OpenPBR 1.1, by its names in camel case. */
export type MaterialValues = { name: string } & Record<Scalars, number> &
  Record<Colors, Vec3> &
  Record<"thinWalled" | "emitsBothSides" | "hidesBack" | "unlit" | "catchesShadows", boolean>;

export interface Material extends Partial<MaterialValues> {
  /** Starts over from an entry of a glTF file's `materials`. Its textures come from `maps`. */
  gltf?: object;
  /** Above 0, the surface is absent where its opacity is less. */
  alphaCutoff?: number;
  /** Textures that multiply parameters. */
  maps?: Partial<Record<Slot, TextureMap | null>>;
}

export type Camera =
  | { type: "perspective"; yfov: number }
  | { type: "orthographic"; halfHeight: number }
  | { type: "thin-lens"; yfov: number; fStop: number; focusDistance: number; sensorHeight: number }
  | { type: "panorama" };

export interface Light {
  shape:
    /** A point if its radius is 0, and a spot with the angles at which it begins to fade and is gone. */
    | { type: "sphere"; radius: number; cone?: [number, number] }
    | { type: "rectangle"; size: [number, number] }
    | { type: "disk"; radius: number }
    | { type: "sun"; angle: number };
  /** In candela for a sphere, lux for a sun, and else nits. */
  intensity: number;
  color?: Vec3;
  texture?: TextureId;
  /** Whether the camera sees it. */
  visible?: boolean;
}

/** Cameras and lights face down its -Z. */
export interface Node {
  name?: string;
  parent?: NodeId | null;
  /** 16 numbers, column by column. */
  matrix?: Numbers;
  lookAt?: { eye: Vec3; target: Vec3 };
  visible?: boolean;
  /** With a batch, the mesh is drawn once for each instance. */
  object?: { mesh: MeshId; materials: MaterialId[]; batch?: BatchId } | null;
  camera?: Camera | null;
  light?: Light | null;
}

export interface NodeFacts {
  id: NodeId;
  name: string;
  parent: NodeId | null;
  matrix: number[];
  /** Null while it is hidden. */
  worldMatrix: number[] | null;
  isCamera: boolean;
}

export interface Instances {
  /** The instance at which the arrays start. */
  first?: number;
  /** 16 numbers each. The batch grows to hold them. */
  matrices?: Numbers;
  /** 3 each. Null drops all colours. */
  colors?: Numbers | null;
  /** How many are drawn. */
  count?: number;
}

export interface Surroundings {
  /** Multiplies the environment. */
  strength?: number;
  /** A quaternion that turns it. */
  rotation?: readonly [number, number, number, number];
  ambient?: Vec3;
  /** Whether the background leaves that out. */
  hidesAmbient?: boolean;
  background?:
    | "environment"
    | "transparent"
    | { color: Vec3 }
    | { picture: TextureId }
    | { ground: { height: number; radius: number } };
}
