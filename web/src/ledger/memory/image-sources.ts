// How each kind of DOM source is kept. They are told apart by their fields, since a worker lacks most of their classes.
import { retainedBitmap } from './bitmaps.ts';
import { backUpPeriodically, snapshot, snapshotAtRest } from './canvases.ts';
import type { RetainedImage } from './retained.ts';

export function sizeOf(image: TexImageSource): [width: number, height: number] {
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
  const retained = {
    url,
    image: shared ? clone : element,
    bytes: element.naturalWidth * element.naturalHeight * 4,
    volatile: !shared,
    intact: (): boolean => shared || (element.complete && element.currentSrc === url),
  };
  clones.set(element, retained);
  return retained;
}

/** `streaming` says whether the texture is still being replaced in every frame. */
export function retainImage(image: TexImageSource, streaming: () => boolean, lifetime: AbortSignal): RetainedImage {
  const live = (intact: () => boolean): RetainedImage => ({ image, bytes: 0, volatile: true, intact });
  if ('naturalWidth' in image) return retainElement(image);
  if ('videoWidth' in image) return live(() => image.readyState >= image.HAVE_CURRENT_DATA);
  if ('displayWidth' in image) return live(() => image.displayWidth > 0);
  if (image instanceof ImageData) {
    return { image: structuredClone(image), bytes: image.data.byteLength, intact: () => true };
  }
  if (image instanceof ImageBitmap) {
    if (streaming()) return live(() => image.width > 0 && streaming());
    const bitmap = retainedBitmap(image);
    bitmap.outliveClosing();
    return bitmap;
  }
  if (!streaming()) return snapshot(image, lifetime);
  backUpPeriodically(image);
  snapshotAtRest(image, lifetime);
  return live(streaming);
}
