import type { Cause, Quality } from '../generated/wire.ts';
import type { Change } from '../recovery/change.ts';

/** A view that fails for one of these has come to the end of the fallback chain. */
const CANNOT_DRAW: (Cause | undefined)[] = ['no-context', 'webgl-unavailable', 'software-renderer'];

/** A view's quality: the one that it is built at, unless it has fallen back. */
export class ViewQuality {
  /** Set by the authority, by the app, or by a restart on a poorer context. */
  requested: Quality;
  fallback: Quality | undefined;
  readonly #onChange: (quality: Quality) => void;
  #notified: Quality;

  constructor(requested: Quality, onChange: (quality: Quality) => void) {
    this.requested = this.#notified = requested;
    this.#onChange = onChange;
  }

  get current(): Quality {
    return this.fallback ?? this.requested;
  }

  /** `moved` is false for news from the same state and epoch. */
  followState({ state, cause }: Change, moved: boolean): void {
    if (moved && state === 'LOADING') this.fallback = undefined;
    if (state === 'FAILED' && CANNOT_DRAW.includes(cause)) this.fallback = 'poster';
  }

  /** A step of its own, so that listeners hear of a new quality after the state that brought it. */
  notifyIfChanged(): void {
    if (this.current === this.#notified) return;
    this.#notified = this.current;
    this.#onChange(this.current);
  }
}
