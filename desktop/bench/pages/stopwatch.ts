// Times every contestant the same way, and from outside: by the browser's lost event and by the canvas's pixels.
import pixelmatch from 'pixelmatch';
import { INSPECTOR, type InspectedView } from '../../../web/src/view/inspection.ts';
import type { Outage } from './job.ts';

/** How long an engine may go on drawing before its picture counts as wrong. */
const SECOND_CHANCE_MS = 8000;
const REST_MS = 700;
const FRAME_MS = 1000 / 60;

export interface Contestant {
  /** Draws a frame soon, and then calls `frameDrawn`. */
  redraw?(): void;
  /** Asks for one frame, with the camera turned a little further. */
  step?(): void;
}

function deferred<Value>(): { promise: Promise<Value>; resolve(value: Value): void } {
  let resolve = (_: Value): void => {};
  const promise = new Promise<Value>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
const firstFrame = deferred<number>();
const outage = deferred<Outage>();
const reachedAt = new Map<string, number>();
const views: InspectedView[] = [];
let viewListener: ((view: InspectedView) => void) | undefined;
let contestant: Contestant | undefined;
let reference: Uint8Array | undefined;
let lostAt: number | undefined;
let firstTryAt: number | undefined;
let blankFrames = 0;
let posterSeen = false;
let done = false;

export const container = document.getElementById('view') as HTMLElement;
Object.assign(container.style, { width: `${job.width}px`, height: `${job.height}px` });

export function addCanvas(): HTMLCanvasElement {
  const canvas = Object.assign(document.createElement('canvas'), { width: job.width, height: job.height });
  canvas.style.display = 'block';
  container.replaceChildren(canvas);
  return canvas;
}

export function enter(entrant: Contestant): void {
  contestant = entrant;
}

/** Hears each SceneRevive view of the page, earlier and later ones alike. */
export function onView(listener: (view: InspectedView) => void): void {
  viewListener = listener;
  views.forEach(listener);
}

function register(view: InspectedView): void {
  views.push(view);
  view.observe(({ state }) => reachedAt.set(state, performance.now()));
  viewListener?.(view);
}

/** For a loss that raises no DOM event. */
export function contextLost(): void {
  if (lostAt !== undefined) return;
  lostAt = performance.now();
  requestAnimationFrame(function countBlank() {
    const posterShown = [...document.images].some(
      (image) => image.naturalWidth > 0 && image.checkVisibility({ checkOpacity: true, checkVisibilityCSS: true }),
    );
    if (done) return;
    posterSeen = posterShown;
    if (posterShown) return;
    blankFrames++;
    requestAnimationFrame(countBlank);
  });
}

/** Call in the task that drew. Reading the canvas's own framebuffer waits until the GPU has finished. */
export function frameDrawn(gl: WebGL2RenderingContext): void {
  if (done || gl.isContextLost() || (reference && lostAt === undefined)) return;
  const pixels = new Uint8Array(job.width * job.height * 4);
  const bound = gl.getParameter(gl.READ_FRAMEBUFFER_BINDING);
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, null);
  gl.readPixels(0, 0, job.width, job.height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  gl.bindFramebuffer(gl.READ_FRAMEBUFFER, bound);
  frameFinished(pixels);
}

export function frameFinished(pixels: Uint8Array): void {
  const now = performance.now();
  if (!reference || lostAt === undefined) {
    reference = pixels;
    firstFrame.resolve(now);
    return;
  }
  firstTryAt ??= now;
  const changed = pixelmatch(reference, pixels, undefined, job.width, job.height, { threshold: 0.05, includeAA: true });
  const exact = changed <= job.width * job.height * 0.001;
  done = exact || !contestant?.redraw || now - firstTryAt > SECOND_CHANCE_MS;
  if (!done) {
    setTimeout(() => contestant?.redraw?.());
    return;
  }
  const recoveryMs = (exact ? now : firstTryAt) - lostAt;
  // A page that keeps the main thread to itself has no animation frames to count, and is blank all the while.
  if (!posterSeen) blankFrames = Math.ceil(recoveryMs / FRAME_MS);
  outage.resolve({ recoveryMs, exact, blankFrames, ...phasesSince(lostAt) });
}

function phasesSince(start: number): Pick<Outage, 'contextMs' | 'uploadMs'> {
  const [restoring, replaying] = [reachedAt.get('RESTORING'), reachedAt.get('REPLAYING')];
  if (!restoring || !replaying) return { contextMs: null, uploadMs: null };
  return { contextMs: restoring - start, uploadMs: replaying - restoring };
}

async function rest(): Promise<number> {
  const since = await firstFrame.promise;
  const frames: PerformanceEntry[] = [];
  const observer = new PerformanceObserver((list) => frames.push(...list.getEntries()));
  observer.observe({ type: 'long-animation-frame', buffered: true });
  do await sleep(REST_MS);
  while (views.some((view) => !view.settled));
  frames.push(...observer.takeRecords());
  observer.disconnect();
  // Only scripts count. A second after any navigation, Chromium itself blocks to free the last document's compositor.
  const scripts = frames.flatMap((frame) => (frame as PerformanceEntry & { scripts: PerformanceEntry[] }).scripts);
  return Math.max(0, ...scripts.filter((script) => script.startTime > since).map((script) => script.duration));
}

async function spin(count: number): Promise<void> {
  for (let frame = 0; frame < count; frame++) {
    await new Promise(requestAnimationFrame);
    contestant?.step?.();
  }
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
}

addEventListener('webglcontextlost', contextLost, true);
// All that the benchmark asks of SceneRevive is when its background work is over.
Object.assign(globalThis, { [INSPECTOR]: { register } });
globalThis.bench = { firstFrameMs: firstFrame.promise, outage: outage.promise, rest, spin };
