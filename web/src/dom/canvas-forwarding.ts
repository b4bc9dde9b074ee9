// The app holds the original canvas, whatever shows the picture. Reads of the original are sent on to that.
import { pageGlobal } from './page-global.ts';

const SIZES = ['width', 'height'] as const;
const UPLOADS = ['texImage2D', 'texSubImage2D', 'texImage3D', 'texSubImage3D'];

const forwarding = pageGlobal('forwarding', () => ({
  replacements: new WeakMap<object, HTMLCanvasElement>(),
  sources: new WeakMap<object, () => HTMLCanvasElement>(),
  imageSourcesPatched: false,
}));

export function replacementOf(original: object): HTMLCanvasElement | undefined {
  return forwarding().replacements.get(original);
}

/** Sends `toDataURL` and `toBlob` on to the canvas that `source` gives at each call. Returns the undo. */
export function forwardExports(original: HTMLCanvasElement, source: () => HTMLCanvasElement): () => void {
  const names = ['toDataURL', 'toBlob'] as const;
  for (const name of names) {
    const value = (...args: unknown[]): unknown => Reflect.apply(HTMLCanvasElement.prototype[name], source(), args);
    Object.defineProperty(original, name, { configurable: true, writable: true, value });
  }
  return () => {
    for (const name of names) Reflect.deleteProperty(original, name);
  };
}

/** Sends on the original's use as an image or a texture. Undefined ends that. */
export function forwardImage(original: HTMLCanvasElement, source: (() => HTMLCanvasElement) | undefined): void {
  if (!source) return void forwarding().sources.delete(original);
  patchImageSources();
  forwarding().sources.set(original, source);
}

/** Keeps a replacement at the original's size. Returns the undo. */
export function forwardSize(original: HTMLCanvasElement, replacement: HTMLCanvasElement): () => void {
  const native = HTMLCanvasElement.prototype;
  const { replacements } = forwarding();
  replacements.set(original, replacement);
  // An engine draws right after it sets the size, so an observer would be too late.
  for (const name of SIZES) {
    Object.defineProperty(original, name, {
      configurable: true,
      get: () => Reflect.get(native, name, original),
      set: (value: number) => {
        Reflect.set(native, name, value, original);
        replacement[name] = original[name];
      },
    });
  }
  original.setAttribute = (name, value): void => {
    native.setAttribute.call(original, name, value);
    if (SIZES.some((it) => it === name)) replacement.setAttribute(name, value);
  };
  copySize(original, replacement);
  return () => {
    replacements.delete(original);
    for (const name of [...SIZES, 'setAttribute']) Reflect.deleteProperty(original, name);
  };
}

/** Past any getter of the canvas's own: a table's factory is taken to depend on the size if one is called. */
export function sizeOf(canvas: HTMLCanvasElement | OffscreenCanvas): { width: number; height: number } {
  const [width, height] = SIZES.map((name) => Reflect.get(Object.getPrototypeOf(canvas), name, canvas));
  return { width, height };
}

export function copySize(from: HTMLCanvasElement, to: HTMLCanvasElement): void {
  const [wanted, now] = [from, to].map(sizeOf);
  for (const name of SIZES) if (now[name] !== wanted[name]) to[name] = wanted[name];
}

/** Patched at the first need, so that a page where nothing fails runs on the browser's own functions. */
function patchImageSources(): void {
  if (forwarding().imageSourcesPatched) return;
  forwarding().imageSourcesPatched = true;
  const { sources } = forwarding();
  const handler: ProxyHandler<(...args: object[]) => unknown> = {
    apply: (native, self, args: object[]) =>
      native.apply(
        self,
        args.map((arg) => sources.get(arg)?.() ?? arg),
      ),
  };
  const patch = (owner: object, names: string[]): void => {
    for (const name of names) if (name in owner) Reflect.set(owner, name, new Proxy(Reflect.get(owner, name), handler));
  };
  patch(window, ['createImageBitmap']);
  for (const { prototype } of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
    patch(prototype, ['drawImage', 'createPattern']);
  }
  for (const type of [globalThis.WebGLRenderingContext, globalThis.WebGL2RenderingContext]) {
    if (type) patch(type.prototype, UPLOADS);
  }
}
