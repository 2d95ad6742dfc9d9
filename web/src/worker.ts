// Runs the module, one request at a time.
import { bitmapOf, bytesOf } from "./bitmaps.js";
import { lastPanic, promising } from "./host.js";
import type { Message, Reply, Request } from "./message.js";
import load, { answer, edit, prepare, start } from "./wasm/raywright_web.js";

const loaded = load().then(({ run_prepared }) => {
  start(promising !== undefined);
  return promising?.(run_prepared) ?? run_prepared;
});

function arraysOf({ arrays }: Message): Uint8Array[] {
  return arrays.map((own) => ("buffer" in own ? own : bytesOf(own)));
}

function reply(value: Reply, transfer: Transferable[] = []): void {
  postMessage(value, { transfer });
}

async function handle({ edits, call, wantsBitmap }: Request): Promise<void> {
  const run = await loaded;
  for (const [scene, message] of edits) edit(scene, message.json, arraysOf(message));
  if (!call) return;
  prepare(call.json, arraysOf(call));
  await run();
  let value;
  try {
    value = answer();
  } catch (failure) {
    return reply({ failure } as Reply);
  }
  if (!wantsBitmap) return reply({ value }, value?.data ? [value.data.buffer] : []);
  await bitmapOf(value).then(
    (bitmap) => reply({ value: bitmap }, [bitmap]),
    // That is how WebGPU refuses to map a buffer of a lost device.
    (error: Error) =>
      reply({
        failure: { kind: error.name === "AbortError" ? "device-lost" : "device", message: error.message },
      }),
  );
}

let queue = Promise.resolve();

onmessage = ({ data }: MessageEvent<Request>) => {
  queue = queue
    .then(() => handle(data))
    .catch((error: unknown) => {
      const cause = lastPanic ?? `${String(error)}; it may have run out of memory`;
      reply({ failure: { kind: "crash", message: `Raywright's worker has crashed: ${cause}` } });
    });
};
