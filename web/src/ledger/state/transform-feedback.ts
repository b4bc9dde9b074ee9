import type { BufferRange } from './buffer.ts';
import type { Program } from './program.ts';
import { Resource } from './resource.ts';

export class TransformFeedback extends Resource<WebGLTransformFeedback> {
  readonly ranges: (BufferRange | undefined)[] = [];
  active: { mode: number; program: Program | null; paused: boolean; drawn: boolean } | null = null;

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
