import { copySize } from '../dom/canvas-forwarding.ts';
import type { CanvasStack } from '../dom/canvas-stack.ts';
import { pageVisibility } from '../dom/visibility.ts';
import type { Step } from '../generated/wire.ts';
import type { Epoch } from '../recovery/epoch.ts';
import { contextPool } from './context-pool.ts';
import { ORIGINAL_LIMIT_MS, OriginalContext } from './original-context.ts';
import { refuseSoftwareContext } from './software-check.ts';
import { closeContext, finishFrame, isAlive, lostInFrameError, openContext, renewSnapshots } from './webgl.ts';

type Gl = WebGL2RenderingContext;

export interface LossListener {
  /** False leaves this loss to the engine. */
  handlesLoss?(): boolean;
  /** The canvas has gone blank, and the browser may paint that before it sends the lost event. */
  wentBlank?(): void;
  contextLost(): void;
}

/**
 * Gets a view one native WebGL context after another. Chromium withholds a lost canvas for a second, so a replacement
 * bridges that time, and the view then returns to the original.
 */
export class WebGLContextManager {
  readonly canvases: CanvasStack;
  /** Null if the original canvas has another kind of context, so that every WebGL one is on a replacement. */
  readonly original: OriginalContext | null;
  readonly #options: unknown;
  /** Stands for this manager in the pool, which must not keep it alive. */
  readonly #token = {};
  #gl: Gl | null;
  /** It outlives its use as `gl` until the original has a picture. */
  #replacement: Gl | null = null;
  /** The original did not come within its limit, so no further attempt waits for it. */
  #originalIsLate = false;
  listener: LossListener | undefined;
  /** Hears the loss of a replacement that has outlived its view. */
  onUnheardLoss: (() => void) | undefined;

  constructor(canvases: CanvasStack, gl: Gl | null, options: unknown) {
    this.canvases = canvases;
    this.#gl = gl && refuseSoftwareContext(canvases, gl);
    this.#options = options;
    if (gl) this.#hearForcedLoss(gl);
    this.original =
      gl &&
      new OriginalContext(gl, {
        handlesLoss: () => this.#gl !== gl || (this.listener?.handlesLoss?.() !== false && this.listener !== undefined),
        contextLost: () => {
          if (this.#gl === gl) this.listener?.contextLost();
        },
      });
  }

  /** The context of this epoch. */
  get gl(): Gl | null {
    return this.#gl;
  }

  get onReplacement(): boolean {
    return this.#gl !== null && this.#gl === this.#replacement;
  }

  contextIsDead(): boolean {
    return this.#gl !== null && !isAlive(this.#gl);
  }

  /** Gets a context, with the options of the original's. Says how, unless the one held is still good. */
  async open(epoch: Epoch): Promise<Step | undefined> {
    const { original } = this;
    original?.takeEvents();
    if (this.#gl && !this.#gl.isContextLost()) return undefined;
    this.quiesce(true);
    // What we gave up ourselves comes back at once.
    if (
      original &&
      !original.alive &&
      !this.#originalIsLate &&
      (original.suspended || !contextPool().mayBridge(this.#token))
    ) {
      await epoch.wait(original.offered, pageVisibility().delay(ORIGINAL_LIMIT_MS));
      this.#originalIsLate = true;
    }
    if (original?.alive) {
      this.useOriginal();
      return 'in-place';
    }
    this.#openReplacement();
    return 'fresh-canvas';
  }

  /** Call it when the original is alive. A replacement goes on showing its last frame until `closeReplacement`. */
  useOriginal(): Gl {
    this.#gl = refuseSoftwareContext(this.canvases, (this.original as OriginalContext).gl);
    this.#originalIsLate = false;
    renewSnapshots(this.#gl);
    return this.#gl;
  }

  /** Takes the original as the engine has it, picture and all. */
  resume(): void {
    this.#gl = this.original?.gl ?? null;
  }

  closeReplacement(): void {
    const gl = this.#replacement;
    if (!gl) return;
    this.#replacement = null;
    gl.canvas.removeEventListener('webglcontextlost', this.#onReplacementLost);
    closeContext(gl);
    this.canvases.setReplacement(undefined);
  }

  /** Returns once the GPU has finished what was drawn, and throws if the context was lost before that. */
  verifyFrame(): void {
    if (this.#gl) finishFrame(this.#gl);
    if (!this.#gl || this.contextIsDead()) throw lostInFrameError();
  }

  /** `lost` says that the context went first, and that another will be wanted at once. */
  quiesce(lost: boolean): void {
    this.#gl = null;
    this.closeReplacement();
    if (!lost) this.original?.suspend();
  }

  /** Gives up the context. An engine that asks for it back does not get it. */
  dispose(): void {
    this.listener = undefined;
    this.quiesce(false);
    this.original?.dispose();
  }

  #openReplacement(): void {
    const canvas = document.createElement('canvas');
    copySize(this.canvases.original, canvas);
    const type = this.original?.gl instanceof WebGLRenderingContext ? 'webgl' : 'webgl2';
    this.#gl = this.#replacement = refuseSoftwareContext(this.canvases, openContext(canvas, this.#options, type));
    canvas.addEventListener('webglcontextlost', this.#onReplacementLost);
    this.#hearForcedLoss(this.#gl);
    this.canvases.setReplacement(canvas);
  }

  #hearForcedLoss(gl: Gl): void {
    const control = gl.getExtension('WEBGL_lose_context');
    if (!control) return;
    const { loseContext, restoreContext } = Object.getPrototypeOf(control) as WEBGL_lose_context;
    control.loseContext = (): void => {
      loseContext.call(control);
      if (this.#gl !== gl || !this.listener) return;
      this.listener.wentBlank?.();
      if (gl === this.original?.gl) this.original.forced = true;
    };
    // The page that forced a loss asks for its context back, and that may have been seen to already.
    control.restoreContext = (): void => {
      if (gl.isContextLost() || !this.listener) restoreContext.call(control);
    };
  }

  readonly #onReplacementLost = (): void => {
    if (this.onReplacement) (this.listener?.contextLost ?? this.onUnheardLoss)?.();
  };
}
