// What the page and the worker send each other.
import { RaywrightError, type ErrorKind } from "./error.js";

export interface Message {
  json: string;
  arrays: (Uint8Array<ArrayBuffer> | ImageBitmap)[];
}

export interface Request {
  edits: [scene: number, edit: Message][];
  call?: Message;
  wantsBitmap?: boolean;
}

/** One for each call, in order. */
export type Reply = { value: unknown } | { failure: { kind: ErrorKind; message: string } };

/** Travels beside the JSON. An array is handed over, so it must be a copy. */
export class Attachment {
  constructor(readonly data: ArrayBufferView<ArrayBuffer> | ImageBitmap) {}
}

export function floats(values: ArrayLike<number>): Attachment {
  return new Attachment(new Float32Array(values));
}

export function integers(values: ArrayLike<number>): Attachment {
  return new Attachment(new Uint32Array(values));
}

export function encode(value: unknown): Message {
  const arrays: Message["arrays"] = [];
  const json = JSON.stringify(value, (key, own: unknown) => {
    if (typeof own === "number" && !Number.isFinite(own)) {
      throw new RaywrightError("argument", `${key} is ${own}, but must be finite`);
    }
    if (own instanceof Attachment) {
      return arrays.push("buffer" in own.data ? new Uint8Array(own.data.buffer) : own.data) - 1;
    }
    return ArrayBuffer.isView(own) ? Array.from(own as Float64Array) : own;
  });
  return { json, arrays };
}
