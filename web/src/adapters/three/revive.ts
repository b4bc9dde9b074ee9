import type { WebGLRenderer } from 'three';
import * as three from 'three';
import { Stage } from '../../dom/canvas-stack.ts';
import { measure, onResize } from '../../dom/size.ts';
import type { DeviceWatch } from '../../gpu/device-monitor.ts';
import { contextOptions } from '../../gpu/install-guard.ts';
import { closeContext, openContext } from '../../gpu/webgl.ts';
import { GlCanvas } from '../../gpu/webgl-context-manager.ts';
import { Ledger, setBudget } from '../../ledger/index.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import { asSetback, Setback } from '../../recovery/recovery-error.ts';
import type { Host } from '../../view/adapter.ts';
import { page } from '../../view/page.ts';
import type { Cause, Resources } from '../../view/types.ts';
import { LedgerContext } from '../ledger-context.ts';
import { Build } from './build.ts';
import { adoptNodeRenderer, isNodeRenderer } from './node-renderer.ts';
import { countResources, countTargets } from './scene-resources.ts';
import { type SceneAdapter, SceneView, withSceneHooks } from './scene-view.ts';
import type { AnyRenderer, Built, RevivedView, ReviveOptions } from './types.ts';

/** A three.js view whose canvas, renderer and frame loop the runtime owns. This is the fast path. */
export function revive<Renderer extends AnyRenderer = WebGLRenderer>(
  options: ReviveOptions<Renderer>,
): RevivedView<Renderer>;
export function revive(options: ReviveOptions): RevivedView {
  if (typeof options?.build !== 'function') throw new TypeError('SceneRevive: `build` must be a function');
  if (options.budgetBytes !== undefined) setBudget(options.budgetBytes);
  const { stage, frame } = Stage.within(options.container);
  page().watcher?.stop();
  return new SceneView({
    ...options,
    stage,
    frame,
    createAdapter: (host) => withSceneHooks(new Reviver(host, options, stage, frame)),
  });
}

class Reviver implements SceneAdapter {
  readonly kind = 'revive';
  readonly #host: Host;
  readonly #options: ReviveOptions;
  readonly #stage: Stage;
  readonly #frame: HTMLElement;
  readonly #unobserve: () => void;
  #gpu: LedgerContext | undefined;
  #device: DeviceWatch | undefined;
  #build: Build | undefined;
  #builds = 0;
  #refused: unknown;
  #firstFrame = true;
  #firstTimeMs = 0;
  #targets = 0;
  renderer: WebGLRenderer | undefined;
  skippedFrame = false;

  constructor(host: Host, options: ReviveOptions, stage: Stage, frame: HTMLElement) {
    this.#host = host;
    this.#options = options;
    this.#stage = stage;
    this.#frame = frame;
    this.#unobserve = onResize(frame, () => this.#resize());
  }

  get parts(): Built | undefined {
    return this.#build?.result;
  }

  get context(): WebGL2RenderingContext | GPUDevice | null {
    return this.#gpu?.canvas.gl ?? this.#device?.device ?? null;
  }

  get settled(): boolean {
    return this.#gpu?.ledger.settled ?? true;
  }

  get ledgerBytes(): number {
    return this.#gpu?.ledger.bytes ?? 0;
  }

  async open(epoch: Epoch): Promise<void> {
    this.#firstFrame = true;
    if (this.#gpu) return this.#gpu.open(epoch);
    // three.js logs an error at each refusal, so after one it is left alone until there is a context to be had.
    if (this.#refused) closeContext(openContext(document.createElement('canvas'), this.#refused));
    const renderer = await this.#createRenderer(epoch);
    if (epoch.ended) return renderer.dispose();
    this.renderer = renderer;
    this.#build = new Build(this.#host, this.#options, renderer);
    this.#build.resize(measure(this.#frame));
    if (isNodeRenderer(renderer)) this.#device = adoptNodeRenderer(this.#host, this.#stage, renderer);
  }

  async upload(epoch: Epoch): Promise<void> {
    if (this.parts) return this.#gpu?.upload(epoch);
    if (this.#builds++ > 0) this.#host.mended('rebuild');
    await this.#build?.run(epoch);
  }

  draw(timeMs: number): void {
    const build = this.#build;
    if (!build) return;
    if (this.#firstFrame) {
      this.#firstFrame = false;
      this.#firstTimeMs = timeMs;
      build.resize(measure(this.#frame));
      const counted = countTargets(build.renderer);
      try {
        build.draw(timeMs, true);
      } finally {
        this.#targets = counted();
      }
    } else {
      build.draw(timeMs, false);
    }
    this.skippedFrame = this.#gpu?.ledger.drewCanvas === false;
    this.#gpu?.vouch();
  }

  async confirm({ signal }: Epoch): Promise<void> {
    if (!this.#device) return this.#gpu?.canvas.confirm();
    await this.#device.finish();
    signal.throwIfAborted();
    // Listeners read the canvas in the task of READY, and the frame that was waited for has left it by now.
    this.#build?.draw(this.#firstTimeMs, true);
  }

  dead(): boolean {
    return this.#gpu?.canvas.dead() ?? this.#device?.dead ?? false;
  }

  quiesce(lost: boolean): void {
    // A WebGPU device has no ledger, and its renderer cannot take another.
    if (this.parts && this.#gpu) this.#gpu.quiesce(lost);
    else this.#host.discardScene();
  }

  discard(): void {
    const gpu = this.#gpu;
    const build = this.#build;
    if (this.#device) this.#device.released = true;
    this.#gpu = this.#device = this.#build = undefined;
    build?.discard();
    gpu?.dispose();
  }

  dispose(): void {
    this.#unobserve();
    this.discard();
    this.#stage.clear();
    this.#frame.remove();
  }

  resources(): Resources | undefined {
    return this.parts && countResources(this.parts.scene, this.#targets, this.#build?.loadedBytes || this.ledgerBytes);
  }

  #resize(): void {
    try {
      if (!this.#build?.resize(measure(this.#frame))) return;
      this.#build.fillFrame();
      this.#host.drawNow();
    } catch (error) {
      this.#host.stumble(error);
    }
  }

  async #createRenderer(epoch: Epoch): Promise<WebGLRenderer> {
    const canvas = this.#stage.newSurface();
    let refusal: unknown;
    const getContext = (type: string, asked?: unknown): unknown => {
      if (type === 'webgpu') return HTMLCanvasElement.prototype.getContext.call(canvas, type);
      const late = epoch.ended && this.#gpu?.ledger.gl.canvas !== canvas;
      if (type !== 'webgl2' || refusal || late) return null;
      try {
        this.#gpu ??= this.#wrap(openContext(canvas, asked), asked);
        return this.#gpu.ledger.gl;
      } catch (error) {
        refusal = error;
        this.#refused = asked ?? {};
        return null;
      }
    };
    Object.defineProperty(canvas, 'getContext', { configurable: true, writable: true, value: getContext });
    try {
      const { createRenderer = defaultRenderer } = this.#options;
      const renderer = await createRenderer({ canvas, quality: this.#host.quality });
      if (renderer?.domElement !== canvas || !(this.#gpu || isNodeRenderer(renderer))) {
        throw new Error(
          '`createRenderer` must return a WebGLRenderer or WebGPURenderer on the canvas that it is given',
        );
      }
      if (isNodeRenderer(renderer)) await renderer.init();
      this.#refused = undefined;
      return renderer;
    } catch (error) {
      throw asSetback(refusal ?? error, 'build-error');
    }
  }

  #wrap(gl: WebGL2RenderingContext, asked: unknown): LedgerContext {
    const canvas = new GlCanvas(this.#stage, gl, contextOptions(gl, asked));
    // A hook that has drawn nothing by its return may be async, or leave the drawing to a loop of the app's own.
    const drawn = (): void => {
      if (this.skippedFrame) this.#host.drawn();
    };
    const owner = { inPlace: false, setback: buildAgain, drawn };
    return new LedgerContext(this.#host, new Ledger(gl), canvas, owner);
  }
}

function defaultRenderer({ canvas }: { canvas: HTMLCanvasElement }): WebGLRenderer {
  // By the namespace, so that this module also loads where an import map gives three/webgpu for `three`.
  return new three.WebGLRenderer({ canvas, antialias: true });
}

function buildAgain(cause: Cause, detail: string): Setback {
  // Building would need the same asset. The ledger is kept, so that a retry loses nothing.
  if (cause === 'asset-unavailable') return new Setback(cause, detail);
  return new Setback(cause, detail, cause === 'poorer-context' ? { quality: 'reduced' } : {});
}
