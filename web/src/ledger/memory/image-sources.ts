// How each kind of DOM source is kept. They are told apart by their fields, since a worker lacks most of their classes.
import { retainedBitmap } from './bitmaps.ts';
import { budget } from './budget.ts';
import type { RetainedImage } from './retained.ts';
import {
  affordsCanvasSnapshot,
  LiveSource,
  noteUpload,
  Snapshot,
  type SourceAtUpload,
  unpremultiplied,
} from './snapshots.ts';

/** An element keeps its file in memory, and no script can learn how large that is. */
const FILE_BYTES_PER_PIXEL = 0.5;

export function dimensionsOf(image: TexImageSource): [width: number, height: number] {
  if ('videoWidth' in image) return [image.videoWidth, image.videoHeight];
  if ('displayWidth' in image) return [image.displayWidth, image.displayHeight];
  // A vector image is drawn at the size that it is given; any other ignores that.
  if ('naturalWidth' in image && !/\.svg\b|^data:image\/svg/.test(image.currentSrc)) {
    return [image.naturalWidth, image.naturalHeight];
  }
  return [image.width, image.height];
}

const clones = new WeakMap<HTMLImageElement, RetainedImage & { url: string }>();

/** The app may point its element at another file. A second element shares the loaded image, and costs nothing. */
function retainElement(element: HTMLImageElement): RetainedImage {
  const url = element.currentSrc;
  const known = clones.get(element);
  if (known?.url === url) return known;
  const clone = Object.assign(new Image(element.width, element.height), { crossOrigin: element.crossOrigin, src: url });
  const shared = clone.complete && clone.naturalWidth === element.naturalWidth;
  // It is not in the browser's memory, and the server must not be asked a second time.
  if (!shared) clone.removeAttribute('src');
  const bytes = Math.ceil(element.naturalWidth * element.naturalHeight * FILE_BYTES_PER_PIXEL);
  budget().allocated(bytes);
  const retained = {
    url,
    image: shared ? clone : element,
    bytes,
    // The file cannot go to disk, but the texture's pixels can.
    volatile: !shared || budget().room < 0,
    intact: (): boolean => shared || (element.complete && element.currentSrc === url),
  };
  clones.set(element, retained);
  return retained;
}

/** Null if only a read-back can keep it. */
export function retainImage(source: SourceAtUpload): RetainedImage | null {
  const { image, width, height, inOutage, unreadable } = source;
  if ('naturalWidth' in image) return retainElement(image);
  const again = noteUpload(image);
  const live = source.recurring && !unreadable;
  if (image instanceof ImageBitmap) {
    const bitmap = retainedBitmap(image);
    if (bitmap.volatile && live && !inOutage) return new LiveSource(source);
    bitmap.uploaded();
    return bitmap;
  }
  const exact = !unpremultiplied.has(image);
  const bytes = width * height * 4;
  // A canvas on which the app draws one texture after another cannot stand in for them.
  const affordable = (): boolean =>
    budget().admits(bytes) && (again || !source.whole || !('getContext' in image) || affordsCanvasSnapshot(bytes));
  if (exact && !live && (inOutage || unreadable || affordable())) return new Snapshot(source);
  return source.whole && !unreadable && !(image instanceof ImageData && !live) ? new LiveSource(source) : null;
}
