// Pictures into and out of the browser's bitmaps, in the worker.

type Frame = { width: number; height: number } & (
  { data: Uint8ClampedArray<ArrayBuffer> } | { device: GPUDevice; texture: GPUTexture }
);

let gl: WebGL2RenderingContext | null | undefined;

/** Keeps the colour of clear texels, which a 2D canvas loses. */
function readExactly(bitmap: ImageBitmap): Uint8Array | undefined {
  if (gl === undefined || gl?.isContextLost()) gl = new OffscreenCanvas(1, 1).getContext("webgl2");
  if (!gl) return undefined;
  const [texture, target, bytes] = [
    gl.createTexture(),
    gl.createFramebuffer(),
    new Uint8Array(4 * bitmap.width * bitmap.height),
  ];
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
  gl.bindFramebuffer(gl.FRAMEBUFFER, target);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  gl.readPixels(0, 0, bitmap.width, bitmap.height, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
  gl.deleteFramebuffer(target);
  gl.deleteTexture(texture);
  if (gl.getError() === gl.NO_ERROR) return bytes;
  gl = undefined;
  return undefined;
}

function readRoughly(bitmap: ImageBitmap): Uint8Array {
  const { width, height } = bitmap;
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })!;
  context.drawImage(bitmap, 0, 0);
  return new Uint8Array(context.getImageData(0, 0, width, height).data.buffer);
}

export function bytesOf(bitmap: ImageBitmap): Uint8Array {
  const bytes = readExactly(bitmap) ?? readRoughly(bitmap);
  bitmap.close();
  return bytes;
}

/** A canvas of WebGPU's own would save this, but takes no straight alpha, and loses the device where it has no compositor. */
async function download(device: GPUDevice, texture: GPUTexture): Promise<Uint8ClampedArray<ArrayBuffer>> {
  const { width, height } = texture;
  const bytesPerRow = 256 * Math.ceil(width / 64);
  const buffer = device.createBuffer({
    size: bytesPerRow * height,
    usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ,
  });
  try {
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [width, height]);
    device.queue.submit([encoder.finish()]);
    await buffer.mapAsync(GPUMapMode.READ);
    const [padded, bytes] = [
      new Uint8ClampedArray(buffer.getMappedRange()),
      new Uint8ClampedArray(4 * width * height),
    ];
    for (let y = 0; y < height; y++)
      bytes.set(padded.subarray(y * bytesPerRow, y * bytesPerRow + 4 * width), 4 * width * y);
    return bytes;
  } finally {
    buffer.destroy();
  }
}

export async function bitmapOf(given: unknown): Promise<ImageBitmap> {
  const frame = given as Frame;
  const data = "data" in frame ? frame.data : await download(frame.device, frame.texture);
  return createImageBitmap(new ImageData(data, frame.width, frame.height));
}
