import type { Wait } from '../recovery/epoch.ts';
import { requestUnheldFrame } from './animation-frames.ts';
import { pageGlobal } from './page-global.ts';

/** A page that cannot paint must not hold up a recovery. */
const PAINT_LIMIT_MS = 250;

/** Whether the user can see the page: both the document and the app must say so. */
class Visibility {
  readonly #listeners = new Set<() => void>();
  #appVisible = true;
  #wasVisible = this.visible;
  /** When the page last went out of sight. */
  hiddenAt = 0;

  get visible(): boolean {
    return this.#appVisible && !document.hidden;
  }

  set(visible: boolean): void {
    if (visible === this.#appVisible) return;
    this.#appVisible = visible;
    this.#changed();
  }

  listen(listener: () => void): () => void {
    if (this.#listeners.size === 0) document.addEventListener('visibilitychange', this.#changed);
    this.#listeners.add(listener);
    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) document.removeEventListener('visibilitychange', this.#changed);
    };
  }

  /** A timer that stands still while the page is hidden. */
  delay(ms: number): Wait {
    return (done) => {
      let leftMs = ms;
      let since: number | undefined;
      let timer: number | undefined;
      const follow = (): void => {
        clearTimeout(timer);
        if (since !== undefined) leftMs -= performance.now() - since;
        since = this.visible ? performance.now() : undefined;
        if (this.visible) timer = window.setTimeout(done, leftMs);
      };
      const unlisten = this.listen(follow);
      follow();
      return () => {
        clearTimeout(timer);
        unlisten();
      };
    };
  }

  /** Ends in the task after the next paint. */
  readonly painted: Wait = (done) => {
    let timer = window.setTimeout(done, this.visible ? PAINT_LIMIT_MS : 0);
    const frame = requestUnheldFrame(() => {
      clearTimeout(timer);
      timer = window.setTimeout(done);
    });
    return () => {
      clearTimeout(timer);
      cancelAnimationFrame(frame);
    };
  };

  readonly #changed = (): void => {
    if (this.#wasVisible && !this.visible) this.hiddenAt = performance.now();
    this.#wasVisible = this.visible;
    for (const listener of [...this.#listeners]) listener();
  };
}

export const pageVisibility = pageGlobal('visibility', () => new Visibility());
