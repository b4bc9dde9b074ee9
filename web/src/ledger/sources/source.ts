import type { Held } from '../content/write.ts';

/** An image that was uploaded from the DOM, kept so that it can be uploaded again. */
export interface Source extends Held {
  /** Null while it is dropped, or once it is gone. */
  readonly image: TexImageSource | null;
  /** False if it can no longer give what was uploaded. */
  whole(): boolean;
}

/** A copy in ordinary memory: a 2D canvas that is read often never lives on the GPU, and so survives it. */
export function copyToMemory(
  image: CanvasImageSource,
  width: number,
  height: number,
): OffscreenCanvasRenderingContext2D {
  const pen = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
  if (!pen) throw new Error(`No memory for a copy of a ${width}x${height} image`);
  pen.drawImage(image, 0, 0, width, height);
  // Drawing is only noted until someone looks, and the image may be dead by then.
  pen.getImageData(0, 0, 1, 1);
  return pen;
}

/** What died with the GPU reads as transparent. */
export function isBlank(image: CanvasImageSource, width: number, height: number): boolean {
  return holdsNothing(copyToMemory(image, width, height));
}

export function holdsNothing(pen: OffscreenCanvasRenderingContext2D): boolean {
  const { data } = pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height);
  return new Int32Array(data.buffer).every((pixel) => pixel === 0);
}
