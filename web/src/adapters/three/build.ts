import type { PerspectiveCamera, WebGLRenderer } from 'three';
import { REDUCED_PIXEL_RATIO, type Size } from '../../dom/size.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import { asRecoveryError, causeOf } from '../../recovery/recovery-error.ts';
import type { AdapterHost } from '../../view/adapter.ts';
import { type Assets, createAssets } from './assets.ts';
import { controlsOf, moveEvents } from './camera.ts';
import type { NodeRenderer } from './node-renderer.ts';
import { free } from './scene-resources.ts';
import { checkParts } from './scene-view.ts';
import type { Built, ReviveOptions } from './types.ts';

/** One run of the app's `build`, with its renderer. It knows nothing of the graphics API underneath. */
export class Build {
  readonly renderer: WebGLRenderer;
  readonly #host: AdapterHost;
  readonly #options: ReviveOptions;
  readonly #discarded = new AbortController();
  readonly #assets = createAssets(this.#discarded.signal);
  readonly #maxPixelRatio: number;
  readonly #invalidate = (): void => this.#host.invalidate();
  #size: Size | undefined;
  #mixerTimeMs = 0;
  #lastTimeMs: number | undefined;
  result: Built | undefined;

  constructor(host: AdapterHost, options: ReviveOptions, renderer: WebGLRenderer) {
    this.#host = host;
    this.#options = options;
    this.renderer = renderer;
    // A ratio that `createRenderer` chose, as by `Math.min(devicePixelRatio, 2)`, is the app's limit.
    const chosen = renderer.getPixelRatio();
    const limit = chosen === 1 || chosen === devicePixelRatio ? Number.POSITIVE_INFINITY : chosen;
    const ratio = options.maxPixelRatio ?? limit;
    this.#maxPixelRatio = host.reduced ? Math.min(ratio, REDUCED_PIXEL_RATIO) : ratio;
  }

  get loadedBytes(): number {
    return this.#assets.loadedBytes;
  }

  async run(epoch: Epoch): Promise<void> {
    const { renderer } = this;
    const context = {
      renderer,
      assets: this.#fencedAssets(epoch),
      signal: this.#discarded.signal,
      quality: this.#host.quality,
    };
    try {
      const result = await epoch.fence(this.#options.build(context), (late) => late?.scene && free(late));
      checkParts(result, '`build` must return');
      this.result = result;
      // The epoch may have ended in the moment since the fence let the result through.
      if (this.#discarded.signal.aborted) return this.#freeResult();
      for (const type of moveEvents(result)) controlsOf(result)?.addEventListener?.(type, this.#invalidate);
      this.#fitScene();
    } catch (error) {
      throw asRecoveryError(error, causeOf(error) ?? 'build-error');
    }
  }

  /** True if the canvas has a new size, and so is empty. */
  resize(size: Size | undefined): boolean {
    if (!size) return false;
    const { width, height } = size;
    const pixelRatio = Math.min(size.pixelRatio, this.#maxPixelRatio);
    if (width === this.#size?.width && height === this.#size.height && pixelRatio === this.#size.pixelRatio) {
      return false;
    }
    this.#size = { width, height, pixelRatio };
    this.renderer.setDrawingBufferSize(width, height, pixelRatio);
    this.#fitScene();
    return true;
  }

  /** An app's own `setSize` pins the canvas to pixels, which would keep it from following its container. */
  fillContainer(): void {
    Object.assign(this.renderer.domElement.style, { width: '100%', height: '100%' });
  }

  /** `again` repeats the frame before the outage, so nothing may move on. */
  draw(timeMs: number, again: boolean): void {
    const { result, renderer } = this;
    if (!result) return;
    const nodes = renderer as Partial<NodeRenderer>;
    nodes.updateFrame?.((timeMs - this.#mixerTimeMs) / 1000);
    // A new renderer has just caught up with the view's time, and that jump is no frame's length.
    if (this.#lastTimeMs === undefined) nodes.updateFrame?.(0);
    if (!again || this.#lastTimeMs === undefined) {
      // The clock of a view at rest runs on, but auto-rotation must not jump when frames resume.
      controlsOf(result)?.update?.(Math.min(timeMs - (this.#lastTimeMs ?? timeMs), 100) / 1000);
      result.mixer?.update((timeMs - this.#mixerTimeMs) / 1000);
      this.#mixerTimeMs = this.#lastTimeMs = timeMs;
    }
    if (controlsOf(result)?.autoRotate) this.#host.invalidate();
    if (result.render) result.render(renderer, timeMs);
    else renderer.render(result.scene, result.camera);
  }

  discard(): void {
    this.#discarded.abort();
    this.#freeResult();
    this.renderer.dispose();
  }

  #freeResult(): void {
    const { result } = this;
    this.result = undefined;
    if (!result) return;
    for (const type of moveEvents(result)) controlsOf(result)?.removeEventListener?.(type, this.#invalidate);
    free(result);
  }

  #fitScene(): void {
    if (!this.result || !this.#size) return;
    const { width, height, pixelRatio } = this.#size;
    const camera = this.result.camera as PerspectiveCamera;
    if (this.result.resize) {
      this.result.resize(width, height, pixelRatio);
    } else if (camera.isPerspectiveCamera && camera.aspect !== width / height) {
      camera.aspect = width / height;
      camera.updateProjectionMatrix();
    }
  }

  /** A load outlives a loss if its build does, so it is the build's end that makes one late. */
  #fencedAssets(epoch: Epoch): Assets {
    const assets = this.#assets;
    const { signal } = this.#discarded;
    const fence = <T>(load: Promise<T>): Promise<T> =>
      load.finally(() => {
        if (signal.aborted) epoch.drop();
      });
    return {
      gltf: (...args) => fence(assets.gltf(...args)),
      bytes: (...args) => fence(assets.bytes(...args)),
      get loadedBytes(): number {
        return assets.loadedBytes;
      },
    };
  }
}
