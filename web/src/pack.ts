// Turns the arrays of an edit into attachments. Fields that are not known pass, for the module to refuse.
import { RaywrightError } from "./error.js";
import { Attachment, floats, integers } from "./message.js";
import type { Deformer, Instances, Mesh, Picture } from "./types.js";

function withFloats<T extends object>(given: T, ...keys: (keyof T)[]): object {
  const present = keys.filter((key) => given[key]);
  return {
    ...given,
    ...Object.fromEntries(present.map((key) => [key, floats(given[key] as ArrayLike<number>)])),
  };
}

export function mesh(given: Mesh): object {
  return {
    ...withFloats(given, "positions", "normals", "tangents", "uvs", "uvs1", "colors"),
    indices: given.indices && integers(given.indices),
    faceMaterials: given.faceMaterials && new Attachment(new Uint16Array(given.faceMaterials)),
  };
}

export function deformer({ targets = [], skin, ...rest }: Deformer): object {
  return {
    ...rest,
    targets: targets.map((own) => withFloats(own, "positions", "normals")),
    skin: skin && { ...withFloats(skin, "weights"), joints: integers(skin.joints) },
  };
}

export function instances(given: Instances): object {
  return withFloats(given, "matrices", "colors");
}

export function picture(given: Picture): object {
  if ("file" in given) {
    const { file, ...rest } = given;
    return { ...rest, data: { file: new Attachment(new Uint8Array(file)) } };
  }
  if ("bitmap" in given) {
    const { bitmap, ...rest } = given;
    if (bitmap.width === 0) throw new RaywrightError("argument", "the bitmap is closed");
    return { ...rest, size: [bitmap.width, bitmap.height], data: { bytes: new Attachment(bitmap) } };
  }
  const { width, height, data, ...rest } = given;
  const kind = data instanceof Float32Array ? "floats" : data instanceof Uint16Array ? "halves" : "bytes";
  if (kind === "bytes" && data?.BYTES_PER_ELEMENT !== 1) {
    throw new RaywrightError(
      "argument",
      "a picture's data must be a Uint8Array, a Uint16Array or a Float32Array",
    );
  }
  return { ...rest, size: [width, height], data: { [kind]: new Attachment(data.slice()) } };
}
