// A 2D canvas dies with the GPU, and for half a second the browser drops what is drawn on it. That goes to a stand-in,
// which is uploaded in the canvas's place until the app draws on the canvas again. The canvas itself is left as it is.
// Until the app draws on it at all, the stand-in is a copy of the texture that it was last uploaded to.
import type { CanvasCopy } from '../readback/canvas-copy.ts';
import { invoke } from '../webgl/gl.ts';

type Canvas = HTMLCanvasElement | OffscreenCanvas;
type Pen = OffscreenCanvasRenderingContext2D;

/** These draw nothing. */
const QUESTIONS = /^(constructor|is|get|measure|create)/;

const watched = new WeakSet<object>();
const standIns = new WeakMap<object, CanvasCopy>();
const copies = new WeakMap<object, CanvasCopy | undefined>();

function standInFor(this: Canvas): void {
  const pen = this.getContext('2d') as Pen | null;
  if (!pen) return;
  const native = Object.getPrototypeOf(pen);
  let spare: Pen | null = null;
  let cleared = false;
  const clear = (): void => {
    cleared = true;
  };
  // Setting a canvas's size clears it, even if the size stays.
  const resizes = 'style' in this ? new MutationObserver(clear) : null;
  resizes?.observe(this as HTMLCanvasElement, { attributeFilter: ['width', 'height'] });
  this.addEventListener('contextlost', clear);
  const sparePen = (): Pen => {
    const { width, height } = this;
    const resized = resizes?.takeRecords().length || spare?.canvas.width !== width || spare.canvas.height !== height;
    if (resized || cleared) spare = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
    cleared = false;
    return spare as Pen;
  };
  const copyFromTexture = copies.get(this);
  let copy: OffscreenCanvas | undefined;
  standIns.set(this, () => {
    if (resizes?.takeRecords().length) clear();
    if (!cleared) copy ??= copyFromTexture?.();
    return !cleared && copy?.width === this.width && copy.height === this.height ? copy : undefined;
  });
  const mirror = (change: (spare: Pen) => unknown): void => {
    if (pen.isContextLost()) {
      standIns.set(this, () => sparePen().canvas);
      change(sparePen());
      return;
    }
    Object.setPrototypeOf(pen, native);
    standIns.delete(this);
    resizes?.disconnect();
    this.removeEventListener('contextlost', clear);
    this.addEventListener('contextlost', standInFor, { once: true });
  };
  const mirroring = new Proxy(Object.create(native), {
    get(_, name: string): unknown {
      const member = Reflect.get(native, name, pen);
      if (typeof member !== 'function' || QUESTIONS.test(name)) return member;
      return (...args: unknown[]): unknown => {
        const answer = member.apply(pen, args);
        mirror((it) => invoke(it, name, args.map(currentSource)));
        return answer;
      };
    },
    set(_, name, value): boolean {
      mirror((it) => Reflect.set(it, name, value));
      return Reflect.set(native, name, value, pen);
    },
  });
  Object.setPrototypeOf(pen, mirroring);
}

function currentSource<T>(source: T): T {
  return (standIns.get(source as object)?.() as T) ?? source;
}

/** Call after an upload of all of a canvas. */
export function noteCanvasCopy(canvas: object, copy: CanvasCopy | undefined): void {
  copies.set(canvas, copy);
}

/** What to upload for the last argument of an upload. From now on, that is watched if it is a canvas. */
export function sourceFor<T>(source: T): T {
  if (!(source as Canvas | null)?.getContext) return source;
  if (!watched.has(source as Canvas)) (source as Canvas).addEventListener('contextlost', standInFor, { once: true });
  watched.add(source as Canvas);
  return currentSource(source);
}
