// Times every contestant the same way, and from outside: by the browser's lost event and by the canvas's pixels.
import pixelmatch from 'pixelmatch';
import { INSPECTOR, type InspectedView } from '../../../web/src/view/inspection.ts';
import { FIRST_FRAME_MARK, type Outage } from './job.ts';

/** How long an engine may go on drawing before its picture counts as wrong. */
const SECOND_CHANCE_MS = 8000;
const REST_MS = 700;

export interface Controls {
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
let controls: Controls | undefined;
let reference: Uint8Array | undefined;
let lostAt: number | undefined;
let firstTryAt: number | undefined;
let done = false;

export const container = document.getElementById('view') as HTMLElement;
Object.assign(container.style, { width: `${job.width}px`, height: `${job.height}px` });

export function addCanvas(): HTMLCanvasElement {
  const canvas = Object.assign(document.createElement('canvas'), { width: job.width, height: job.height });
  canvas.style.display = 'block';
  container.replaceChildren(canvas);
  return canvas;
}

export function setControls(given: Controls): void {
  controls = given;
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
  lostAt ??= performance.now();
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
    performance.mark(FIRST_FRAME_MARK);
    firstFrame.resolve(now);
    return;
  }
  firstTryAt ??= now;
  const changed = pixelmatch(reference, pixels, undefined, job.width, job.height, { threshold: 0.05, includeAA: true });
  const samePicture = changed <= job.width * job.height * 0.001;
  done = samePicture || !controls?.redraw || now - firstTryAt > SECOND_CHANCE_MS;
  if (!done) {
    setTimeout(() => controls?.redraw?.());
    return;
  }
  const recoveryMs = (samePicture ? now : firstTryAt) - lostAt;
  outage.resolve({ recoveryMs, samePicture, ...phasesSince(lostAt) });
}

function phasesSince(start: number): Pick<Outage, 'contextMs' | 'uploadMs'> {
  const [restoring, replaying] = [reachedAt.get('RESTORING'), reachedAt.get('REPLAYING')];
  if (!restoring || !replaying) return { contextMs: null, uploadMs: null };
  return { contextMs: restoring - start, uploadMs: replaying - restoring };
}

async function rest(): Promise<void> {
  await firstFrame.promise;
  do await sleep(REST_MS);
  while (views.some((view) => !view.settled));
}

async function spin(count: number): Promise<void> {
  for (let frame = 0; frame < count; frame++) {
    await new Promise(requestAnimationFrame);
    controls?.step?.();
  }
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
}

async function longestPause(ms: number): Promise<number> {
  let longest = 0;
  for (let last = performance.now(), end = last + ms; last < end; last = performance.now()) {
    await new Promise(requestAnimationFrame);
    controls?.step?.();
    longest = Math.max(longest, performance.now() - last);
  }
  return longest;
}

addEventListener('webglcontextlost', contextLost, true);
// All that the benchmark asks of SceneRevive is when its background work is over.
Object.assign(globalThis, { [INSPECTOR]: { register } });
globalThis.bench = { firstFrameMs: firstFrame.promise, outage: outage.promise, rest, spin, longestPause };
