import type { CanvasStack } from '../../dom/canvas-stack.ts';
import { measure, onResize, REDUCED_PIXEL_RATIO } from '../../dom/size.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import type { Adapter, AdapterHost } from '../../view/adapter.ts';
import type { Backend } from './backend.ts';
import { FallbackChain } from './fallback-chain.ts';
import { ResourceGraph } from './resource-graph.ts';
import type { RawOptions } from './types.ts';

/** The largest texture that every WebGPU device has. */
const MAX_CANVAS_SIDE = 8192;

interface RawAdapterSetup {
  kind: string;
  backends: readonly Backend[];
  options: RawOptions;
  canvases: CanvasStack;
  /** The box that the view made for its canvas. Absent where the canvas is the app's. */
  box?: HTMLElement;
}

/** Runs a table of factories and a `draw` on the best backend that is to be had. */
export class RawAdapter implements Adapter {
  readonly kind: string;
  readonly canvases: CanvasStack;
  readonly #host: AdapterHost;
  readonly #options: RawOptions;
  readonly #box: HTMLElement | undefined;
  readonly #chain: FallbackChain;
  readonly #unobserve: (() => void) | undefined;
  #held: { backend: Backend; graph: ResourceGraph; epoch: Epoch } | undefined;
  #live = false;
  #hadPicture = false;
  #timeMs = 0;

  constructor(host: AdapterHost, { kind, backends, options, canvases, box }: RawAdapterSetup) {
    this.kind = kind;
    this.canvases = canvases;
    this.#host = host;
    this.#options = options;
    this.#box = box;
    this.#chain = new FallbackChain(backends, {
      canvases,
      appOwnsCanvas: box === undefined,
      busy: () => !this.settled,
      contextLost: host.contextLost,
      setFallback: host.setFallback,
      dispose: host.dispose,
      recordStep: (step) => this.#hadPicture && host.recordStep(step),
    });
    this.#unobserve = box && onResize(box, () => this.#live && this.#fitCanvas() && host.drawNow());
  }

  get context(): Adapter['context'] {
    return this.#chain.backends.find((backend) => backend.context)?.context ?? null;
  }

  get settled(): boolean {
    return !this.#held?.graph.busy;
  }

  async open(epoch: Epoch): Promise<void> {
    this.#fitCanvas();
    const { backend, api } = await this.#chain.open(epoch);
    epoch.signal.throwIfAborted();
    this.#held = { backend, epoch, graph: new ResourceGraph(backend, api, this.canvases, epoch) };
  }

  async upload(): Promise<void> {
    await this.#held?.graph.update();
  }

  /** An epoch's first frame is left to `verifyFrame`, since each backend has its own means of verifying it. */
  draw(timeMs: number): void {
    this.#timeMs = timeMs;
    if (this.#live) this.#drawFrame();
  }

  async verifyFrame({ signal }: Epoch): Promise<void> {
    if (!this.#held) return;
    const { backend, graph } = this.#held;
    for (this.#fitCanvas(); graph.stale; this.#fitCanvas()) {
      await graph.update();
      signal.throwIfAborted();
    }
    await backend.drawVerified(() => {
      signal.throwIfAborted();
      this.#fitCanvas();
      this.#drawFrame();
    });
    signal.throwIfAborted();
    this.#chain.lossesOf(backend).ready(performance.now());
    this.#live = this.#hadPicture = true;
  }

  contextIsDead(): boolean {
    return this.#chain.backends.some((backend) => backend.contextIsDead());
  }

  quiesce(lost: boolean): void {
    if (!lost) this.#chain.resetLosses();
    else if (this.#held) this.#chain.lossesOf(this.#held.backend).lost(performance.now());
    for (const backend of this.#chain.backends) backend.quiesce(lost);
    this.#held = undefined;
    this.#live = false;
  }

  dispose(): void {
    this.#unobserve?.();
    for (const backend of this.#chain.backends) backend.dispose?.();
    this.quiesce(false);
    this.canvases.clear();
    this.#box?.remove();
  }

  remake(name: string): void {
    if (!this.#chain.backends.some(({ entries }) => entries.some(([known]) => known === name))) {
      throw new TypeError(`SceneRevive: there is no resource named "${name}"`);
    }
    this.#held?.graph.invalidate(name);
    this.#host.invalidate();
  }

  saveCamera(): unknown {
    // A copy, so that what was saved does not move with the app's camera.
    const json = JSON.stringify(this.#options.camera?.save());
    return json && JSON.parse(json);
  }

  loadCamera(saved: unknown): unknown {
    return this.#options.camera?.load(saved);
  }

  select(id: string | null): unknown {
    return this.#options.select?.(id);
  }

  selectable(): string[] {
    return this.#options.selectable?.() ?? [];
  }

  #drawFrame(): void {
    if (!this.#held) return;
    const { graph, epoch } = this.#held;
    if (!graph.busy && graph.stale) this.#refreshResources(graph, epoch);
    if (!graph.busy) graph.draw(this.#timeMs);
  }

  /** After a resize or `remake`. While an async factory keeps the table from being whole, the poster is shown. */
  #refreshResources(graph: ResourceGraph, epoch: Epoch): void {
    const updated = graph.update();
    const waits = graph.busy;
    if (waits) this.canvases.showPoster();
    updated.then(
      () => {
        if (!waits || epoch.ended) return;
        if (this.#live) this.canvases.hidePoster();
        this.#host.drawNow();
      },
      (error) => epoch.ended || this.#host.reportError(error),
    );
  }

  /** True if the canvas has a new size, and so is empty. */
  #fitCanvas(): boolean {
    const size = this.#box && measure(this.#box);
    if (!size) return false;
    const ratio = Math.min(
      size.pixelRatio,
      this.#options.maxPixelRatio ?? size.pixelRatio,
      this.#host.reduced ? REDUCED_PIXEL_RATIO : size.pixelRatio,
      MAX_CANVAS_SIDE / Math.max(size.width, size.height),
    );
    const [width, height] = [size.width, size.height].map((side) => Math.max(1, Math.round(side * ratio)));
    const { original } = this.canvases;
    if (original.width === width && original.height === height) return false;
    Object.assign(original, { width, height });
    return true;
  }
}
