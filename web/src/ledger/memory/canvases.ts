import type { RetainedImage } from './retained.ts';
import { copyToMemory, holdsNothing } from './snapshot.ts';

export type Canvas = HTMLCanvasElement | OffscreenCanvas;

/** What each canvas held when it was last uploaded, to put back if it dies with the GPU. */
const backups = new WeakMap<Canvas, OffscreenCanvas>();
const restTimers = new WeakMap<Canvas, ReturnType<typeof setTimeout>>();
const REST_MS = 500;
/** One that never rests is backed up at this interval, or more rarely if that would read more than the rate. */
const BUSY_INTERVAL_MS = 400;
const BUSY_PIXELS_PER_MS = 2500;
const lastBackups = new WeakMap<Canvas, { at: number; blank: boolean }>();

/** Those that have died, and that the browser has yet to give back. That takes it half a second. */
const lost = new WeakSet<object>();

function backupOf(canvas: Canvas): OffscreenCanvas | undefined {
  const backup = backups.get(canvas);
  return backup?.width === canvas.width && backup.height === canvas.height ? backup : undefined;
}

function noteLoss({ target }: Event): void {
  lost.add(target as Canvas);
}

/** The app will draw on its canvas again and upload it, and must then find the rest of its picture there. */
function repaint({ target }: Event): void {
  const canvas = target as OffscreenCanvas;
  const backup = backupOf(canvas);
  lost.delete(canvas);
  if (backup) canvas.getContext('2d')?.drawImage(backup, 0, 0);
}

/** What to upload for `source`: itself, unless it is a lost canvas, which would blank the texture. */
export function backupIfLost<T>(source: T): T | OffscreenCanvas {
  return (lost.has(source as object) && backupOf(source as Canvas)) || source;
}

/** A canvas as it is now, safe from the app's next stroke and from the death of the GPU. */
export function snapshot(canvas: Canvas, lifetime: AbortSignal): RetainedImage {
  const { width, height } = canvas;
  const copy = copyToMemory(canvas, width, height).canvas;
  backups.set(canvas, copy);
  const options = { capture: true, signal: lifetime };
  canvas.addEventListener('contextlost', noteLoss, options);
  canvas.addEventListener('contextrestored', repaint, options);
  return { image: copy, bytes: width * height * 4, intact: () => true };
}

/** Many apps upload a canvas in every frame, changed or not, and what the user has painted there must not be lost. */
export function backUpPeriodically(canvas: Canvas): void {
  const { width, height } = canvas;
  const last = lastBackups.get(canvas);
  const at = performance.now();
  if (last && at - last.at < Math.max(BUSY_INTERVAL_MS, (width * height) / BUSY_PIXELS_PER_MS)) return;
  const copy = copyToMemory(canvas, width, height);
  const blank = holdsNothing(copy);
  lastBackups.set(canvas, { at, blank });
  // A canvas that has just died reads as blank before it says so, so a blank one is believed only the second time.
  if (!blank || last?.blank) backups.set(canvas, copy.canvas);
}

/** A canvas that is uploaded in every frame is not worth a snapshot for each upload. */
export function snapshotAtRest(canvas: Canvas, lifetime: AbortSignal): void {
  clearTimeout(restTimers.get(canvas));
  const take = (): unknown =>
    !lifetime.aborted && !lost.has(canvas) && canvas.width * canvas.height > 0 && snapshot(canvas, lifetime);
  restTimers.set(canvas, setTimeout(take, REST_MS));
}
