import { copySize } from '../dom/canvas-forwarding.ts';
import type { Stage } from '../dom/canvas-stack.ts';
import type { Epoch } from '../recovery/epoch.ts';
import { Setback } from '../recovery/recovery-error.ts';
import { page } from '../view/page.ts';
import type { Step } from '../view/types.ts';
import { vetContext } from './software-check.ts';
import { closeContext, finishFrame, isAlive, openContext, renewSnapshots } from './webgl.ts';

/** Chromium restores a canvas one second after a crash. One that is still dead after this never comes back. */
const IN_PLACE_LIMIT_MS = 2500;
const EVENTS = ['webglcontextlost', 'webglcontextrestored'];

export interface LossListener {
  /** Whether to wait for the first canvas to come back before taking a fresh one. */
  inPlace: boolean;
  /** False leaves this loss to the engine. */
  wanted?(): boolean;
  lost(): void;
}

/** One native WebGL 2 context after another under one first canvas. The engine hears of none of it. */
export class GlCanvas {
  readonly stage: Stage;
  readonly #first: HTMLCanvasElement;
  readonly #firstContext: WebGL2RenderingContext | null;
  readonly #options: unknown;
  #gl: WebGL2RenderingContext | null;
  /** The first canvas has been given up, so it must never take a slot again. */
  #abandoned: boolean;
  #onRestored: (() => void) | undefined;
  listener: LossListener | undefined;

  /** Without `gl` the first canvas is taken by something else, and every context is on a fresh one. */
  constructor(stage: Stage, gl: WebGL2RenderingContext | null, options: unknown) {
    this.stage = stage;
    this.#first = stage.surface;
    this.#firstContext = this.#gl = gl && vetContext(stage, gl);
    this.#abandoned = !gl;
    this.#options = options;
    // At the target, capture listeners run first, whenever they were added.
    for (const type of EVENTS) this.#first.addEventListener(type, this.#onFirstEvent, true);
  }

  /** The context of this epoch. */
  get gl(): WebGL2RenderingContext | null {
    return this.#gl;
  }

  dead(): boolean {
    return this.#gl !== null && !isAlive(this.#gl);
  }

  /** Gets a context, with the options of the first. Says how, unless the one held is still good. */
  async open(epoch: Epoch): Promise<Step | undefined> {
    if (this.#gl && !this.#gl.isContextLost()) return undefined;
    this.quiesce(true);
    if (this.#firstContext && !this.#abandoned) {
      if (!isAlive(this.#firstContext)) {
        await epoch.wait((done) => {
          this.#onRestored = done;
          return page().visibility.delay(IN_PLACE_LIMIT_MS)(done);
        });
      }
      this.#abandoned = true;
      if (!this.#firstContext.isContextLost()) {
        this.#gl = vetContext(this.stage, this.#firstContext);
        this.#abandoned = false;
        renewSnapshots(this.#gl);
        return 'in-place';
      }
    }
    const canvas = document.createElement('canvas');
    copySize(this.#first, canvas);
    this.#gl = vetContext(this.stage, openContext(canvas, this.#options));
    canvas.addEventListener('webglcontextlost', this.#onFreshLost);
    this.stage.setFresh(canvas);
    return 'fresh-canvas';
  }

  /** Returns once the GPU has finished what was drawn, and throws if the context did not live to see it. */
  confirm(): void {
    if (this.#gl) finishFrame(this.#gl);
    if (!this.#gl || this.dead()) throw new Setback('context-lost', 'the context was lost during the frame');
  }

  quiesce(lost: boolean): void {
    const gl = this.#gl;
    this.#gl = null;
    if (!lost || !this.listener?.inPlace) this.#abandoned = true;
    if (this.#abandoned) closeContext(this.#firstContext);
    if (gl && gl !== this.#firstContext) {
      gl.canvas.removeEventListener('webglcontextlost', this.#onFreshLost);
      closeContext(gl);
      this.stage.setFresh(undefined);
    }
  }

  /** Gives up the context. An engine that asks for it back does not get it. */
  dispose(): void {
    const pending = this.#firstContext?.isContextLost() === false;
    this.listener = undefined;
    this.quiesce(false);
    this.detach();
    if (pending) this.#first.addEventListener('webglcontextlost', silence, { capture: true, once: true });
  }

  /** Hands the first canvas and its events back to the engine. */
  detach(): void {
    for (const type of EVENTS) this.#first.removeEventListener(type, this.#onFirstEvent, true);
  }

  readonly #onFirstEvent = (event: Event): void => {
    const restored = event.type === 'webglcontextrestored';
    if (this.#abandoned) {
      silence(event);
      if (restored) closeContext(this.#firstContext);
      return;
    }
    if (this.listener?.wanted?.() === false || !this.listener) return;
    silence(event);
    if (restored) {
      this.#onRestored?.();
      return;
    }
    if (this.listener.inPlace) event.preventDefault();
    if (this.#gl === this.#firstContext) this.listener.lost();
  };

  readonly #onFreshLost = (): void => this.listener?.lost();
}

function silence(event: Event): void {
  event.stopImmediatePropagation();
}
