import { RaywrightError } from "./error.js";
import { Attachment } from "./message.js";

/** A string is a URL. */
export type FileSource = string | URL | Blob | ArrayBuffer | ArrayBufferView;

interface Contents {
  name: string;
  bytes: Attachment;
  url?: string;
}

export async function read(source: FileSource): Promise<Contents> {
  if (typeof source === "string" || source instanceof URL) return download(source);
  // A blob is a copy, which the browser reads off the page's thread.
  const blob = source instanceof Blob ? source : new Blob([source as BlobPart]);
  const name = source instanceof File ? source.name : "the file";
  try {
    return { name, bytes: new Attachment(new Uint8Array(await blob.arrayBuffer())) };
  } catch (cause) {
    throw new RaywrightError("file", `cannot read ${name}: ${String(cause)}`);
  }
}

async function download(address: string | URL): Promise<Contents> {
  // A query may hold a secret, and a data URL is long.
  const name = String(address).split(/[?#,]/)[0]!;
  try {
    const response = await fetch(address);
    if (!response.ok) throw `the server answered ${response.status}`;
    return { name, url: response.url, bytes: new Attachment(new Uint8Array(await response.arrayBuffer())) };
  } catch (cause) {
    throw new RaywrightError("file", `cannot read ${name}: ${String(cause)}`);
  }
}
