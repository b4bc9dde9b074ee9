import { Ledger, setBudget } from '../ledger/index.ts';
import { page } from '../view/page.ts';

/** Puts a ledger under every WebGL 2 context that the page makes from now on. The first bundle to ask does it. */
export function installGuard(): void {
  const shared = page();
  if (shared.guard) return;
  shared.guard = { setBudget };
  const { prototype } = HTMLCanvasElement;
  // A proxy keeps the native name and length.
  prototype.getContext = new Proxy(prototype.getContext, {
    apply(native, canvas: HTMLCanvasElement, args: [string, unknown?]): unknown {
      const context = Reflect.apply(native, canvas, args);
      if (!context || shared.plain.has(canvas)) return context;
      if (String(args[0]) !== 'webgl2') {
        shared.watcher?.onContext(canvas, context);
        return context;
      }
      let guarded = shared.guarded.get(canvas);
      if (!guarded) {
        guarded = { ledger: new Ledger(context), real: context, options: contextOptions(context, args[1]) };
        shared.guarded.set(canvas, guarded);
        shared.watcher?.onContext(canvas, context);
      }
      return guarded.ledger.gl;
    },
  });
}

/** A copy of what was asked for: the app may go on to change its object. */
export function contextOptions(gl: WebGL2RenderingContext, asked: unknown): object {
  return { ...gl.getContextAttributes(), ...(asked as object) };
}
