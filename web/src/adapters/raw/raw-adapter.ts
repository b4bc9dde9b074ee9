import { sizeOf } from '../../dom/canvas-forwarding.ts';
import type { CanvasStack } from '../../dom/canvas-stack.ts';
import { measure, onResize, REDUCED_PIXEL_RATIO } from '../../dom/size.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import type { Adapter, AdapterHost, TrimHooks } from '../../view/adapter.ts';
import { isEnabled } from '../../view/enabled.ts';
import type { LedgerContext } from '../ledger-context.ts';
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
  #graph: ResourceGraph | undefined;
  /** The backend that has a context in this epoch. */
  #backend: Backend | undefined;
  /** The graph has given a picture. Before that, its factories may have been answered by a dying context. */
  #graphVerified = false;
  /** The last frame was left out for an async factory. */
  #frameDue = false;
  #live = false;
  #hadPicture = false;
  #timeMs = 0;
  #draws = 0;
  #everSkipped = false;
  skippedFrame = false;

  constructor(host: AdapterHost, { kind, backends, options, canvases, box }: RawAdapterSetup) {
    this.kind = kind;
    this.canvases = canvases;
    this.#host = host;
    this.#options = options;
    this.#box = box;
    this.#chain = new FallbackChain(backends, {
      view: host,
      enabled: isEnabled(options),
      canvases,
      // A `draw` that has drawn nothing by its return may be async.
      canvasDrawn: () => this.skippedFrame && !this.#frameDue && host.frameDrawn(),
      // One that draws only when the scene has changed shows that at its second call.
      drawsOnRequest: () => this.#draws > 1 && !this.#everSkipped,
    });
    this.#unobserve = box && onResize(box, () => this.#live && this.#fitCanvas() && host.drawNow());
  }

  get context(): Adapter['context'] {
    return this.#chain.backends.find((backend) => backend.context)?.context ?? null;
  }

  get settled(): boolean {
    return !this.#graph?.busy && this.#gpu?.settled !== false;
  }

  get ledgerBytes(): number | undefined {
    return this.#gpu?.ledger.bytes;
  }

  reportRollback(): number | undefined {
    return this.#gpu?.ledger.reportRollback();
  }

  get trimHooks(): TrimHooks | undefined {
    return this.#gpu;
  }

  get #gpu(): LedgerContext | undefined {
    return this.#graph?.backend.gpu;
  }

  async open(epoch: Epoch): Promise<void> {
    this.#fitCanvas();
    const { backend, api } = await this.#chain.open(epoch);
    epoch.signal.throwIfAborted();
    this.#backend = backend;
    if (this.#graph?.backend === backend) return;
    this.#discardAllBut(backend);
    this.#graph = new ResourceGraph(backend, api, this.canvases, epoch);
    if (this.#hadPicture) this.#host.recordStep('rebuild');
  }

  async upload(epoch: Epoch): Promise<void> {
    const graph = this.#graph;
    await this.#gpu?.upload(epoch);
    epoch.signal.throwIfAborted();
    await graph?.update();
  }

  draw(timeMs: number): void {
    this.#timeMs = timeMs;
    const graph = this.#graph;
    if (!graph) return;
    if (!graph.busy && graph.stale) this.#refreshResources(graph);
    this.#frameDue = graph.busy;
    this.skippedFrame = graph.busy || !graph.draw(timeMs);
    this.#draws++;
    this.#everSkipped ||= this.skippedFrame && !this.#frameDue;
  }

  repeatFrame(): boolean {
    return this.#everSkipped && !this.#frameDue && this.#gpu?.ledger.repeatFrame() === true;
  }

  async verifyFrame({ signal }: Epoch): Promise<void> {
    const graph = this.#graph;
    if (!graph) return;
    const drawAgain = (): void => {
      signal.throwIfAborted();
      this.#fitCanvas();
      this.draw(this.#timeMs);
    };
    // The container may have changed its size meanwhile.
    if (this.#fitCanvas()) drawAgain();
    do {
      if (this.#frameDue) await graph.update().then(drawAgain);
      if (!this.#frameDue) await graph.backend.verifyFrame?.(drawAgain);
      signal.throwIfAborted();
    } while (this.#frameDue);
    this.#chain.lossesOf(graph.backend).ready(performance.now());
    this.#live = this.#hadPicture = this.#graphVerified = true;
  }

  contextIsDead(): boolean {
    return this.#chain.backends.some((backend) => backend.contextIsDead());
  }

  quiesce(lost: boolean): void {
    if (!lost) this.#chain.resetLosses();
    else if (this.#backend) this.#chain.lossesOf(this.#backend).lost(performance.now());
    if (!this.#gpu || !this.#graphVerified) this.discard();
    for (const backend of this.#chain.backends) backend.quiesce(lost);
    this.#backend = undefined;
    this.#live = false;
  }

  discard(): void {
    this.#discardAllBut(undefined);
  }

  dispose(): void {
    this.#unobserve?.();
    this.discard();
    this.quiesce(false);
    for (const backend of this.#chain.backends) backend.dispose?.();
    this.canvases.clear();
    this.#box?.remove();
  }

  remake(name: string): void {
    if (!this.#chain.backends.some(({ entries }) => entries.some(([known]) => known === name))) {
      throw new TypeError(`SceneRevive: there is no resource named "${name}"`);
    }
    this.#graph?.invalidate(name);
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

  #discardAllBut(kept: Backend | undefined): void {
    this.#graph?.discard();
    this.#graph = undefined;
    this.#graphVerified = false;
    for (const backend of this.#chain.backends) if (backend !== kept) backend.discard?.();
  }

  /** After a resize or `remake`. While an async factory keeps the table from being whole, the poster is shown. */
  #refreshResources(graph: ResourceGraph): void {
    const updated = graph.update();
    const waits = graph.busy;
    if (waits && this.#live) this.canvases.showPoster();
    updated.then(
      () => {
        if (!waits || graph.discarded) return;
        if (this.#live) this.canvases.hidePoster();
        this.#host.drawNow();
      },
      (error) => graph.discarded || this.#host.reportError(error),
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
    const now = sizeOf(original);
    if (now.width === width && now.height === height) return false;
    Object.assign(original, { width, height });
    return true;
  }
}
