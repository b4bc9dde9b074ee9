import { ViewportTracker } from '../dom/viewport-tracker.ts';
import { pageVisibility } from '../dom/visibility.ts';
import type { State } from '../generated/wire.ts';
import { contextPool, type PoolMember } from '../gpu/context-pool.ts';
import type { BlockingCause } from '../recovery/recovery.ts';
import type { ContextHooks } from './adapter.ts';

/** A view that never finishes loading or never settles cannot keep one in the viewport waiting for longer. */
const MAX_UNSETTLED_MS = 10_000;

type HeldContext = Pick<ContextHooks, 'context' | 'engineOwnsContext'>;

export interface LeaseHolder extends Pick<PoolMember, 'yieldContext' | 'wake'> {
  /** READY, with no read-back, poster or checkpoint due. */
  settled(): boolean;
  posterAttempted(): boolean;
}

/** One view's membership of the page's context pool. */
export class ContextLease implements PoolMember {
  readonly #viewport: ViewportTracker;
  readonly #held: HeldContext;
  readonly #holder: LeaseHolder;
  #requestedAt = performance.now();

  constructor(element: HTMLElement, held: HeldContext, holder: LeaseHolder) {
    this.#held = held;
    this.#holder = holder;
    this.#viewport = new ViewportTracker(element, () => contextPool().rebalance());
    contextPool().join(this);
  }

  /** Asks for leave to take a context. Returns why not, if it is refused. */
  request(): BlockingCause | undefined {
    this.#requestedAt = performance.now();
    if (this.#held.engineOwnsContext) return undefined;
    if (this.#held.context && !this.contextLost()) {
      contextPool().hold(this);
      return undefined;
    }
    if (!pageVisibility().visible) return 'hidden';
    return contextPool().acquire(this) ? undefined : 'context-budget';
  }

  onState(state: State): void {
    if (state === 'FAILED') contextPool().leave(this);
    else contextPool().join(this);
  }

  /** Views in the viewport come first. Among equals, one that has no poster yet gets a turn to make one. */
  priority(): number {
    if (this.#held.engineOwnsContext) return -1;
    const { inViewport, touchedLast } = this.#viewport;
    return (inViewport ? 4 : 0) + (inViewport && touchedLast ? 2 : 0) + (this.#holder.posterAttempted() ? 0 : 1);
  }

  canYield(): boolean {
    return !this.#held.context || performance.now() - this.#requestedAt > MAX_UNSETTLED_MS || this.#holder.settled();
  }

  contextLost(): boolean {
    const { context } = this.#held;
    return context !== null && 'isContextLost' in context && context.isContextLost();
  }

  yieldContext(): void {
    this.#holder.yieldContext();
  }

  wake(): void {
    this.#holder.wake();
  }

  dispose(): void {
    this.#viewport.dispose();
    contextPool().leave(this);
  }
}
