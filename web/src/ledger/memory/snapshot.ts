/** A copy in ordinary memory: a 2D canvas that is read often never lives on the GPU, and so survives it. */
export function copyToMemory(
  image: CanvasImageSource,
  width: number,
  height: number,
): OffscreenCanvasRenderingContext2D {
  const context2d = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
  if (!context2d) throw new Error(`No memory for a copy of a ${width}x${height} image`);
  context2d.drawImage(image, 0, 0, width, height);
  // Drawing is only noted until someone looks, and the image may be dead by then.
  context2d.getImageData(0, 0, 1, 1);
  return context2d;
}

/** What died with the GPU reads as transparent. */
export function isBlank(image: CanvasImageSource, width: number, height: number): boolean {
  return holdsNothing(copyToMemory(image, width, height));
}

export function holdsNothing(context2d: OffscreenCanvasRenderingContext2D): boolean {
  const { data } = context2d.getImageData(0, 0, context2d.canvas.width, context2d.canvas.height);
  return new Int32Array(data.buffer).every((pixel) => pixel === 0);
}
