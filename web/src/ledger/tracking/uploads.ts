import { RetainedBitmap } from '../memory/bitmaps.ts';
import { RetainedBytes } from '../memory/bytes.ts';
import { retainImage } from '../memory/image-sources.ts';
import { subImageCall } from '../replay/pixels.ts';
import type { Subresource } from '../state/image-resource.ts';
import { TIGHT_PIXEL_STORE } from '../state/pixel-store.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import type { Texture } from '../state/texture.ts';
import { pixelBytes } from '../webgl/formats.ts';
import { bytesOf, type Call, GL } from '../webgl/gl.ts';
import { area, covers, type Rect } from '../webgl/rect.ts';
import type { Frames } from './frames.ts';
import type { GpuWrites } from './gpu-writes.ts';
import type { LostContent } from './lost-content.ts';
import type { ReadbackQueue } from './readback-queue.ts';
import { contentOf, recipeOf, usageOf } from './records.ts';
import { newStep, type Step, UNKNOWN } from './step.ts';

/** Past these, partial uploads are folded into one copy; and where the format cannot be read, given up. */
const PATCHES = { fold: 64, giveUp: 8192 };
const AREAS = { fold: 2, giveUp: 8 };
const PREMULTIPLYING = { ...TIGHT_PIXEL_STORE, [GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL]: 1 };

/** Where an upload goes. */
export interface Destination {
  readonly texture: Texture;
  readonly subresources: readonly Subresource[];
  readonly rect: Rect;
}

/** Arrays that a read could not fill, because there was no context. */
export const unfilledArrays = new WeakSet<ArrayBufferLike>();

/** Adds what the app uploads to the recipes of its textures. */
export class Uploads {
  /** `lifetime` aborts when the ledger is disposed. */
  constructor(
    private readonly state: ShadowState,
    private readonly frames: Frames,
    private readonly queue: ReadbackQueue,
    private readonly gpuWrites: GpuWrites,
    private readonly lostContent: LostContent,
    private readonly lifetime: AbortSignal,
  ) {}

  add({ subresources, rect }: Destination, step: Step): void {
    for (const subresource of subresources) {
      const content = contentOf(subresource);
      const whole = covers(rect, subresource);
      this.gpuWrites.touch(subresource);
      if (whole) this.queue.cancel(subresource);
      else this.gpuWrites.read([subresource], false);
      usageOf(subresource).uploaded();
      content.uploaded(step, whole ? undefined : rect);
      const { steps } = content;
      const areas = steps.reduce((sum, patch) => sum + (patch.rect ? area(patch.rect) : 0), 0) / area(subresource);
      if (steps.length > PATCHES.giveUp || areas > AREAS.giveUp) content.overflowed();
      const unknown = content.state === 'gpuDirty' || step.needs.includes(UNKNOWN);
      if (unknown || steps.length > PATCHES.fold || areas > AREAS.fold) this.queue.add(subresource);
    }
  }

  /**
   * Copies the pixels, since the app may reuse its array: rows with no padding, from the bottom up. False if the array
   * is too short.
   */
  fromArray(to: Destination, format: number, type: number, data: ArrayBufferView, skip = 0): boolean {
    const { texture, subresources, rect } = to;
    const [firstLayer, lastLayer] = [subresources[0].layer, subresources[subresources.length - 1].layer];
    const store = this.state.pixelStore;
    const source = bytesOf(data, skip);
    const pixel = pixelBytes(format, type);
    const rowBytes = rect.width * pixel;
    const alignment = store[GL.UNPACK_ALIGNMENT];
    const stride = Math.ceil(((store[GL.UNPACK_ROW_LENGTH] || rect.width) * pixel) / alignment) * alignment;
    const layerStride = texture.layered ? (store[GL.UNPACK_IMAGE_HEIGHT] || rect.height) * stride : 0;
    const first =
      store[GL.UNPACK_SKIP_IMAGES] * layerStride +
      store[GL.UNPACK_SKIP_ROWS] * stride +
      store[GL.UNPACK_SKIP_PIXELS] * pixel;
    const flip = store[GL.UNPACK_FLIP_Y_WEBGL];
    if (unfilledArrays.has(data.buffer)) {
      this.lostContent.reportUnrecordable(`${texture.label} holds pixels that were read with no context`);
    }
    if (first + (lastLayer - firstLayer) * layerStride + (rect.height - 1) * stride + rowBytes > source.length)
      return false;

    for (const subresource of subresources) {
      const start = first + (subresource.layer - firstLayer) * layerStride;
      const [copy, place] = this.copyFor(texture, subresource, rect, format, type);
      const bytes = copy.copied(null).array as Uint8Array;
      const copyStride = place.width * pixel;
      const corner = (rect.y - place.y) * copyStride + (rect.x - place.x) * pixel;
      if (!flip && stride === rowBytes && copyStride === rowBytes) {
        const rows = source.subarray(start, start + rowBytes * rect.height);
        bytes.set(rows, corner);
        if (rows.length === bytes.length && copy.copied(rows).origin) this.queue.addUpload(copy);
        continue;
      }
      for (let row = 0; row < rect.height; row++) {
        const from = start + (flip ? rect.height - 1 - row : row) * stride;
        bytes.set(source.subarray(from, from + rowBytes), corner + row * copyStride);
      }
    }
    return true;
  }

  /** `call` lacks its last argument, the image. */
  fromImage(to: Destination, call: Call, image: TexImageSource): void {
    const { frames, queue } = this;
    const { texture, subresources, rect } = to;
    const { pixelStore: unpack, colourSpaces: spaces } = this.state;
    const { streaming } = usageOf(subresources[0]);
    frames.begin();
    const whole = covers(rect, subresources[0]);
    if (whole) streaming.note(frames.frame, frames.now);
    const data = retainImage(image, () => whole && streaming.busyAt(frames.frame), this.lifetime);
    this.add(to, newStep({ kind: 'uploadImage', texture, call, data, unpack, spaces }, [], rect));
    if (data instanceof RetainedBitmap) queue.addUpload(data);
    if (!data.volatile) return;
    for (const subresource of subresources) {
      contentOf(subresource).setStreamed(whole && !data.bytes);
      queue.add(subresource);
    }
  }

  /** A step that reads the buffer on `PIXEL_UNPACK_BUFFER`. */
  bufferStep(texture: Texture, call: Call, rect?: Rect): Step {
    const buffer = this.state.bindings.buffer(GL.PIXEL_UNPACK_BUFFER);
    const needs = !buffer ? [] : contentOf(buffer).reproducible ? recipeOf(buffer) : [UNKNOWN];
    return newStep({ kind: 'uploadFromBuffer', texture, call, buffer, unpack: this.state.pixelStore }, needs, rect);
  }

  /** A step that repeats a compressed upload, whose data begin at `args[dataAt]`. */
  compressedStep(texture: Texture, { method, args }: Call, dataAt: number, rect?: Rect): Step {
    const [given, skip, count] = args.slice(dataAt) as [ArrayBufferView | number, number?, number?];
    if (typeof given === 'number') return this.bufferStep(texture, { method, args }, rect);
    const source = bytesOf(given, skip, count);
    const data = new RetainedBytes(source.slice()).copied(source);
    if (data.origin) this.queue.addUpload(data);
    const call = { method, args: args.slice(0, dataAt) };
    const type = GL.UNSIGNED_BYTE;
    return newStep({ kind: 'uploadBytes', texture, call, data, type, unpack: TIGHT_PIXEL_STORE }, [], rect);
  }

  /** The copy that takes the pixels, and what it covers: the last one if they fall within it, or else a new one. */
  private copyFor(texture: Texture, to: Subresource, rect: Rect, format: number, type: number): [RetainedBytes, Rect] {
    const unpack = this.state.pixelStore[GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL] ? PREMULTIPLYING : TIGHT_PIXEL_STORE;
    const content = contentOf(to);
    const last = content.steps.at(-1);
    if (last?.rect && !last.shared && content.reproducible && last.command.kind === 'uploadBytes') {
      const { command } = last;
      const alike = command.call.args.at(-2) === format && command.type === type && command.unpack === unpack;
      if (alike && command.data.array && covers(last.rect, rect)) {
        this.gpuWrites.touch(to);
        return [command.data, last.rect];
      }
    }
    const data = new RetainedBytes(new Uint8Array(area(rect) * pixelBytes(format, type)));
    const call = subImageCall(texture, to, rect, format, type);
    const step = newStep({ kind: 'uploadBytes', texture, call, data, type, unpack }, [], rect);
    this.add({ texture, subresources: [to], rect }, step);
    return [data, rect];
  }
}
