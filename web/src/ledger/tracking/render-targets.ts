import type { CurrentContext } from '../state/context.ts';
import type { Framebuffer, FramebufferState } from '../state/framebuffer.ts';
import { type Aspect, Subresource } from '../state/image-resource.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import { GL } from '../webgl/gl.ts';
import type { ReadbackQueue } from './readback-queue.ts';

export type Targets = Record<Aspect, Subresource[]>;

/** Finds the subresources behind a framebuffer. The canvas has one under `preserveDrawingBuffer`, or for a recorded frame. */
export class RenderTargets {
  readonly preserved: boolean;
  /** Draws to a canvas that is not preserved go into the recipe of `state.drawingBuffer`. */
  recordsCanvas = false;
  private canvasSize = '';
  private cached: { state: FramebufferState; allocations: number; targets: Targets } | null = null;

  constructor(
    private readonly context: CurrentContext,
    private readonly state: ShadowState,
    private readonly queue: ReadbackQueue,
  ) {
    this.preserved = Boolean(context.attributes?.preserveDrawingBuffer);
  }

  /** What is drawn now goes only to a canvas whose content no later frame can use. */
  get discarded(): boolean {
    return this.state.bindings.drawFramebuffer.isCanvas && !this.preserved && !this.recordsCanvas;
  }

  recordCanvas(records: boolean): void {
    this.recordsCanvas = records;
    this.cached = null;
  }

  /** What a draw would write now, by aspect. */
  current(): Targets {
    const framebuffer = this.state.bindings.drawFramebuffer;
    const { state } = framebuffer;
    if (framebuffer.isCanvas) this.followCanvasSize();
    const { allocations } = this.state;
    if (this.cached?.state === state && this.cached.allocations === allocations) return this.cached.targets;
    const recorded = framebuffer.isCanvas && this.recordsCanvas && this.state.drawingBuffer;
    const targets = {
      colour: recorded ? [recorded] : state.drawBuffers.flatMap((point) => this.at(framebuffer, point)),
      depth: framebuffer.subresourcesAt(GL.DEPTH_ATTACHMENT),
      stencil: framebuffer.subresourcesAt(GL.STENCIL_ATTACHMENT),
    };
    this.cached = { state, allocations, targets };
    return targets;
  }

  at(framebuffer: Framebuffer, point: number): Subresource[] {
    if (framebuffer.isCanvas) this.followCanvasSize();
    const { drawingBuffer } = this.state;
    return point === GL.BACK && this.preserved && drawingBuffer ? [drawingBuffer] : framebuffer.subresourcesAt(point);
  }

  clear(): void {
    this.recordCanvas(false);
  }

  /** A canvas can be resized between any two calls, and says nothing. */
  followCanvasSize(): void {
    if (!this.preserved) return;
    const { state, context } = this;
    const { canvas } = context;
    // A drawing buffer may be smaller than its canvas, so with no context only a change of the canvas's size counts.
    if (context.inOutage && this.canvasSize === `${canvas.width}x${canvas.height}`) return;
    const { width, height } = context.drawingBufferSize;
    if (!width || (state.drawingBuffer?.width === width && state.drawingBuffer.height === height)) return;
    this.canvasSize = `${canvas.width}x${canvas.height}`;
    if (state.drawingBuffer) this.queue.cancel(state.drawingBuffer);
    state.drawingBuffer = new Subresource(null, { level: 0, width, height, internalFormat: GL.RGBA8 });
    state.allocations++;
  }
}
