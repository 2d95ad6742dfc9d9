export { Engine, type EngineOptions, type UpdateReport } from "./engine.js";
export { RaywrightError, type ErrorKind } from "./error.js";
export type { FileSource } from "./files.js";
export { RenderLoop, type LoopOptions } from "./loop.js";
export {
  Render,
  type Canvas,
  type Goal,
  type Pick,
  type Pixels,
  type Settings,
  type Status,
} from "./render.js";
export { Scene, type LoadOptions } from "./scene.js";
export type * from "./types.js";
