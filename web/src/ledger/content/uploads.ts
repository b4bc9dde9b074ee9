import { bytesOf, GL } from '../gl.ts';
import type { Mirror } from '../mirror.ts';
import type { Texture } from '../objects/texture.ts';
import type { Replay } from '../replay.ts';
import { TIGHT_PIXEL_STORE } from '../settings.ts';
import { KeptBitmap } from '../sources/bitmaps.ts';
import { KeptBytes } from '../sources/files.ts';
import { keep } from '../sources/keep.ts';
import { pixelBytes } from './formats.ts';
import { uploadRect } from './pixels.ts';
import { textureWrite } from './storage.ts';
import type { Surface } from './surface.ts';
import { covers, type Rect, type Write } from './write.ts';

/** Past these, patches are folded into one copy; and where the format cannot be read, given up. */
const PATCHES = { fold: 64, giveUp: 8192 };
const AREAS = { fold: 2, giveUp: 8 };

/** Where an upload goes. */
export interface Destination {
  readonly texture: Texture;
  readonly surfaces: readonly Surface[];
  readonly rect: Rect;
}

const area = (rect: Rect): number => rect.width * rect.height;

/** Makes an upload with `record` if it has pixels and a place for them. False if it cannot be valid. */
export function ifItFits(to: Destination, depth: number, record: () => unknown): boolean {
  if (!(area(to.rect) * depth)) return true;
  return to.surfaces.length >= depth && to.surfaces.every((surface) => covers(surface, to.rect)) && record() !== false;
}

/** Adds an upload to the recipes of its surfaces. */
export function noteUpload(mirror: Mirror, { surfaces, rect }: Destination, write: Write): void {
  for (const surface of surfaces) {
    mirror.frames.touch(surface);
    if (covers(rect, surface)) mirror.copier.drop(surface);
    else mirror.frames.read([surface], false);
    surface.upload(write, rect);
    const { history } = surface;
    const areas = history.reduce((sum, patch) => sum + (patch.rect ? area(patch.rect) : 0), 0) / area(surface);
    if (history.length > PATCHES.giveUp || areas > AREAS.giveUp) {
      surface.history = history.slice(0, 1);
      surface.behind = true;
    }
    if (surface.behind || history.length > PATCHES.fold || areas > AREAS.fold) mirror.copier.want(surface);
  }
}

/** Rows of pixels with no padding, from the bottom up. */
interface Patch {
  readonly kept: KeptBytes;
  readonly rect: Rect;
  readonly encoding: string;
}

const patches = new WeakMap<Write, Patch>();

/** Arrays that a `readPixels` could not fill, because there was no context. */
export const unfilled = new WeakSet<ArrayBufferLike>();

/**
 * Copies the pixels, since the app may reuse its array. An earlier copy that they fall within takes them in.
 * False if the array is too short.
 */
export function uploadArray(
  mirror: Mirror,
  to: Destination,
  format: number,
  type: number,
  data: ArrayBufferView,
  skip = 0,
): boolean {
  const { texture, rect } = to;
  const [firstLayer, lastLayer] = [to.surfaces[0].layer, to.surfaces[to.surfaces.length - 1].layer];
  const store = mirror.pixelStore;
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
  const premultiply = store[GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL];
  const encoding = `${format} ${type} ${premultiply}`;
  if (unfilled.has(data.buffer)) mirror.uncovered ??= `${texture.label} holds pixels that were read with no context`;

  if (first + (lastLayer - firstLayer) * layerStride + (rect.height - 1) * stride + rowBytes > source.length)
    return false;

  for (const surface of to.surfaces) {
    const start = first + (surface.layer - firstLayer) * layerStride;
    const last = surface.history.at(-1);
    let patch = last && !last.shared && !surface.behind ? patches.get(last) : undefined;
    if (patch?.encoding === encoding && patch.kept.data && covers(patch.rect, rect)) {
      mirror.frames.touch(surface);
    } else {
      patch = { kept: new KeptBytes(new Uint8Array(rowBytes * rect.height)), rect, encoding };
      const write = patchWrite(texture, surface, patch, [format, type, premultiply]);
      patches.set(write, patch);
      noteUpload(mirror, { ...to, surfaces: [surface] }, write);
    }
    const bytes = patch.kept.copied(null).data as Uint8Array;
    const patchStride = patch.rect.width * pixel;
    const corner = (rect.y - patch.rect.y) * patchStride + (rect.x - patch.rect.x) * pixel;
    if (!flip && stride === rowBytes && patchStride === rowBytes) {
      const rows = source.subarray(start, start + rowBytes * rect.height);
      bytes.set(rows, corner);
      if (rows.length === bytes.length && patch.kept.copied(rows).origin) mirror.copier.review(patch.kept);
      continue;
    }
    for (let row = 0; row < rect.height; row++) {
      const from = start + (flip ? rect.height - 1 - row : row) * stride;
      bytes.set(source.subarray(from, from + rowBytes), corner + row * patchStride);
    }
  }
  return true;
}

// A function of its own, so that the step does not keep the app's array alive.
function patchWrite(
  texture: Texture,
  surface: Surface,
  { kept, rect }: Patch,
  [format, type, premultiply]: number[],
): Write {
  const run = (replay: Replay): void => {
    replay.store(premultiply ? { ...TIGHT_PIXEL_STORE, [GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL]: 1 } : TIGHT_PIXEL_STORE);
    uploadRect(
      replay,
      texture,
      surface,
      [rect.x, rect.y, rect.width, rect.height, format, type],
      kept.data as Uint8Array,
    );
  };
  return textureWrite(texture, run, { rect, held: kept });
}

/** A step that reads the buffer on `PIXEL_UNPACK_BUFFER`. */
export function bufferWrite(
  mirror: Mirror,
  texture: Texture,
  rect: Rect | undefined,
  call: (replay: Replay) => void,
): Write {
  const { pixelStore } = mirror;
  const buffer = mirror.bindings.buffer(GL.PIXEL_UNPACK_BUFFER);
  const known = !buffer?.behind;
  const run = (replay: Replay): void => {
    replay.store(pixelStore);
    replay.gl.bindBuffer(GL.PIXEL_UNPACK_BUFFER, replay.real(buffer));
    call(replay);
    replay.gl.bindBuffer(GL.PIXEL_UNPACK_BUFFER, null);
  };
  return textureWrite(texture, run, {
    rect,
    needs: buffer?.writes(),
    whole: () => known,
  });
}

export function uploadImage(
  mirror: Mirror,
  to: Destination,
  image: TexImageSource,
  call: (replay: Replay, image: TexImageSource) => void,
): void {
  const { frames, copier, pixelStore, colourSpaces } = mirror;
  const { texture, surfaces, rect } = to;
  const [first] = surfaces;
  frames.begin();
  const replaces = covers(rect, first);
  if (replaces) first.stream.note(frames.frame, frames.now);
  const source = keep(image, streamingTest(mirror, first, replaces), mirror.lifetime.signal);
  const run = (replay: Replay): void => {
    replay.store(pixelStore, colourSpaces);
    if (source.image) call(replay, source.image);
  };
  const last = first.history.at(-1);
  const repeats = replaces && !first.behind && last?.held === source && covers(last.rect as Rect, first);
  noteUpload(mirror, to, textureWrite(texture, run, { rect, held: source, whole: () => source.whole() }));
  if (source instanceof KeptBitmap) {
    // The budget has closed it, so the context did not get this upload.
    if (source.dropped && !source.image && !repeats) {
      source.missed = true;
      mirror.latecomers.expect(texture);
    }
    copier.review(source);
  }
  if (!source.fragile) return;
  for (const surface of surfaces) {
    surface.streamed = replaces && !source.bytes;
    copier.want(surface);
  }
}

function streamingTest({ frames }: Mirror, surface: Surface, replaces: boolean): () => boolean {
  return () => replaces && surface.stream.busyAt(frames.frame);
}
