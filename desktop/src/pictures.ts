import pixelmatch from 'pixelmatch';
import { PNG } from 'pngjs';

/** Two pictures are the same when at most this share of their pixels differs. */
export const SAME_PICTURE = 0.001;

const THRESHOLD = 0.05;

function compare(first: PNG, second: PNG, output?: PNG, threshold = THRESHOLD): number {
  const { width, height } = first;
  if (second.width !== width || second.height !== height) return 1;
  return (
    pixelmatch(first.data, second.data, output?.data, width, height, { threshold, includeAA: true }) / (width * height)
  );
}

/** The share (0 to 1) of pixels that differ between two PNG files, edges counted. Pictures of unlike size give 1. */
export function difference(first: Buffer, second: Buffer, threshold = THRESHOLD): number {
  return compare(PNG.sync.read(first), PNG.sync.read(second), undefined, threshold);
}

export function isSame(first: Buffer, second: Buffer): boolean {
  return first.equals(second) || difference(first, second) <= SAME_PICTURE;
}

/** A PNG of the first picture, faded, with the pixels that differ in red. */
export function differencePicture(first: Buffer, second: Buffer): Buffer {
  const base = PNG.sync.read(first);
  const output = new PNG({ width: base.width, height: base.height });
  compare(base, PNG.sync.read(second), output);
  return PNG.sync.write(output);
}

function commonestColour({ data }: PNG): number {
  const counts = new Map<number, number>();
  let commonest = 0;
  let most = 0;
  for (let at = 0; at < data.length; at += 4) {
    const colour = data.readUInt32LE(at);
    const count = (counts.get(colour) ?? 0) + 1;
    counts.set(colour, count);
    if (count > most) [commonest, most] = [colour, count];
  }
  return commonest;
}

/** The share of a PNG's pixels that differ from its commonest colour. */
export function drawnShare(picture: Buffer): number {
  const image = PNG.sync.read(picture);
  const background = commonestColour(image);
  const fill = new PNG({ width: image.width, height: image.height });
  for (let at = 0; at < fill.data.length; at += 4) fill.data.writeUInt32LE(background, at);
  return compare(image, fill);
}

/** The points of a grid at which a PNG has another colour than its commonest. */
export function drawnPoints(picture: Buffer, spacing: number): { x: number; y: number }[] {
  const image = PNG.sync.read(picture);
  const background = commonestColour(image);
  const points = [];
  for (let y = 0; y < image.height; y += spacing) {
    for (let x = 0; x < image.width; x += spacing) {
      if (image.data.readUInt32LE((y * image.width + x) * 4) !== background) points.push({ x, y });
    }
  }
  return points;
}

/** Two blank pictures match each other, and prove nothing. */
export function isBlank(picture: Buffer): boolean {
  return drawnShare(picture) <= SAME_PICTURE;
}
