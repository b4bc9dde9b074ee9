// While a replacement shows the picture, the app still holds the original. Reads of the original are sent on.
import { pageGlobal } from './page-global.ts';

const READERS = ['toDataURL', 'toBlob', 'captureStream'] as const;
const SIZES = ['width', 'height'] as const;

const forwarding = pageGlobal('forwarding', () => ({
  replacements: new WeakMap<object, HTMLCanvasElement>(),
  imageSourcesPatched: false,
}));

export function replacementOf(original: object): HTMLCanvasElement | undefined {
  return forwarding().replacements.get(original);
}

/** Returns the undo. */
export function forward(original: HTMLCanvasElement, replacement: HTMLCanvasElement): () => void {
  const native = HTMLCanvasElement.prototype;
  const { replacements } = forwarding();
  patchImageSources();
  replacements.set(original, replacement);
  for (const name of READERS) {
    const value = replacement[name].bind(replacement);
    Object.defineProperty(original, name, { configurable: true, writable: true, value });
  }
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
  copySize(original, replacement);
  return () => {
    replacements.delete(original);
    for (const name of [...READERS, ...SIZES]) Reflect.deleteProperty(original, name);
  };
}

export function copySize(from: HTMLCanvasElement, to: HTMLCanvasElement): void {
  // Past any getter of the canvas's own: a table's factory is taken to depend on the size if one is called.
  const read = (canvas: HTMLCanvasElement, name: string): number =>
    Reflect.get(HTMLCanvasElement.prototype, name, canvas);
  for (const name of SIZES) if (read(to, name) !== read(from, name)) to[name] = read(from, name);
}

/** Patched at the first need, so that a page where nothing fails runs on the browser's own functions. */
function patchImageSources(): void {
  if (forwarding().imageSourcesPatched) return;
  forwarding().imageSourcesPatched = true;
  const patch = (owner: object, name: string): void => {
    const handler: ProxyHandler<(...args: object[]) => unknown> = {
      apply: (native, self, args: object[]) =>
        native.apply(
          self,
          args.map((arg) => replacementOf(arg) ?? arg),
        ),
    };
    Reflect.set(owner, name, new Proxy(Reflect.get(owner, name), handler));
  };
  patch(window, 'createImageBitmap');
  for (const { prototype } of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) {
    patch(prototype, 'drawImage');
    patch(prototype, 'createPattern');
  }
}
