// Once a fresh canvas shows the picture, the app still holds the first. Here the first is made to answer for it.
import { page } from '../view/page.ts';

const READERS = ['toDataURL', 'toBlob', 'captureStream'] as const;
const SIZES = ['width', 'height'] as const;

/** Returns the undo. */
export function forward(first: HTMLCanvasElement, fresh: HTMLCanvasElement): () => void {
  const native = HTMLCanvasElement.prototype;
  const standIns = page().standIns ?? forwardImageSources();
  standIns.set(first, fresh);
  for (const name of READERS) {
    Object.defineProperty(first, name, { configurable: true, writable: true, value: fresh[name].bind(fresh) });
  }
  // An engine draws right after it sets the size, so an observer would be too late.
  for (const name of SIZES) {
    Object.defineProperty(first, name, {
      configurable: true,
      get: () => Reflect.get(native, name, first),
      set: (value: number) => {
        Reflect.set(native, name, value, first);
        fresh[name] = first[name];
      },
    });
  }
  copySize(first, fresh);
  return () => {
    standIns.delete(first);
    for (const name of [...READERS, ...SIZES]) Reflect.deleteProperty(first, name);
  };
}

export function copySize(from: HTMLCanvasElement, to: HTMLCanvasElement): void {
  // Past any getter of the canvas's own: a table's factory is taken to depend on the size if one is called.
  const read = (canvas: HTMLCanvasElement, name: string): number =>
    Reflect.get(HTMLCanvasElement.prototype, name, canvas);
  for (const name of SIZES) if (read(to, name) !== read(from, name)) to[name] = read(from, name);
}

/** Patched at the first need, so that a page where nothing fails runs on the browser's own functions. */
function forwardImageSources(): WeakMap<object, HTMLCanvasElement> {
  const standIns = new WeakMap<object, HTMLCanvasElement>();
  page().standIns = standIns;
  const patch = (owner: object, name: string): void => {
    const handler: ProxyHandler<(...args: object[]) => unknown> = {
      apply: (native, self, args: object[]) =>
        native.apply(
          self,
          args.map((arg) => standIns.get(arg) ?? arg),
        ),
    };
    Reflect.set(owner, name, new Proxy(Reflect.get(owner, name), handler));
  };
  patch(window, 'createImageBitmap');
  for (const { prototype } of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
    patch(prototype, 'drawImage');
    patch(prototype, 'createPattern');
  }
  return standIns;
}
