import type { InspectedView } from '../view/inspection.ts';
import type { Frames } from './frames.ts';
import type { GpuCensus } from './gpu-census.ts';

/** Steps double, so a page gets at most twice the time that it needs to draw. The last is about five seconds. */
const STEPS = { firstMs: 0.01, most: 20 };
/** A page that draws in every frame, or when asked to, has done so by now. */
const GRACE_FRAMES = 2;
const MAX_FRAMES = 240;

/** The time that an app's frame callbacks see while the page is paused. */
export class HeldClock {
  /** Null while the real clock runs. */
  time: number | null = null;

  constructor(
    private readonly frames: Frames,
    private readonly gpu: GpuCensus,
  ) {}

  /** Some engines, Pixi and p5 among them, skip a frame unless time has passed. This lets just enough of it pass. */
  async runUntilDrawn(view: InspectedView): Promise<void> {
    const { frames: drawn, epoch } = view;
    let idleFrames = 0;
    for (let frame = 0; frame < MAX_FRAMES && idleFrames < GRACE_FRAMES + STEPS.most; frame++) {
      const { draws } = this.gpu;
      await this.frames.next();
      if (this.time === null || view.frames !== drawn || view.epoch !== epoch) return;
      idleFrames = this.gpu.draws === draws ? idleFrames + 1 : 0;
      if (idleFrames > GRACE_FRAMES) this.time += STEPS.firstMs * 2 ** (idleFrames - GRACE_FRAMES - 1);
    }
  }
}
