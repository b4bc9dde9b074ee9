import type { CanvasStack } from '../../dom/canvas-stack.ts';
import { pageVisibility } from '../../dom/visibility.ts';
import { isAlive, lostInFrameError, renewSnapshots } from '../../gpu/webgl.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import { RecoveryError } from '../../recovery/recovery-error.ts';
import type { Adapter, AdapterHost } from '../../view/adapter.ts';

/** How long an engine gets to have its own context restored. */
const ENGINE_LIMIT_MS = 5000;

/** Calls `drawn` in a microtask after each run of draw calls on a living context. */
export function onDraw(gl: WebGLRenderingContext, drawn: () => void): void {
  let queued = false;
  const report = (): void => {
    queued = false;
    if (!gl.isContextLost()) drawn();
  };
  for (const name of ['clear', 'drawArrays', 'drawElements'] as const) {
    const native: (...args: never[]) => void = gl[name];
    gl[name] = (...args: unknown[]): void => {
      if (!queued) queueMicrotask(report);
      queued = true;
      Reflect.apply(native, gl, args);
    };
  }
}

/** A context with no ledger. Its engine hears every event and recovers or not; the view only shows and reports. */
export class WebGL1Adapter implements Adapter {
  readonly kind = 'uncovered';
  readonly engineOwnsContext = true;
  readonly #host: AdapterHost;
  readonly #gl: WebGLRenderingContext;
  readonly #canvases: CanvasStack;
  #everLost = false;
  #onRestored: (() => void) | undefined;

  constructor(host: AdapterHost, gl: WebGLRenderingContext, canvases: CanvasStack) {
    this.#host = host;
    this.#gl = gl;
    this.#canvases = canvases;
    gl.canvas.addEventListener('webglcontextlost', this.#onLostEvent, true);
    gl.canvas.addEventListener('webglcontextrestored', this.#onRestoredEvent, true);
    // An engine may answer a loss with a canvas of its own.
    canvases.onDetached = (): void => host.dispose();
  }

  get context(): WebGLRenderingContext | null {
    return this.#gl.isContextLost() ? null : this.#gl;
  }

  async open(epoch: Epoch): Promise<void> {
    if (!isAlive(this.#gl)) {
      await epoch.wait((done) => {
        this.#onRestored = done;
        return pageVisibility().delay(ENGINE_LIMIT_MS)(done);
      });
    }
    if (this.#gl.isContextLost()) throw new RecoveryError('uncovered-context', 'a WebGL 1 context stayed lost');
    if (this.#everLost) this.#host.recordStep('in-place');
  }

  upload(): void {}

  justDrew(): boolean {
    return !this.#everLost;
  }

  verifyFrame(): void {
    if (!isAlive(this.#gl)) throw lostInFrameError();
  }

  contextIsDead(): boolean {
    return this.#onRestored === undefined && !isAlive(this.#gl);
  }

  quiesce(): void {}

  dispose(): void {
    this.#gl.canvas.removeEventListener('webglcontextlost', this.#onLostEvent, true);
    this.#gl.canvas.removeEventListener('webglcontextrestored', this.#onRestoredEvent, true);
    this.#canvases.clear();
  }

  readonly #onLostEvent = (): void => {
    this.#everLost = true;
    if (this.#canvases.original.isConnected) this.#host.contextLost('context-lost');
    else this.#host.dispose();
  };

  readonly #onRestoredEvent = (): void => {
    renewSnapshots(this.#gl);
    this.#onRestored?.();
    this.#onRestored = undefined;
    this.#host.retry();
  };
}
