import { Ledger, QUERY_CANVAS } from '../ledger/index.ts';
import { type AnyCanvas, type GuardedContext, guardRegistry } from './guard-registry.ts';
import { OffscreenContext } from './offscreen-context.ts';
import { freeSlot, offscreenContexts } from './offscreen-contexts.ts';
import { CONTEXT_EVENTS, contextOptions } from './webgl.ts';

export type OnGuarded = (guarded: GuardedContext, offscreen: OffscreenContext) => void;

/** Puts a ledger on every WebGL context that the page or the worker makes from now on. The first bundle to ask does it. */
export function installGuard(onGuarded?: OnGuarded): void {
  const registry = guardRegistry();
  registry.offscreenOnly = false;
  if (registry.installed) return;
  registry.installed = true;
  for (const type of [globalThis.HTMLCanvasElement, globalThis.OffscreenCanvas]) {
    if (type) interceptGetContext(type.prototype, onGuarded);
  }
  if (globalThis.OffscreenCanvas) listenFirst(OffscreenCanvas.prototype);
}

/** For `revive`, which takes its own contexts: guards those that are made outside the document, and stay there. */
export function guardOffscreenCanvases(): void {
  const registry = guardRegistry();
  if (registry.installed) return;
  installGuard(({ ledger, native }, offscreen) => {
    // After a restore the ledger holds uploads that the context has yet to get.
    offscreen.listener.restored = (): void => {
      offscreen.listener.drawn = undefined;
    };
    offscreen.listener.drawn = (): void => {
      if (registry.offscreenOnly && (native.canvas as HTMLCanvasElement).isConnected) ledger.bypass();
    };
  });
  registry.offscreenOnly = true;
}

function interceptGetContext(prototype: AnyCanvas, onGuarded: OnGuarded | undefined): void {
  const registry = guardRegistry();
  const seen = new WeakSet<AnyCanvas>();
  // A proxy keeps the native name and length.
  prototype.getContext = new Proxy(prototype.getContext, {
    apply(getContext, canvas: AnyCanvas, args: [string, unknown?]): unknown {
      const isWebGL = /^(webgl2?|experimental-webgl)$/.test(args[0]);
      const isNew = isWebGL && !seen.has(canvas) && !registry.disabled;
      if (isNew && !registry.offscreenOnly) freeSlot();
      const gl: WebGL2RenderingContext | null = Reflect.apply(getContext, canvas, args);
      if (!gl || !isWebGL) return gl;
      if (isNew) {
        seen.add(canvas);
        offscreenContexts().natives.add(new WeakRef(gl));
      }
      if (registry.disabled || registry.excluded.has(canvas)) return gl;
      if (isNew && isToBeGuarded(canvas, gl)) {
        const ledger = new Ledger(gl);
        const offscreen = new OffscreenContext(ledger, gl);
        const guarded = { ledger, native: gl, options: contextOptions(gl, args[1]), offscreen };
        registry.contexts.set(canvas, guarded);
        onGuarded?.(guarded, offscreen);
      }
      return registry.contexts.get(canvas)?.ledger.gl ?? gl;
    },
  }) as never;
}

function isToBeGuarded(canvas: AnyCanvas, gl: WebGL2RenderingContext): boolean {
  if (QUERY_CANVAS in canvas || (guardRegistry().offscreenOnly && (canvas as HTMLCanvasElement).isConnected))
    return false;
  // A context that is older than the guard has objects that no ledger has seen.
  return !gl.getParameter(gl.CURRENT_PROGRAM);
}

/** Outside the DOM, listeners run in the order they were added, and an engine adds its own before it takes a context. */
function listenFirst(prototype: OffscreenCanvas): void {
  const onEvent = (event: Event): void =>
    guardRegistry()
      .contexts.get(event.target as OffscreenCanvas)
      ?.offscreen?.onEvent(event);
  prototype.addEventListener = new Proxy(prototype.addEventListener, {
    apply(add, canvas: OffscreenCanvas, args: [string]): void {
      if (CONTEXT_EVENTS.includes(args[0])) Reflect.apply(add, canvas, [args[0], onEvent, true]);
      Reflect.apply(add, canvas, args);
    },
  });
}
