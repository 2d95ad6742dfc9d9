import { call, freshId } from "./channel.js";
import { RaywrightError } from "./error.js";
import { Suspending } from "./host.js";
import { Render, type Settings } from "./render.js";
import type { Scene } from "./scene.js";

export interface EngineOptions {
  /** `auto` takes WebGPU on hardware, and else the CPU. The others take that or fail. */
  backend?: "auto" | "webgpu" | "cpu";
}

/** What a commit cost. */
export interface UpdateReport {
  /** Whether renders start over. */
  changed: boolean;
  milliseconds: number;
  uploadedBytes: number;
  /** Trees that were edited in place, and those that were built. */
  refits: number;
  rebuilds: number;
}

async function obstacleToWebGpu(takesSoftware: boolean): Promise<string | undefined> {
  if (!navigator.gpu)
    return isSecureContext ? "this browser has no WebGPU" : "WebGPU needs HTTPS or localhost";
  if (!Suspending) return "this browser has no JavaScript Promise Integration, which WebGPU needs here";
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) return "WebGPU offers no adapter";
  return adapter.info.isFallbackAdapter && !takesSoftware
    ? "WebGPU offers only a software adapter"
    : undefined;
}

/** The committed copy of one scene on one device. */
export class Engine {
  private constructor(
    private readonly id: number,
    readonly scene: Scene,
    readonly backend: "webgpu" | "cpu",
    /** The device's name. */
    readonly device: string,
    /** Why it took that back end. */
    readonly reason: string,
  ) {}

  static async create(scene: Scene, { backend = "auto" }: EngineOptions = {}): Promise<Engine> {
    const open = async (chosen: "webgpu" | "cpu", reason: string): Promise<Engine> => {
      const id = freshId();
      return new Engine(id, scene, chosen, await call({ newEngine: [id, scene.id, chosen] }), reason);
    };
    if (backend !== "auto") {
      const obstacle = backend === "webgpu" && (await obstacleToWebGpu(true));
      if (obstacle) throw new RaywrightError("device", obstacle);
      return open(backend, "it was asked for");
    }
    const obstacle = await obstacleToWebGpu(false);
    if (obstacle) return open("cpu", obstacle);
    return open("webgpu", "WebGPU offers a hardware adapter").catch((error: RaywrightError) => {
      if (error.kind !== "device") throw error;
      return open("cpu", `WebGPU failed: ${error.message}`);
    });
  }

  /** Commits the scene's edits, at the cost of what they touch. */
  update(): Promise<UpdateReport> {
    return call({ update: this.id });
  }

  /** Commits the scene as a new engine would. */
  rebuild(): Promise<UpdateReport> {
    return call({ rebuild: this.id });
  }

  /** Starts a picture. An engine can have any number. */
  async render(settings: Settings & { width: number; height: number }): Promise<Render> {
    const id = freshId();
    await call({ newRender: [id, this.id, settings] });
    return new Render(id, this);
  }

  /** Its memory is freed once its renders are disposed of too. */
  async dispose(): Promise<void> {
    await call({ dispose: this.id });
  }
}
