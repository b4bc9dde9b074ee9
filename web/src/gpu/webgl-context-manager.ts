import { copySize } from '../dom/canvas-forwarding.ts';
import type { CanvasStack } from '../dom/canvas-stack.ts';
import { pageVisibility } from '../dom/visibility.ts';
import type { Step } from '../generated/wire.ts';
import type { Epoch } from '../recovery/epoch.ts';
import { refuseSoftwareContext } from './software-check.ts';
import { closeContext, finishFrame, isAlive, lostInFrameError, openContext, renewSnapshots } from './webgl.ts';

/** Chromium restores a canvas one second after a crash. One that is still dead after this never comes back. */
const IN_PLACE_LIMIT_MS = 2500;
const EVENTS = ['webglcontextlost', 'webglcontextrestored'];

export interface LossListener {
  /** Whether to wait for the original canvas to be restored before taking a replacement. */
  inPlace: boolean;
  /** False leaves this loss to the engine. */
  handlesLoss?(): boolean;
  contextLost(): void;
}

/**
 * Gets a view one native WebGL 2 context after another, on the original canvas or on a replacement. It takes the
 * lost and restored events, and the engine hears none of them.
 */
export class WebGLContextManager {
  readonly canvases: CanvasStack;
  readonly #original: HTMLCanvasElement;
  readonly #originalContext: WebGL2RenderingContext | null;
  readonly #options: unknown;
  #gl: WebGL2RenderingContext | null;
  /** The original's context must stay lost from now on, or it would count against the browser's cap. */
  #originalAbandoned: boolean;
  #onRestored: (() => void) | undefined;
  #onSuspended: (() => void) | undefined;
  /** Present from `suspend` until the original is back or abandoned. It gives the means to ask for it back. */
  #suspension: Promise<WEBGL_lose_context> | undefined;
  listener: LossListener | undefined;

  /** Without `gl` the original has another kind of context, and every WebGL one is on a replacement. */
  constructor(canvases: CanvasStack, gl: WebGL2RenderingContext | null, options: unknown) {
    this.canvases = canvases;
    this.#original = canvases.original;
    this.#originalContext = this.#gl = gl && refuseSoftwareContext(canvases, gl);
    this.#originalAbandoned = !gl;
    this.#options = options;
    // At the target, capture listeners run first, whenever they were added.
    for (const type of EVENTS) this.#original.addEventListener(type, this.#onOriginalEvent, true);
  }

  /** The context of this epoch. */
  get gl(): WebGL2RenderingContext | null {
    return this.#gl;
  }

  contextIsDead(): boolean {
    return this.#gl !== null && !isAlive(this.#gl);
  }

  /** Gets a context, with the options of the original's. Says how, unless the one held is still good. */
  async open(epoch: Epoch): Promise<Step | undefined> {
    if (this.#gl && !this.#gl.isContextLost()) return undefined;
    this.quiesce(true);
    const original = this.#originalContext;
    if (original && !this.#originalAbandoned) {
      if (!isAlive(original)) await this.#waitForRestoredEvent(epoch);
      this.#suspension = undefined;
      // Set before the software check, which may throw.
      this.#originalAbandoned = true;
      if (!original.isContextLost()) {
        this.#useOriginal(original);
        return 'in-place';
      }
    }
    this.#openReplacement();
    return 'fresh-canvas';
  }

  /** Returns once the GPU has finished what was drawn, and throws if the context was lost before that. */
  verifyFrame(): void {
    if (this.#gl) finishFrame(this.#gl);
    if (!this.#gl || this.contextIsDead()) throw lostInFrameError();
  }

  /** Frees the original's context in such a way that `open` gets it back. Call `quiesce` next. */
  suspend(): void {
    const extension = this.#gl === this.#originalContext && this.#gl?.getExtension('WEBGL_lose_context');
    if (!extension) return;
    this.#gl = null;
    this.#suspension = new Promise((resolve) => {
      // The browser restores a context only after its lost event has been dispatched to the end.
      this.#onSuspended = () => void setTimeout(resolve, 0, extension);
    });
    extension.loseContext();
  }

  quiesce(lost: boolean): void {
    const gl = this.#gl;
    this.#gl = null;
    if (!this.#suspension && (!lost || !this.listener?.inPlace)) this.#originalAbandoned = true;
    if (this.#originalAbandoned) closeContext(this.#originalContext);
    if (gl && gl !== this.#originalContext) {
      gl.canvas.removeEventListener('webglcontextlost', this.#onReplacementLost);
      closeContext(gl);
      this.canvases.setReplacement(undefined);
    }
  }

  /** Gives up the context. An engine that asks for it back does not get it. */
  dispose(): void {
    const eventWillCome = this.#originalContext?.isContextLost() === false;
    this.listener = this.#suspension = undefined;
    this.quiesce(false);
    this.detach();
    if (eventWillCome) {
      this.#original.addEventListener('webglcontextlost', hideFromEngine, { capture: true, once: true });
    }
  }

  /** Hands the original canvas and its events back to the engine. */
  detach(): void {
    for (const type of EVENTS) this.#original.removeEventListener(type, this.#onOriginalEvent, true);
  }

  #waitForRestoredEvent(epoch: Epoch): Promise<void> {
    return epoch.wait((done) => {
      this.#onRestored = done;
      void this.#suspension?.then((extension) => {
        if (this.#suspension && !epoch.ended) extension.restoreContext();
      });
      return pageVisibility().delay(IN_PLACE_LIMIT_MS)(done);
    });
  }

  #useOriginal(gl: WebGL2RenderingContext): void {
    this.#gl = refuseSoftwareContext(this.canvases, gl);
    this.#originalAbandoned = false;
    renewSnapshots(gl);
  }

  #openReplacement(): void {
    const canvas = document.createElement('canvas');
    copySize(this.#original, canvas);
    this.#gl = refuseSoftwareContext(this.canvases, openContext(canvas, this.#options));
    canvas.addEventListener('webglcontextlost', this.#onReplacementLost);
    this.canvases.setReplacement(canvas);
  }

  readonly #onOriginalEvent = (event: Event): void => {
    const restored = event.type === 'webglcontextrestored';
    if (this.#originalAbandoned) {
      hideFromEngine(event);
      if (restored) closeContext(this.#originalContext);
      return;
    }
    if (this.#suspension && !restored) {
      hideFromEngine(event);
      event.preventDefault();
      this.#onSuspended?.();
      return;
    }
    if (this.listener?.handlesLoss?.() === false || !this.listener) return;
    hideFromEngine(event);
    if (restored) {
      this.#onRestored?.();
      return;
    }
    if (this.listener.inPlace) event.preventDefault();
    if (this.#gl === this.#originalContext) this.listener.contextLost();
  };

  readonly #onReplacementLost = (): void => this.listener?.contextLost();
}

function hideFromEngine(event: Event): void {
  event.stopImmediatePropagation();
}
