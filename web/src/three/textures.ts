// Textures. Their first row is put at v = 0, where three.js has it after `flipY`.
import * as THREE from "three";

import type { Picture, TextureId, TextureMap, Wrap } from "../types.js";
import { Watch, serial, type Context } from "./context.js";

interface Image {
  width: number;
  height: number;
  data?: unknown;
  complete?: boolean;
}

type Data = Extract<Picture, { data: unknown }>["data"];

const TYPES: number[] = [THREE.UnsignedByteType, THREE.HalfFloatType, THREE.FloatType];

/** Whether there is a picture to read yet. It warns of one that there never will be. */
export function isReadable(context: Context, texture: THREE.Texture): boolean {
  const kinds = [
    "isCompressedTexture",
    "isCubeTexture",
    "isDataArrayTexture",
    "isData3DTexture",
    "isDepthTexture",
  ];
  if (kinds.some((kind) => kind in texture) || texture.isRenderTargetTexture) {
    context.warn("compressed, cube, layered and render-target textures, PMREM's among them, are left out");
    return false;
  }
  const image = texture.image as Image | null;
  if (!image || image.complete === false || image.data === null || texture.version === 0) return false;
  if (image.data && (texture.format !== THREE.RGBAFormat || !TYPES.includes(texture.type))) {
    context.warn("data textures that are not RGBA of bytes, half floats or floats are left out");
    return false;
  }
  return true;
}

function options(texture: THREE.Texture): { colorSpace: "srgb" | "linear"; flipY: boolean } {
  // three.js cannot flip a bitmap.
  const flipY = texture.flipY && !(texture.image instanceof ImageBitmap);
  return { colorSpace: texture.colorSpace === THREE.SRGBColorSpace ? "srgb" : "linear", flipY };
}

/** Hands the texture's picture to `use`, before the update ends. */
export function withPicture(context: Context, texture: THREE.Texture, use: (picture: Picture) => void): void {
  const [{ width, height, data }, own] = [texture.image as Image, options(texture)];
  if (data) return use({ width, height, data: data as Data, ...own });
  const raw: ImageBitmapOptions = { premultiplyAlpha: "none", colorSpaceConversion: "none" };
  const send = (bitmap: ImageBitmap): void => {
    use({ bitmap, ...own });
    bitmap.close();
  };
  const refuse = (): void =>
    context.warn("pictures that cannot be read, such as those of another origin, are left white");
  context.wait(
    createImageBitmap(texture.image as ImageBitmapSource, raw)
      .then(send)
      .catch(refuse),
  );
}

/** An `upright` one has v = 1 in its first row, as a background needs. */
export function mirrorTexture(
  context: Context,
  texture: THREE.Texture,
  change?: "upright" | "invertGreen",
): TextureId {
  const [{ scene }, own] = [context, { ...options(texture), invertGreen: change === "invertGreen" }];
  if (change === "upright") own.flipY = !own.flipY;
  const white = (): Picture => ({ width: 1, height: 1, data: new Uint8Array(4).fill(255) });
  const create = () => ({ id: scene.addTexture(white()), layout: new Watch(), version: 0 });
  // Clones share their source, and so one copy here.
  const key = `texture ${serial(texture.source)} ${Object.values(own)}`;
  return context.keep(key, create, (entry) => {
    const { width, height, data } = texture.image as Image;
    const { version } = texture.source;
    const isNew = entry.layout.differs([width, height, texture.type]);
    const { updateRanges } = texture;
    const source = { version, updateRanges, clearUpdateRanges: () => texture.clearUpdateRanges() };
    const length = data ? 4 * width * height : Infinity;
    for (const [start, end] of context.changes(source, isNew ? undefined : entry.version, length)) {
      if (!data || end - start === length) {
        withPicture(context, texture, (picture) => scene.setTexture(entry.id, { ...picture, ...own }));
        break;
      }
      const [top, bottom] = [Math.floor(start / 4 / width), Math.ceil(end / 4 / width)];
      const rows = (data as Data).subarray(4 * width * top, 4 * width * bottom);
      const part = { width, height: bottom - top, data: rows, ...own };
      scene.writeTexels(entry.id, 0, own.flipY ? height - bottom : top, part);
    }
    entry.version = version;
  }).id;
}

function wrap(mode: THREE.Wrapping): Wrap {
  return mode === THREE.RepeatWrapping
    ? "repeat"
    : mode === THREE.MirroredRepeatWrapping
      ? "mirror"
      : "clamp";
}

export function mirrorMap(
  context: Context,
  texture: THREE.Texture,
  invertGreen: boolean,
): TextureMap | undefined {
  if (!isReadable(context, texture)) return undefined;
  if (texture.channel > 1) return void context.warn("textures on a third set of UVs are left out");
  if (texture.matrixAutoUpdate) texture.updateMatrix();
  return {
    texture: mirrorTexture(context, texture, invertGreen ? "invertGreen" : undefined),
    secondUvs: texture.channel === 1,
    transform: texture.matrix.elements.filter((_, index) => index % 3 < 2),
    wrap: [wrap(texture.wrapS), wrap(texture.wrapT)],
    nearest: texture.magFilter === THREE.NearestFilter,
  };
}
