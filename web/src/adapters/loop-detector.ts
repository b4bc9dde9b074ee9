import { pageVisibility } from '../dom/visibility.ts';

/** Frames that are further apart than this are drawn on demand. */
const MAX_GAP_MS = 500;
/** A page that draws on demand draws a few frames in a row as it starts, or when it is resized. */
const MIN_FRAMES = 5;

/** Tells a page that draws in a loop from one that draws on demand. */
export class LoopDetector {
  #lastFrameAt = 0;
  #framesInRow = 0;

  /** The loop was running when the page was hidden, and so will go on when it is shown. */
  get ranUntilHidden(): boolean {
    return this.#framesInRow >= MIN_FRAMES && pageVisibility().hiddenAt - this.#lastFrameAt < MAX_GAP_MS;
  }

  frameDrawn(): void {
    const now = performance.now();
    this.#framesInRow = now - this.#lastFrameAt < MAX_GAP_MS ? this.#framesInRow + 1 : 1;
    this.#lastFrameAt = now;
  }
}
