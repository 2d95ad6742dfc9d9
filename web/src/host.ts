// What the WebAssembly module imports.

interface PromiseIntegration {
  Suspending?: new (wait: () => Promise<void>) => unknown;
  promising?: (run: () => void) => () => Promise<void>;
}

export const { Suspending, promising } = WebAssembly as PromiseIntegration;

let resume: (() => void) | undefined;
export let lastPanic: string | undefined;

const wait = (): Promise<void> => new Promise((resolve) => (resume = resolve));

export const sleep: unknown = Suspending ? new Suspending(wait) : wait;

export function wake(): void {
  resume?.();
}

export function panicked(message: string): void {
  lastPanic = message;
}

/** A file that the model at `url` names by a relative path. The importer cannot wait, and a worker may block. */
export function readBeside(url: string, name: string): Uint8Array | undefined {
  const request = new XMLHttpRequest();
  try {
    request.open("GET", new URL(name.split("/").map(encodeURIComponent).join("/"), url), false);
    request.responseType = "arraybuffer";
    request.send();
  } catch (error) {
    throw String(error);
  }
  if (request.status === 404) return undefined;
  if (request.status !== 200) throw `the server answered ${request.status}`;
  return new Uint8Array(request.response as ArrayBuffer);
}
