import type { Frames } from '../tracking/frames.ts';
import { nextTask } from '../webgl/gl.ts';

/** By this long after a frame began, the GPU has most likely drawn it, and at 120 Hz the next has yet to begin. */
const FRAME_MS = 7;
const TRIES_MAX = 3;
/** Once a read has waited for the GPU, further ones wait for nothing. They go on in the same task for this long. */
const SLICE_MS = 2;
/** While the page draws, reading takes a fifth of the main thread's time at most. */
const REST = { factor: 4, maxMs: 100 };

/** Chooses the moments for reads that block, as those of WebGL 1 do: it has no fence to say when the GPU is idle. */
export class Pacer {
  private sliceAt = -Infinity;
  private sliceMs = 0;
  private sliceFrame = 0;

  constructor(private readonly frames: Frames) {}

  async run<T>(read: () => T): Promise<T> {
    if (performance.now() - this.sliceAt > SLICE_MS) await this.nextSlice();
    const result = read();
    this.sliceMs = performance.now() - this.sliceAt;
    return result;
  }

  private async nextSlice(): Promise<void> {
    const { frames } = this;
    await nextTask(SLICE_MS);
    const rested = this.sliceAt + this.sliceMs + Math.min(this.sliceMs * REST.factor, REST.maxMs);
    if (frames.frame !== this.sliceFrame && rested > performance.now()) await nextTask(rested - performance.now());
    for (let tries = 0; tries < TRIES_MAX; tries++) {
      const early = frames.now + FRAME_MS - performance.now();
      if (early < 1) break;
      await nextTask(early);
    }
    this.sliceAt = performance.now();
    this.sliceFrame = frames.frame;
  }
}
