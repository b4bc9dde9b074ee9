import type { Frameloop } from './types.ts';

/** The frames of a view whose loop the runtime owns, and the time that they show. */
export class FrameLoop {
  readonly #draw: (timeMs: number) => void;
  readonly #always: boolean;
  #running = false;
  #request: number | undefined;
  #lastFrameAt = 0;
  /** The time of the last frame. It goes on only while the loop runs. */
  timeMs = 0;
  paused = false;

  constructor(mode: Frameloop, draw: (timeMs: number) => void) {
    this.#always = mode !== 'demand';
    this.#draw = draw;
  }

  /** Draws once even on demand: from a second frame the ledger learns which targets are drawn anew each time. */
  start(): void {
    if (this.#running) return;
    this.#running = true;
    this.#lastFrameAt = performance.now();
    this.invalidate();
  }

  stop(): void {
    this.#running = false;
    if (this.#request !== undefined) cancelAnimationFrame(this.#request);
    this.#request = undefined;
  }

  invalidate(): void {
    if (this.#running) this.#request ??= requestAnimationFrame(this.#frame);
  }

  /** Draws in this task, as after a resize, which has cleared the canvas. */
  drawNow(): void {
    if (this.#running) this.#draw(this.timeMs);
  }

  readonly #frame = (now: number): void => {
    this.#request = undefined;
    if (!this.paused) this.timeMs += Math.max(0, now - this.#lastFrameAt);
    this.#lastFrameAt = now;
    if (this.#always) this.invalidate();
    this.#draw(this.timeMs);
  };
}
