import { pageVisibility } from '../dom/visibility.ts';
import type { State } from '../generated/wire.ts';
import type { Epoch } from '../recovery/epoch.ts';
import type { Adapter, TrimHooks } from './adapter.ts';

interface TrimmedView {
  readonly status: { readonly state: State };
  readonly epoch: Epoch;
  yieldContext(cause: 'hidden'): void;
}

/** Gives a hidden view's memory back. A request stands until the page is in sight again. */
export class Trimmer {
  readonly #adapter: Pick<Adapter, 'trimHooks'>;
  readonly #view: TrimmedView;
  #requested = false;
  /** Present while a backup is under way. */
  #backup: AbortController | undefined;

  constructor(adapter: Pick<Adapter, 'trimHooks'>, view: TrimmedView) {
    this.#adapter = adapter;
    this.#view = view;
  }

  request(): void {
    this.#requested = !pageVisibility().visible;
    this.followState();
  }

  /** A view that is loading or recovering is trimmed when that is over. */
  followState(): void {
    const hooks = this.#adapter.trimHooks;
    if (!this.#requested || !hooks) return;
    const { state } = this.#view.status;
    if (state === 'READY' && !this.#backup) this.#giveUpContext(hooks).catch(warn);
    if (state === 'BLOCKED') hooks.evict().catch(warn);
  }

  followVisibility(): void {
    if (!pageVisibility().visible) return;
    this.#requested = false;
    this.#cancelBackup();
  }

  async #giveUpContext(hooks: TrimHooks): Promise<void> {
    const backup = new AbortController();
    const { signal } = backup;
    this.#backup = backup;
    this.#view.epoch.signal.addEventListener('abort', this.#cancelBackup, { signal });
    try {
      if (!(await hooks.backUp(signal)) || signal.aborted) return;
      this.#view.yieldContext('hidden');
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      if (!signal.aborted) this.#cancelBackup();
    }
  }

  readonly #cancelBackup = (): void => {
    this.#backup?.abort();
    this.#backup = undefined;
  };
}

/** The view is no worse off than before it was asked. */
function warn(error: unknown): void {
  console.warn('SceneRevive: the view could not give its memory back', error);
}
