// Pictures into and out of the browser's bitmaps, in the worker.

type Frame = { width: number; height: number } & (
  | { data: Uint8ClampedArray<ArrayBuffer> }
  | { device: GPUDevice; texture: GPUTexture }
);

export function bytesOf(bitmap: ImageBitmap): Uint8Array {
  const { width, height } = bitmap;
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })!;
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  return new Uint8Array(context.getImageData(0, 0, width, height).data.buffer);
}

/** A canvas of WebGPU's own would save this, but takes no straight alpha, and loses the device where it has no compositor. */
async function download(device: GPUDevice, texture: GPUTexture): Promise<Uint8ClampedArray<ArrayBuffer>> {
  const { width, height } = texture;
  const bytesPerRow = 256 * Math.ceil(width / 64);
  const buffer = device.createBuffer({ size: bytesPerRow * height, usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ });
  try {
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [width, height]);
    device.queue.submit([encoder.finish()]);
    await buffer.mapAsync(GPUMapMode.READ);
    const [padded, bytes] = [new Uint8ClampedArray(buffer.getMappedRange()), new Uint8ClampedArray(4 * width * height)];
    for (let y = 0; y < height; y++) bytes.set(padded.subarray(y * bytesPerRow, y * bytesPerRow + 4 * width), 4 * width * y);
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
