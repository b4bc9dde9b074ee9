import type { BufferRange } from './buffer.ts';
import type { Program } from './program.ts';
import { Resource } from './resource.ts';

/** From one `beginTransformFeedback` to its end. Each draw in it writes where the last one stopped. */
export interface FeedbackPass {
  readonly owner: TransformFeedback;
  readonly mode: number;
  readonly program: Program;
  paused: boolean;
}

export class TransformFeedback extends Resource<WebGLTransformFeedback> {
  readonly ranges: (BufferRange | undefined)[] = [];
  active: FeedbackPass | null = null;

  constructor(builtIn = false) {
    super('TransformFeedback');
    this.bound = builtIn;
  }

  get running(): boolean {
    return this.active !== null && !this.active.paused;
  }

  override references(): (Resource | null | undefined)[] {
    return [this.active?.program, ...this.ranges.map((range) => range?.buffer)];
  }
}
