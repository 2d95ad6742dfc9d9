/** `crash` ends the worker, and every scene with it. All others leave things usable. */
export type ErrorKind = "argument" | "scene" | "file" | "device" | "device-lost" | "crash";

export class RaywrightError extends Error {
  override readonly name = "RaywrightError";

  constructor(
    readonly kind: ErrorKind,
    message: string,
  ) {
    super(message);
  }
}
