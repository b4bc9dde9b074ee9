import type { Color, Vector4 } from 'three';
import { beforeCall, type NodeRenderer } from './node-renderer.ts';

/** A renderer's private fields, and the public ones that are tied to it. The rest are the app's settings. */
const NO_SETTING = /^(_|(backend|info|xr|debug)$)/;

/**
 * A WebGPURenderer cannot take a new device, so a new one takes its place, with its settings. The old object then
 * forwards to the new, because hooks, post-processing and the app's own code still hold it.
 */
export class RendererChain {
  /** The last call of each `set…` method, in order. */
  readonly #setterCalls = new Map<string, unknown[]>();
  /** The nodes' clock. */
  #seconds = 0;
  current: NodeRenderer;

  constructor(first: NodeRenderer) {
    this.current = first;
    const current = (): NodeRenderer => this.current;
    for (const name of settersOf(first)) {
      const record = (...args: unknown[]): void => {
        this.#setterCalls.delete(name);
        this.#setterCalls.set(name, args.map(copyOf));
      };
      beforeCall(first, name, record, current);
    }
    const advance = (seconds = 0): void => {
      this.#seconds += seconds;
    };
    beforeCall(first, 'updateFrame', advance, current);
  }

  async replace(next: NodeRenderer): Promise<void> {
    const old = this.current;
    const { frame, calls } = old.info as { frame: number; calls: number };
    await old.dispose();
    this.current = next;
    const { style } = next.domElement;
    const { cssText } = style;
    for (const [name, args] of this.#setterCalls) Reflect.get(next, name).apply(next, args);
    // `setSize` pins the canvas to pixels.
    style.cssText = cssText;
    next.updateFrame?.(this.#seconds);
    // Nodes remember the numbers of the frame and the call that last updated them, so those must not come again.
    for (let counted = 0; counted < frame; counted++) next.updateFrame?.(0);
    Object.assign(next.info, { calls });
    for (const [name, value] of Object.entries(old)) {
      if (!NO_SETTING.test(name)) Reflect.set(next, name, value);
      Reflect.deleteProperty(old, name);
    }
    const forwarder: ProxyHandler<object> = {
      get: (_, name) => Reflect.get(this.current, name),
      set: (_, name, value) => Reflect.set(this.current, name, value),
      has: (_, name) => name in this.current,
    };
    Object.setPrototypeOf(old, new Proxy(Object.create(Object.getPrototypeOf(old)), forwarder));
  }
}

function settersOf(object: object | null): Set<string> {
  if (!object) return new Set();
  const own = Object.getOwnPropertyNames(object).filter((name) => /^set[A-Z]/.test(name));
  return new Set([...own, ...settersOf(Object.getPrototypeOf(object))]);
}

/** An app goes on to use its colour or vector for other things. */
function copyOf(value: unknown): unknown {
  const given = value as (Color & Vector4) | null | undefined;
  return given?.isColor || given?.isVector4 ? given.clone() : value;
}
