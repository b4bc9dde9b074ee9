import { Ledger } from '../ledger/index.ts';
import { guardRegistry } from './guard-registry.ts';
import { contextOptions } from './webgl.ts';

/**
 * Puts a ledger on every WebGL context that the page makes from now on. The first bundle to ask does it.
 * `onContext` hears of the app's contexts of every kind.
 */
export function installGuard(onContext?: (canvas: HTMLCanvasElement, context: unknown) => void): void {
  const registry = guardRegistry();
  if (registry.installed) return;
  registry.installed = true;
  const { prototype } = HTMLCanvasElement;
  // A proxy keeps the native name and length.
  prototype.getContext = new Proxy(prototype.getContext, {
    apply(getContext, canvas: HTMLCanvasElement, args: [string, unknown?]): unknown {
      const context = Reflect.apply(getContext, canvas, args);
      if (!context || registry.disabled || registry.excluded.has(canvas)) return context;
      if (!/^(webgl2?|experimental-webgl)$/.test(args[0])) {
        onContext?.(canvas, context);
        return context;
      }
      let guarded = registry.contexts.get(canvas);
      if (!guarded) {
        guarded = { ledger: new Ledger(context), native: context, options: contextOptions(context, args[1]) };
        registry.contexts.set(canvas, guarded);
        onContext?.(canvas, context);
      }
      return guarded.ledger.gl;
    },
  });
}
