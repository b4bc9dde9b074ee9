// A small summary of a canvas's picture, which changes little when things in it move, and much when one is missing.

const SIDE = 64;
/** In levels of 255. Two readings of one picture differ by less. */
const NOISE = 0.25;
/** A moving picture may be this many times further from its last sample than its samples were from one another. */
const MOTION_MARGIN = 3;

/** Taken at the start: in an outage, the page's own function reads a canvas's poster. */
const drawImage = globalThis.OffscreenCanvasRenderingContext2D?.prototype.drawImage;

/** The values of each channel, sorted. */
export type Sample = Uint8Array;

/** Gives nothing for an empty canvas, which is what a crash leaves, or for one that may not be read. */
export function sample(canvas: HTMLCanvasElement): Sample | undefined {
  try {
    const pen = new OffscreenCanvas(SIDE, SIDE).getContext('2d') as OffscreenCanvasRenderingContext2D;
    Reflect.apply(drawImage, pen, [canvas, 0, 0, SIDE, SIDE]);
    const { data } = pen.getImageData(0, 0, SIDE, SIDE);
    const values = new Uint8Array(data.length);
    for (let channel = 0; channel < 4; channel++) {
      values.set(data.filter((_, at) => at % 4 === channel).sort(), channel * SIDE * SIDE);
    }
    return values.some(Boolean) ? values : undefined;
  } catch {
    return undefined;
  }
}

export function distance(first: Sample, second: Sample): number {
  return first.reduce((sum, value, at) => sum + Math.abs(value - second[at]), 0) / first.length;
}

/** `earlier` are the last three samples at most, newest first. A single jump among them, as at a load, is no motion. */
export function continues(next: Sample, earlier: Sample[]): boolean {
  const [last, second, third] = earlier;
  const motion = third ? Math.min(distance(last, second), distance(second, third)) : 0;
  return last !== undefined && distance(next, last) <= NOISE + MOTION_MARGIN * motion;
}
