import type { CanvasStack } from '../../dom/canvas-stack.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import { RecoveryError } from '../../recovery/recovery-error.ts';
import { type Backend, type BackendHost, checkDraw, takeContext } from './backend.ts';

/** Draws the view with no GPU. The context is cleared and reset before each call. */
export type Draw2D = (context: CanvasRenderingContext2D, timeMs: number) => void;

export class Canvas2DBackend implements Backend<CanvasRenderingContext2D> {
  readonly quality = 'canvas2d';
  readonly context = null;
  readonly entries = [];
  readonly #draw: Draw2D;
  #held: { canvases: CanvasStack; context: CanvasRenderingContext2D } | undefined;

  constructor(draw: Draw2D) {
    checkDraw(draw, 'fallback.canvas2d');
    this.#draw = draw;
  }

  open(_: Epoch, { canvases }: BackendHost): CanvasRenderingContext2D {
    // A canvas that is read frequently lives in main memory, so no crash of the GPU empties it.
    const context = takeContext(canvases, (canvas) => canvas.getContext('2d', { willReadFrequently: true }));
    if (!context) throw new RecoveryError('no-context', 'the browser gives no 2D context');
    this.#held = { canvases, context };
    return context;
  }

  draw(context: CanvasRenderingContext2D, _: object, timeMs: number): boolean {
    context.reset();
    this.#draw(context, timeMs);
    return true;
  }

  contextIsDead(): boolean {
    return false;
  }

  quiesce(): void {
    this.#held?.context.reset();
    this.#held?.canvases.setReplacement(undefined);
    this.#held = undefined;
  }
}
