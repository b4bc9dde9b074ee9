import type { WebGLRenderer } from 'three';
import * as three from 'three';
import type { CanvasStack } from '../../dom/canvas-stack.ts';
import { measure, onResize } from '../../dom/size.ts';
import type { Cause, Resources } from '../../generated/wire.ts';
import { guardRegistry } from '../../gpu/guard-registry.ts';
import { closeContext, contextOptions, openContext } from '../../gpu/webgl.ts';
import { WebGLContextManager } from '../../gpu/webgl-context-manager.ts';
import { Ledger } from '../../ledger/index.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import { asRecoveryError, RecoveryError } from '../../recovery/recovery-error.ts';
import type { Adapter, AdapterHost, TrimHooks } from '../../view/adapter.ts';
import { isEnabled } from '../../view/enabled.ts';
import { LedgerContext } from '../ledger-context.ts';
import { Build } from './build.ts';
import { DeviceRenderer } from './device-renderer.ts';
import { isNodeRenderer, type NodeRenderer, setUpNodeRenderer } from './node-renderer.ts';
import { watchReleasedData } from './released-data.ts';
import { countResources, countTargets } from './scene-resources.ts';
import type { SceneSource } from './scene-view.ts';
import type { Built, ReviveOptions } from './types.ts';

/** Makes the renderer, runs `build` and draws its scene. */
export class ReviveAdapter implements Adapter, SceneSource {
  readonly kind = 'revive';
  readonly #host: AdapterHost;
  readonly #options: ReviveOptions;
  readonly #canvases: CanvasStack;
  readonly #box: HTMLElement;
  readonly #unobserve: () => void;
  #gpu: LedgerContext | undefined;
  #device: DeviceRenderer | undefined;
  #build: Build | undefined;
  /** Lets `ledgerBytes` show what a release has failed to free. */
  #discardedLedger: WeakRef<Ledger> | undefined;
  #builds = 0;
  #refused: [options: unknown, type: string] | undefined;
  #firstFrame = true;
  #firstTimeMs = 0;
  #targets = 0;
  renderer: WebGLRenderer | undefined;
  skippedFrame = false;

  constructor(host: AdapterHost, options: ReviveOptions, canvases: CanvasStack, box: HTMLElement) {
    this.#host = host;
    this.#options = options;
    this.#canvases = canvases;
    this.#box = box;
    this.#unobserve = onResize(box, () => this.#resize());
  }

  get parts(): Built | undefined {
    return this.#build?.result;
  }

  get context(): WebGL2RenderingContext | GPUDevice | null {
    return this.#gpu?.manager.gl ?? this.#device?.monitor?.device ?? null;
  }

  get settled(): boolean {
    return this.#gpu?.settled ?? true;
  }

  get moving(): boolean {
    return this.#gpu?.ledger.real === null;
  }

  get ledgerBytes(): number {
    return (this.#gpu?.ledger ?? this.#discardedLedger?.deref())?.bytes ?? 0;
  }

  reportRollback(): number | undefined {
    return this.#gpu?.ledger.reportRollback();
  }

  get trimHooks(): TrimHooks | undefined {
    return this.#gpu;
  }

  async open(epoch: Epoch): Promise<void> {
    this.#firstFrame = true;
    if (this.#gpu) return this.#gpu.open(epoch);
    await this.#device?.prepareMove();
    epoch.signal.throwIfAborted();
    // three.js logs an error at each refusal, so after one it is left alone until there is a context to be had.
    if (this.#refused) closeContext(openContext(document.createElement('canvas'), ...this.#refused));
    const renderer = await this.#createRenderer(epoch);
    if (epoch.ended) return renderer.dispose();
    if (this.#device && isNodeRenderer(renderer)) return this.#moveScene(this.#device, renderer);
    this.renderer = renderer;
    this.#build = new Build(this.#host, this.#options, renderer);
    if (isNodeRenderer(renderer)) this.#addNodeRenderer(renderer);
    this.#build.resize(measure(this.#box));
  }

  async upload(epoch: Epoch): Promise<void> {
    if (this.parts) return this.#gpu?.upload(epoch);
    if (this.#builds++ > 0) this.#host.recordStep('rebuild');
    await this.#build?.run(epoch);
  }

  draw(timeMs: number): void {
    const build = this.#build;
    if (!build) return;
    if (this.#firstFrame) {
      this.#firstFrame = false;
      this.#firstTimeMs = timeMs;
      build.resize(measure(this.#box));
      const counted = countTargets(build.renderer);
      try {
        this.#drawScene(timeMs, true);
      } finally {
        this.#targets = counted();
      }
    } else {
      this.#drawScene(timeMs, false);
    }
    this.skippedFrame = (this.#gpu?.ledger ?? this.#device)?.drewCanvas === false;
    this.#gpu?.assertComplete();
  }

  repeatFrame(): boolean {
    return this.skippedFrame && this.#gpu?.ledger.repeatFrame() === true;
  }

  async verifyFrame({ signal }: Epoch): Promise<void> {
    if (!this.#device) return this.#gpu?.manager.verifyFrame();
    await this.#device.verifyFrame();
    signal.throwIfAborted();
    // Listeners read the canvas in the task of READY, and the frame that was waited for has left it by now.
    this.#drawScene(this.#firstTimeMs, true);
  }

  contextIsDead(): boolean {
    return this.#gpu?.manager.contextIsDead() ?? this.#device?.monitor?.dead ?? false;
  }

  quiesce(lost: boolean): void {
    if (this.parts) (this.#gpu ?? this.#device)?.quiesce(lost);
    else this.#host.discardScene();
  }

  discard(): void {
    const gpu = this.#gpu;
    const build = this.#build;
    this.#device?.quiesce();
    if (gpu) this.#discardedLedger = new WeakRef(gpu.ledger);
    this.#gpu = this.#device = this.#build = undefined;
    build?.discard();
    gpu?.dispose();
  }

  dispose(): void {
    this.#unobserve();
    this.discard();
    this.#canvases.clear();
    this.#box.remove();
  }

  resources(): Resources | undefined {
    return this.parts && countResources(this.parts.scene, this.#targets, this.#build?.loadedBytes || this.ledgerBytes);
  }

  #drawScene(timeMs: number, again: boolean): void {
    const frame = (): void => this.#build?.draw(timeMs, again);
    if (this.#device) this.#device.draw(frame);
    else frame();
  }

  /** A hook that has drawn nothing by its return may be async, or leave the drawing to a loop of the app's own. */
  readonly #frameDrawn = (): void => {
    if (this.skippedFrame) this.#host.frameDrawn();
  };

  #resize(): void {
    try {
      if (!this.#build?.resize(measure(this.#box))) return;
      this.#build.fillContainer();
      this.#host.drawNow();
    } catch (error) {
      this.#host.reportError(error);
    }
  }

  async #createRenderer(epoch: Epoch): Promise<WebGLRenderer> {
    const canvas = this.#device ? this.#canvases.original : this.#canvases.renewOriginal();
    let refusal: unknown;
    const getContext = (type: string, asked?: unknown): unknown => {
      if (type === 'webgpu') return HTMLCanvasElement.prototype.getContext.call(canvas, type);
      const late = epoch.ended && this.#gpu?.ledger.gl.canvas !== canvas;
      if ((type !== 'webgl2' && type !== 'webgl') || refusal || late) return null;
      try {
        if (this.#device) refuseWebGL(asked);
        this.#gpu ??= this.#addLedger(openContext(canvas, asked, type), asked);
        return this.#gpu.ledger.gl;
      } catch (error) {
        refusal = error;
        this.#refused = [asked, type];
        return null;
      }
    };
    const enabled = isEnabled(this.#options);
    if (enabled) {
      Object.defineProperty(canvas, 'getContext', { configurable: true, writable: true, value: getContext });
    } else {
      guardRegistry().excluded.add(canvas);
      // three.js then recovers as well as it can by itself.
      canvas.addEventListener('webglcontextrestored', () => this.#host.invalidate());
    }
    try {
      const { createRenderer = defaultRenderer } = this.#options;
      const renderer = await createRenderer({ canvas, quality: this.#host.quality });
      if (renderer?.domElement !== canvas || (enabled && !this.#gpu && !isNodeRenderer(renderer))) {
        throw new Error(
          '`createRenderer` must return a WebGLRenderer or WebGPURenderer on the canvas that it is given',
        );
      }
      if (isNodeRenderer(renderer)) await renderer.init();
      this.#refused = undefined;
      return renderer;
    } catch (error) {
      throw asRecoveryError(refusal ?? error, 'build-error');
    }
  }

  #addNodeRenderer(renderer: NodeRenderer): void {
    setUpNodeRenderer(this.#host, this.#canvases, renderer);
    if (!isEnabled(this.#options)) return;
    if (renderer.backend.device) {
      this.#device = new DeviceRenderer(this.#host, renderer, this.#frameDrawn);
      return;
    }
    watchReleasedData(renderer, (detail) => {
      throw new RecoveryError('ledger-doubt', detail);
    });
  }

  async #moveScene(device: DeviceRenderer, renderer: NodeRenderer): Promise<void> {
    try {
      setUpNodeRenderer(this.#host, this.#canvases, renderer);
    } catch (error) {
      renderer.dispose();
      throw error;
    }
    await device.moveTo(renderer, (this.parts as Built).scene);
  }

  #addLedger(gl: WebGL2RenderingContext, asked: unknown): LedgerContext {
    const manager = new WebGLContextManager(this.#canvases, gl, contextOptions(gl, asked));
    // A hook may draw only when the scene has changed.
    const drawsOnRequest = (): boolean => !this.parts?.render;
    const options = { restoreError, frameDrawn: this.#frameDrawn, drawsOnRequest };
    return new LedgerContext(this.#host, new Ledger(gl), manager, options);
  }
}

function defaultRenderer({ canvas }: { canvas: HTMLCanvasElement }): WebGLRenderer {
  // By the namespace, so that this module also loads where an import map gives three/webgpu for `three`.
  return new three.WebGLRenderer({ canvas, antialias: true });
}

/** The canvas of a WebGPU scene gives no WebGL. The scene is kept while no other canvas does either. */
function refuseWebGL(options: unknown): never {
  closeContext(openContext(document.createElement('canvas'), options));
  throw new RecoveryError('poorer-context', 'no WebGPU adapter', {});
}

/** What the ledger cannot restore is built again. */
function restoreError(cause: Cause, detail: string): RecoveryError {
  // Building would need the same asset. The ledger is kept, so that a retry loses nothing.
  if (cause === 'asset-unavailable') return new RecoveryError(cause, detail);
  return new RecoveryError(cause, detail, cause === 'poorer-context' ? { quality: 'reduced' } : {});
}
