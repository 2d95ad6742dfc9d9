// The page's end of the one worker, which holds every scene, engine and render.
import { RaywrightError } from "./error.js";
import { encode, type Reply, type Request } from "./message.js";

let worker: Worker | undefined;
let edits: Request["edits"] = [];
let waiting: ((reply: Reply) => void)[] = [];
let lastId = 0;
/** A crash that no call was there to hear of. */
let unheard: string | undefined;

export function freshId(): number {
  return ++lastId;
}

/** Fails every call that is under way, or else the next. A later one starts another worker. */
function crash(message: string): void {
  worker?.terminate();
  const failed = waiting;
  [worker, waiting] = [undefined, []];
  if (failed.length === 0) unheard = message;
  for (const settle of failed) settle({ failure: { kind: "crash", message } });
}

function start(): Worker {
  const started = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  started.onerror = (event) => crash(event.message ?? "Raywright's worker could not be loaded");
  started.onmessage = ({ data }: MessageEvent<Reply>) => {
    if ("failure" in data && data.failure.kind === "crash") crash(data.failure.message);
    else waiting.shift()?.(data);
  };
  return started;
}

function send(rest: Omit<Request, "edits"> = {}): void {
  const request = { ...rest, edits };
  edits = [];
  const messages = [...request.edits.map(([, own]) => own), ...(rest.call ? [rest.call] : [])];
  const buffers = messages
    .flatMap((own) => own.arrays)
    .flatMap((own) => ("buffer" in own ? [own.buffer] : []));
  if (messages.length > 0) (worker ??= start()).postMessage(request, buffers);
}

/** Edits of one task go in one message. */
export function edit(scene: number, value: unknown): void {
  const message = encode(value);
  // Its owner may close a bitmap as soon as this returns.
  const hasBitmap = message.arrays.some((own) => !("buffer" in own));
  if (hasBitmap) send();
  if (edits.push([scene, message]) === 1) queueMicrotask(send);
  if (hasBitmap) send();
}

export function call<T>(value: unknown, wantsBitmap = false): Promise<T> {
  return new Promise((resolve, reject) => {
    const message = unheard;
    unheard = undefined;
    if (message) throw new RaywrightError("crash", message);
    send({ call: encode(value), wantsBitmap });
    waiting.push((reply) => {
      if ("value" in reply) resolve(reply.value as T);
      else reject(new RaywrightError(reply.failure.kind, reply.failure.message));
    });
  });
}
