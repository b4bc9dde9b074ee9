import type { Stage } from '../../dom/canvas-stack.ts';
import { isAlive, renewSnapshots } from '../../gpu/webgl.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import { Setback } from '../../recovery/recovery-error.ts';
import type { Adapter, Host } from '../../view/adapter.ts';
import { page } from '../../view/page.ts';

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

/** A context with no ledger. Its engine hears every event and mends it or not; the view only shows and reports. */
export class Uncovered implements Adapter {
  readonly kind = 'uncovered';
  readonly pinned = true;
  readonly #host: Host;
  readonly #gl: WebGLRenderingContext;
  readonly #stage: Stage;
  #everLost = false;
  #onRestored: (() => void) | undefined;

  constructor(host: Host, gl: WebGLRenderingContext, stage: Stage) {
    this.#host = host;
    this.#gl = gl;
    this.#stage = stage;
    gl.canvas.addEventListener('webglcontextlost', this.#lost, true);
    gl.canvas.addEventListener('webglcontextrestored', this.#restored, true);
    // An engine may answer a loss with a canvas of its own.
    stage.onDetached = (): void => host.dispose();
  }

  get context(): WebGLRenderingContext | null {
    return this.#gl.isContextLost() ? null : this.#gl;
  }

  async open(epoch: Epoch): Promise<void> {
    if (!isAlive(this.#gl)) {
      await epoch.wait((done) => {
        this.#onRestored = done;
        return page().visibility.delay(ENGINE_LIMIT_MS)(done);
      });
    }
    if (this.#gl.isContextLost()) throw new Setback('uncovered-context', 'a WebGL 1 context stayed lost');
    if (this.#everLost) this.#host.mended('in-place');
  }

  upload(): void {}

  justDrew(): boolean {
    return !this.#everLost;
  }

  confirm(): void {
    if (!isAlive(this.#gl)) throw new Setback('context-lost', 'the context was lost during the frame');
  }

  dead(): boolean {
    return this.#onRestored === undefined && !isAlive(this.#gl);
  }

  quiesce(): void {}

  dispose(): void {
    this.#gl.canvas.removeEventListener('webglcontextlost', this.#lost, true);
    this.#gl.canvas.removeEventListener('webglcontextrestored', this.#restored, true);
    this.#stage.clear();
  }

  readonly #lost = (): void => {
    this.#everLost = true;
    if (this.#stage.surface.isConnected) this.#host.lost('context-lost');
    else this.#host.dispose();
  };

  readonly #restored = (): void => {
    renewSnapshots(this.#gl);
    this.#onRestored?.();
    this.#onRestored = undefined;
    this.#host.retry();
  };
}
