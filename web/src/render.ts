import { call } from "./channel.js";
import type { Engine } from "./engine.js";
import { RaywrightError } from "./error.js";
import type { MaterialId, NodeId, Vec3 } from "./types.js";

export interface Settings {
  width?: number;
  height?: number;
  mode?: "path" | "realtime" | "deferred" | "forward";
  bounces?: number;
  seed?: number;
  filter?: "box" | "gaussian" | "blackman-harris";
  /** The share of the pixels along each side that are traced. */
  scale?: number;
  /** By default the first; without any, the scene is framed. */
  camera?: NodeId | null;
  clamp?: number | null;
  /** A coarse picture that `refine` takes first, in about `frameTime` milliseconds. */
  preview?: { bounces: number; frameTime: number } | null;
  /** This and those below keep the samples. */
  denoiser?: "usual" | "none" | "atrous" | "temporal";
  /** In stops. */
  exposure?: number;
  toneMap?: "pbr-neutral" | "agx" | "aces" | "reinhard" | "none";
  bloom?: number;
  vignette?: number;
  whiteBalance?: number;
  tint?: number;
  saturation?: number;
  contrast?: number;
  dither?: boolean;
}

export interface Status {
  samples: number;
  showing: "nothing" | "outdated" | "preview" | "current";
}

export interface Goal {
  samples: number;
  /** Pixels stop once their standard error is this share of their brightness. */
  noise?: number;
  signal?: AbortSignal;
  onProgress?: (status: Status) => void;
}

/** RGBA in rows from the top. */
export interface Pixels<Data> {
  width: number;
  height: number;
  data: Data;
}

export interface Pick {
  node: NodeId;
  material: MaterialId;
  instance: number;
  triangle: number;
  position: Vec3;
  normal: Vec3;
  depth: number;
}

export type Canvas = HTMLCanvasElement | OffscreenCanvas;

/** How long `converge` keeps the worker from other calls. */
const SLICE_MILLISECONDS = 250;

/** One picture in progress. `Engine.render` makes it. */
export class Render {
  /** Counts calls of `set`. */
  version = 0;

  constructor(
    private readonly id: number,
    readonly engine: Engine,
  ) {}

  /** Changes the settings that are given. */
  async set(settings: Settings): Promise<void> {
    this.version++;
    await this.#call({ set: settings });
  }

  status(): Promise<Status> {
    return this.#call("status");
  }

  /** Works for about so many milliseconds. */
  refine(milliseconds: number): Promise<Status> {
    return this.#call({ refine: milliseconds });
  }

  /** Works until the picture has exactly so many samples, or meets the noise target. */
  async converge(goal: number | Goal): Promise<Status> {
    const { samples, noise, signal, onProgress }: Goal = typeof goal === "number" ? { samples: goal } : goal;
    for (;;) {
      signal?.throwIfAborted();
      const order = { converge: { samples, noise, timeLimit: SLICE_MILLISECONDS } };
      const { stop, ...status } = await this.#call<Status & { stop: string }>(order);
      onProgress?.(status);
      if (stop !== "time") return status;
    }
  }

  /** Shows the picture on a canvas that has no other kind of context, and gives that the picture's size. */
  async present(canvas: Canvas): Promise<void> {
    const context = canvas.getContext("bitmaprenderer") as ImageBitmapRenderingContext | null;
    if (!context) throw new RaywrightError("argument", "the canvas has a context of another kind");
    const bitmap = await this.#call<ImageBitmap>("frame", true);
    if (canvas.width !== bitmap.width) canvas.width = bitmap.width;
    if (canvas.height !== bitmap.height) canvas.height = bitmap.height;
    context.transferFromImageBitmap(bitmap);
  }

  /** Linear and premultiplied. */
  readPixels(): Promise<Pixels<Float32Array> & { samples: number }> {
    return this.#call("readPixels");
  }

  /** As it is shown, with straight alpha. */
  readSrgb(): Promise<Pixels<Uint8ClampedArray<ArrayBuffer>>> {
    return this.#call("readSrgb");
  }

  async png(): Promise<Blob> {
    return new Blob([(await this.#call<Pixels<BlobPart>>("png")).data], { type: "image/png" });
  }

  /** What the centre of a pixel shows. */
  pick(x: number, y: number): Promise<Pick | null> {
    return this.#call({ pick: [Math.floor(x), Math.floor(y)] });
  }

  async dispose(): Promise<void> {
    await call({ dispose: this.id });
  }

  #call<T>(order: unknown, wantsBitmap = false): Promise<T> {
    return call({ render: [this.id, order] }, wantsBitmap);
  }
}
