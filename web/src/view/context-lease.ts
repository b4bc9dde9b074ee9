import { Sight } from '../dom/viewport-tracker.ts';
import type { Contender } from '../gpu/context-pool.ts';
import type { Recovery } from '../recovery/recovery.ts';
import type { Adapter } from './adapter.ts';
import { page } from './page.ts';
import type { Presenter } from './presenter.ts';
import type { State } from './types.ts';

/** A view that never finishes loading or never settles cannot keep one in sight waiting for longer. */
const PATIENCE_MS = 10_000;

/** A view's standing in the page's budget of contexts. */
export class Seat implements Contender {
  readonly #sight: Sight;
  readonly #adapter: Adapter;
  readonly #recovery: Recovery;
  readonly #presenter: Presenter;
  #seatedAt = performance.now();

  constructor(frame: HTMLElement, adapter: Adapter, recovery: Recovery, presenter: Presenter) {
    this.#adapter = adapter;
    this.#recovery = recovery;
    this.#presenter = presenter;
    this.#sight = new Sight(frame, () => page().slots.rebalance());
    page().slots.join(this);
  }

  obstacle(): 'hidden' | 'context-budget' | undefined {
    const { slots, visibility } = page();
    this.#seatedAt = performance.now();
    if (this.#adapter.pinned || (this.#adapter.context && !this.contextLost())) {
      slots.hold(this);
      return undefined;
    }
    if (!visibility.visible) return 'hidden';
    return slots.claim(this) ? undefined : 'context-budget';
  }

  follow(state: State): void {
    if (state === 'FAILED') page().slots.leave(this);
    else page().slots.join(this);
  }

  /** Views in sight come first. Among equals, one that has no poster yet gets a turn to make one. */
  rank(): number {
    if (this.#adapter.pinned) return 8;
    const { inSight, touched } = this.#sight;
    return (inSight ? 4 : 0) + (inSight && touched ? 2 : 0) + (this.#presenter.pictured ? 0 : 1);
  }

  parkable(): boolean {
    if (this.#adapter.pinned) return false;
    if (!this.#adapter.context || performance.now() - this.#seatedAt > PATIENCE_MS) return true;
    return this.#recovery.place.state === 'READY' && this.#presenter.settled;
  }

  contextLost(): boolean {
    const { context } = this.#adapter;
    return context !== null && 'isContextLost' in context && context.isContextLost();
  }

  park(): void {
    this.#recovery.park();
  }

  wake(): void {
    this.#recovery.wake();
  }

  dispose(): void {
    this.#sight.dispose();
    page().slots.leave(this);
  }
}
