// Partial uploads form a chain of steps. A buffer counts as an image of one row, with a byte for each pixel.
import { RetainedBytes } from '../memory/bytes.ts';
import { type Command, dataOf } from '../replay/commands.ts';
import { subImageCall } from '../replay/pixels.ts';
import { Buffer } from '../state/buffer.ts';
import { TIGHT_PIXEL_STORE } from '../state/pixel-store.ts';
import type { Texture } from '../state/texture.ts';
import { pixelBytes } from '../webgl/formats.ts';
import { GL } from '../webgl/gl.ts';
import { area, covers, type Rect, rectOf } from '../webgl/rect.ts';
import type { Target } from './records.ts';
import { Step } from './step.ts';

const PREMULTIPLYING = { ...TIGHT_PIXEL_STORE, [GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL]: 1 };
/** A row shorter than this is copied byte by byte, which is quicker than making a view of it. */
const SHORT_ROW_BYTES = 48;

/** An encoding is a small number that stands for one of these. Zero stands for none. */
const layouts = [{ format: 0, type: 0, premultiply: false, pixelBytes: 0 }];
export const BUFFER_ENCODING = layouts.push({ format: 0, type: 0, premultiply: false, pixelBytes: 1 }) - 1;

export function encodingFor(format: number, type: number, premultiply: boolean): number {
  for (let at = 2; at < layouts.length; at++) {
    const layout = layouts[at];
    if (layout.format === format && layout.type === type && layout.premultiply === premultiply) return at;
  }
  return layouts.push({ format, type, premultiply, pixelBytes: pixelBytes(format, type) }) - 1;
}

export const pixelBytesOf = (encoding: number): number => layouts[encoding].pixelBytes;

/** Where the rows of an upload lie in the app's array, from the bottom up. The stride is negative if they are flipped. */
export interface Rows {
  readonly source: Uint8Array;
  readonly start: number;
  readonly stride: number;
}

/** Copies the rows of `rect` into an array that holds `place`, with no padding. */
export function copyRows(
  { source, start, stride }: Rows,
  into: Uint8Array,
  rect: Rect,
  place: Rect,
  encoding: number,
): void {
  const pixel = pixelBytesOf(encoding);
  const intoStride = place.width * pixel;
  let [length, count] = [rect.width * pixel, rect.height];
  if (stride === length && intoStride === length) [length, count] = [length * count, 1];
  let to = (rect.y - place.y) * intoStride + (rect.x - place.x) * pixel;
  for (let from = start; count > 0; count--, from += stride, to += intoStride) {
    if (length < SHORT_ROW_BYTES) for (let at = 0; at < length; at++) into[to + at] = source[from + at];
    else into.set(length === source.length ? source : source.subarray(from, from + length), to);
  }
}

export function commandFor(target: Target, rect: Rect, encoding: number, data: RetainedBytes): Command {
  if (target instanceof Buffer) {
    return covers(rect, target)
      ? { kind: 'bufferData', buffer: target, size: target.size, usage: target.usage, data }
      : { kind: 'bufferSubData', buffer: target, offset: rect.x, data };
  }
  const { format, type, premultiply } = layouts[encoding];
  const texture = target.resource as Texture;
  const call = subImageCall(texture, target, rect, format, type);
  return { kind: 'uploadBytes', texture, call, data, type, unpack: premultiply ? PREMULTIPLYING : TIGHT_PIXEL_STORE };
}

/** Gives a buffer its present size, and no data. */
export function zeroStepOf(buffer: Buffer): Step {
  const { size, usage } = buffer;
  const step = new Step({ kind: 'bufferData', buffer, size, usage, data: null }, [], rectOf([0, 0, size, 1]));
  step.encoding = BUFFER_ENCODING;
  return step;
}

/** The partial uploads at the end of a recipe, oldest first, and the step under them. A patch needs that one first. */
function chainOf(head: Step | null): { base: Step | undefined; patches: Step[] } {
  const patches: Step[] = [];
  let base = head ?? undefined;
  for (; base?.ownBytes; base = base.needs[0]) patches.push(base);
  return { base, patches: patches.reverse() };
}

/** All of the content as one array, if the recipe is only bytes of one encoding that are in memory. */
export function bytesIn(target: Target, head: Step | null, encoding: number): Uint8Array | null {
  if (head && head.encoding !== encoding) return null;
  const { base, patches } = chainOf(head);
  const arraysOf = (step: Step): (Uint8Array | null)[] => dataOf(step.command).map((it) => (it as RetainedBytes).value);
  const usable = (step: Step | undefined): boolean =>
    !step || (step.encoding === encoding && arraysOf(step).every(Boolean));
  if (!usable(base) || !patches.every(usable)) return null;
  const whole = new Uint8Array(area(target) * pixelBytesOf(encoding));
  let at = 0;
  for (const part of base ? (arraysOf(base) as Uint8Array[]) : []) {
    whole.set(part, at);
    at += part.length;
  }
  for (const patch of patches) {
    const rect = patch.rect as Rect;
    const rows = { source: arraysOf(patch)[0] as Uint8Array, start: 0, stride: rect.width * pixelBytesOf(encoding) };
    copyRows(rows, whole, rect, target, encoding);
  }
  return whole;
}

/** One upload of all the content. It takes `bytes` over. */
export function wholeStepOf(target: Target, encoding: number, bytes: Uint8Array): Step {
  const rect = rectOf([0, 0, target.width, target.height]);
  const step = new Step(commandFor(target, rect, encoding, new RetainedBytes(bytes)), [], rect);
  step.encoding = encoding;
  return step;
}

/** One upload that gives what a chain gives. */
export function fold(target: Target, head: Step | null, encoding: number): Step | null {
  const whole = bytesIn(target, head, encoding);
  return whole && wholeStepOf(target, encoding, whole);
}

/** The same chain, without the patches that a later one of the same rectangle hides. */
export function compact(head: Step): Step {
  const { base, patches } = chainOf(head);
  // An upload from a buffer must stay between the same two writes to that.
  if (patches.some(({ command }) => command.kind === 'uploadFromBuffer')) return head;
  const keyOf = ({ rect }: Step): string => Object.values(rect as Rect).join();
  const last = new Map(patches.map((patch) => [keyOf(patch), patch]));
  let top = base;
  for (const patch of patches) {
    if (last.get(keyOf(patch)) !== patch) continue;
    const step = new Step(patch.command, top ? [top] : [], patch.rect);
    step.ownBytes = patch.ownBytes;
    step.patchBytes = (top?.patchBytes ?? 0) + patch.ownBytes;
    step.provisional = head.provisional;
    step.at = head.at;
    top = step;
  }
  return top as Step;
}
