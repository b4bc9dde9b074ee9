import type { CurrentContext } from '../state/context.ts';

const RESOLVED = Promise.resolve();

/** Counts frames. A frame is one run of calls: it ends at the next microtask. */
export class Frames {
  frame = 0;
  open = false;
  /** When this frame began. */
  now = 0;
  /** This frame began with no context. */
  outage = false;
  drewCanvas = false;
  /** The last frame that drew to the canvas. */
  shownFrame = 0;
  /** The draw calls of this frame, and of the shown one. */
  draws = 0;
  shownDraws = 0;

  constructor(
    private readonly context: CurrentContext,
    private readonly onFirstCanvasDraw: () => void,
    private readonly onEnd: (drewCanvas: boolean) => void,
  ) {}

  begin(): void {
    if (this.open) return;
    this.open = true;
    this.frame++;
    this.now = performance.now();
    this.outage = this.context.suspended;
    // This costs a fraction of `queueMicrotask`, which goes through the browser's bindings.
    void RESOLVED.then(this.end);
  }

  /** Call before each draw to the canvas. */
  drawsCanvas(): void {
    if (this.drewCanvas) return;
    this.drewCanvas = true;
    this.onFirstCanvasDraw();
  }

  private readonly end = (): void => {
    const { drewCanvas } = this;
    if (drewCanvas) [this.shownFrame, this.shownDraws] = [this.frame, this.draws];
    this.draws = 0;
    this.open = this.drewCanvas = false;
    this.onEnd(drewCanvas);
  };
}
