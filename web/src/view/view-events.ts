import type { Change, Quality, State } from './types.ts';

export interface Listeners {
  state: (state: State, change: Change) => void;
  quality: (quality: Quality) => void;
  /** Every change that the authority hears of. For `scenerevive/testing`. */
  report: (change: Change) => void;
}

/** The app's listeners and its `ready` promise. Listeners hear events in order, even those that a listener causes. */
export class ViewEvents {
  readonly #listeners = { state: new Set(), quality: new Set(), report: new Set() } as {
    [Name in keyof Listeners]: Set<Listeners[Name]>;
  };
  readonly #queue: (() => void)[] = [];
  #settle: ((error?: Error) => void) | undefined;
  #wasReady = false;
  ready = this.#newReady();

  on<Name extends keyof Listeners>(name: Name, listener: Listeners[Name]): () => void {
    const listeners = this.#listeners[name];
    if (!listeners) throw new TypeError(`SceneRevive: there is no event "${name}"; use "state" or "quality"`);
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  /** `moved` is false for news from the same state and epoch. */
  emitChange(change: Change, moved: boolean): void {
    if (moved) this.#followReady(change);
    this.#deliver(() => {
      callAll(this.#listeners.report, change);
      if (moved) callAll(this.#listeners.state, change.state, change);
      if (change.state === 'RELEASED') for (const listeners of Object.values(this.#listeners)) listeners.clear();
    });
  }

  emitQuality(quality: Quality): void {
    this.#deliver(() => callAll(this.#listeners.quality, quality));
  }

  #deliver(event: () => void): void {
    if (this.#queue.push(event) > 1) return;
    for (const next of this.#queue) next();
    this.#queue.length = 0;
  }

  #followReady({ state, cause, detail }: Change): void {
    if (this.#wasReady) return;
    this.#wasReady = state === 'READY';
    if (state === 'READY') this.#settle?.();
    else if (state === 'FAILED') this.#settle?.(new Error(`SceneRevive: ${cause}: ${detail}`, { cause }));
    else if (state === 'RELEASED') this.#settle?.(new DOMException('The view was disposed of', 'AbortError'));
    else if (!this.#settle) this.ready = this.#newReady();
  }

  #newReady(): Promise<void> {
    const ready = new Promise<void>((resolve, reject) => {
      this.#settle = (error) => {
        this.#settle = undefined;
        if (error) reject(error);
        else resolve();
      };
    });
    // An app need not await it.
    ready.catch(() => {});
    return ready;
  }
}

function callAll<Args extends unknown[]>(listeners: Set<(...args: Args) => void>, ...args: Args): void {
  for (const listener of [...listeners]) {
    try {
      listener(...args);
    } catch (error) {
      reportError(error);
    }
  }
}
