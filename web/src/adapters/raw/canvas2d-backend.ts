import type { Stage } from '../../dom/canvas-stack.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import { Setback } from '../../recovery/recovery-error.ts';
import { checkDraw, type Site, takeContext, type Way } from './backend.ts';

/** Draws the view with no GPU. The context is cleared and reset before each call. */
export type Draw2D = (context: CanvasRenderingContext2D, timeMs: number) => void;

export class Canvas2dWay implements Way<CanvasRenderingContext2D> {
  readonly quality = 'canvas2d';
  readonly context = null;
  readonly entries = [];
  readonly #draw: Draw2D;
  #held: { stage: Stage; context: CanvasRenderingContext2D } | undefined;

  constructor(draw: Draw2D) {
    checkDraw(draw, 'fallback.canvas2d');
    this.#draw = draw;
  }

  open(_: Epoch, { stage }: Site): CanvasRenderingContext2D {
    // A canvas that is read frequently lives in main memory, so no crash of the GPU empties it.
    const context = takeContext(stage, (canvas) => canvas.getContext('2d', { willReadFrequently: true }));
    if (!context) throw new Setback('no-context', 'the browser gives no 2D context');
    this.#held = { stage, context };
    return context;
  }

  draw(context: CanvasRenderingContext2D, _: object, timeMs: number): void {
    context.reset();
    this.#draw(context, timeMs);
  }

  prove(frame: () => void): void {
    frame();
  }

  dead(): boolean {
    return false;
  }

  quiesce(): void {
    this.#held?.context.reset();
    this.#held?.stage.setFresh(undefined);
    this.#held = undefined;
  }
}
