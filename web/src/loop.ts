import type { Canvas, Render, Status } from "./render.js";

export interface LoopOptions {
  /** It rests once it has at least so many; 1,024 by default. */
  samples?: number;
  /** The milliseconds of a frame while things move; 25 by default. */
  frameTime?: number;
  /** The place for a frame's edits. */
  beforeFrame?: (seconds: number) => void | Promise<void>;
  /** Called for each picture that is shown. */
  onFrame?: (status: Status) => void;
  /** With this the loop outlasts errors. Without it, the first one rejects `finished`. */
  onError?: (error: unknown) => void;
}

/** A frame at rest is longer, since showing it costs time too. */
const RESTING_MILLISECONDS = 100;
const MILLISECONDS_AFTER_ERROR = 500;

/** Commits edits and shows a render: a preview while things move, and a converging picture when they rest. */
export class RenderLoop {
  /** Settles when it has stopped. */
  readonly finished: Promise<void>;
  #isStopped = false;
  #previews = false;
  /** The render's version at which it came to rest. */
  #restsAt: number | undefined;

  /** Starts at once, and turns the render's preview on. */
  constructor(
    private readonly render: Render,
    private readonly canvas: Canvas,
    private readonly options: LoopOptions = {},
  ) {
    this.finished = this.#run(options.frameTime ?? 25);
  }

  /** Ends the frame that is under way. */
  stop(): Promise<void> {
    this.#isStopped = true;
    return this.finished;
  }

  async #run(frameTime: number): Promise<void> {
    while (!this.#isStopped) {
      // A hidden page has no frames, and must still be able to stop.
      const tick = new Promise((resolve) => {
        requestAnimationFrame(resolve);
        setTimeout(resolve, 1000);
      });
      try {
        await Promise.all([this.#frame(frameTime), tick]);
      } catch (error) {
        if (!this.options.onError) throw error;
        this.options.onError(error);
        await new Promise((resolve) => setTimeout(resolve, MILLISECONDS_AFTER_ERROR));
      }
    }
  }

  async #frame(frameTime: number): Promise<void> {
    const { samples = 1024, beforeFrame, onFrame } = this.options;
    if (!this.#previews) await this.render.set({ preview: { bounces: 3, frameTime } });
    this.#previews = true;
    await beforeFrame?.(performance.now() / 1000);
    await this.render.engine.update();
    const { version } = this.render;
    // Someone else may have committed, so the render is asked and not the update.
    const before = await this.render.status();
    const isDone = before.showing === "current" && before.samples >= samples;
    if (isDone && this.#restsAt === version) return;
    const budget = before.showing === "outdated" ? frameTime : RESTING_MILLISECONDS;
    const status = isDone ? before : await this.render.refine(budget);
    if (status.showing === "nothing") return;
    await this.render.present(this.canvas);
    this.#restsAt = status.showing === "current" && status.samples >= samples ? version : undefined;
    onFrame?.(status);
  }
}
