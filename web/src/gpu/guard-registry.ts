// What the guard knows of the page's canvases. Apart from the guard, so that a bundle can read it without the ledger.
import { pageGlobal } from '../dom/page-global.ts';
import type { Ledger } from '../ledger/index.ts';

export type AnyCanvas = HTMLCanvasElement | OffscreenCanvas;

/** A context that the app made, and that the guard has put a ledger on. */
export interface GuardedContext {
  readonly ledger: Ledger;
  /** The native context of the app's own canvas. */
  readonly native: WebGL2RenderingContext;
  /** For `getContext` on a replacement. */
  readonly options: unknown;
  /** Has the ledger while no view does. A guard of an earlier release makes none. */
  readonly offscreen?: { adopt(): void; show(): void; onEvent(event: Event): void };
}

interface GuardRegistry {
  readonly contexts: WeakMap<AnyCanvas, GuardedContext>;
  /** Canvases whose contexts the runtime takes itself. */
  readonly excluded: WeakSet<AnyCanvas>;
  installed?: boolean;
  /** Only `revive` has asked for the guard, for the canvases that its scenes may draw from. */
  offscreenOnly?: boolean;
  /** The guard leaves all further contexts alone. */
  disabled?: boolean;
}

export const guardRegistry = pageGlobal<GuardRegistry>('guard', () => ({
  contexts: new WeakMap(),
  excluded: new WeakSet(),
}));
