// Reading three.js's attributes, be they interleaved or normalised.
import type * as THREE from "three";

import type { Context } from "./context.js";

export type Attribute = THREE.BufferAttribute | THREE.InterleavedBufferAttribute;

export function bufferOf(attribute: Attribute): THREE.BufferAttribute | THREE.InterleavedBuffer {
  return "data" in attribute ? attribute.data : attribute;
}

/** `width` numbers for each item of a range. Those that the attribute lacks are 1. */
export function read(attribute: Attribute, width: number, first = 0, end = attribute.count): Float32Array {
  const { array, itemSize } = attribute;
  if (array instanceof Float32Array && itemSize === width && !("data" in attribute)) {
    return array.subarray(first * width, end * width);
  }
  const values = new Float32Array((end - first) * width).fill(1);
  const getters = [attribute.getX, attribute.getY, attribute.getZ, attribute.getW].slice(
    0,
    Math.min(width, itemSize),
  );
  for (const [component, get] of getters.entries()) {
    for (let item = first; item < end; item++)
      values[(item - first) * width + component] = get.call(attribute, item);
  }
  return values;
}

/** The ranges of items that have changed since the version `seen`. */
export function changedItems(
  context: Context,
  attribute: Attribute,
  seen: number | undefined,
): [number, number][] {
  const stride = "data" in attribute ? attribute.data.stride : attribute.itemSize;
  const ranges = context.changes(bufferOf(attribute), seen, attribute.count * stride);
  return ranges.map(([start, end]) => [Math.floor(start / stride), Math.ceil(end / stride)]);
}
