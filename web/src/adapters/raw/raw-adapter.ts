import type { Stage } from '../../dom/canvas-stack.ts';
import { measure, onResize, REDUCED_PIXEL_RATIO } from '../../dom/size.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import type { Adapter, Host } from '../../view/adapter.ts';
import type { Way } from './backend.ts';
import { Chain } from './fallback-chain.ts';
import { Workshop } from './resource-graph.ts';
import type { RawOptions } from './types.ts';

/** The largest texture that every WebGPU device has. */
const MAX_CANVAS_SIDE = 8192;

export interface RawParts {
  kind: string;
  ways: readonly Way[];
  options: RawOptions;
  stage: Stage;
  /** The box that the view made for its canvas. Absent where the canvas is the app's. */
  box?: HTMLElement;
}

/** Runs a table of factories and a `draw` on the best way of drawing that is to be had. */
export class RawAdapter implements Adapter {
  readonly kind: string;
  readonly stage: Stage;
  readonly #host: Host;
  readonly #options: RawOptions;
  readonly #box: HTMLElement | undefined;
  readonly #chain: Chain;
  readonly #unobserve: (() => void) | undefined;
  #held: { way: Way; workshop: Workshop; epoch: Epoch } | undefined;
  #live = false;
  #hadPicture = false;
  #timeMs = 0;

  constructor(host: Host, { kind, ways, options, stage, box }: RawParts) {
    this.kind = kind;
    this.stage = stage;
    this.#host = host;
    this.#options = options;
    this.#box = box;
    this.#chain = new Chain(ways, {
      host,
      stage,
      ownCanvas: box === undefined,
      busy: () => !this.settled,
      mended: (step) => this.#hadPicture && host.mended(step),
    });
    this.#unobserve = box && onResize(box, () => this.#live && this.#fit() && host.drawNow());
  }

  get context(): Adapter['context'] {
    return this.#chain.ways.find((way) => way.context)?.context ?? null;
  }

  get settled(): boolean {
    return !this.#held?.workshop.busy;
  }

  async open(epoch: Epoch): Promise<void> {
    this.#fit();
    const { way, api } = await this.#chain.open(epoch);
    epoch.signal.throwIfAborted();
    this.#held = { way, epoch, workshop: new Workshop(way, api, this.stage, epoch) };
  }

  async upload(): Promise<void> {
    await this.#held?.workshop.update();
  }

  /** An epoch's first frame is left to `confirm`, since each way has its own means of proving it. */
  draw(timeMs: number): void {
    this.#timeMs = timeMs;
    if (this.#live) this.#frame();
  }

  async confirm({ signal }: Epoch): Promise<void> {
    if (!this.#held) return;
    const { way, workshop } = this.#held;
    for (this.#fit(); workshop.stale; this.#fit()) {
      await workshop.update();
      signal.throwIfAborted();
    }
    await way.prove(() => {
      signal.throwIfAborted();
      this.#fit();
      this.#frame();
    });
    signal.throwIfAborted();
    this.#chain.notePicture(way);
    this.#live = this.#hadPicture = true;
  }

  dead(): boolean {
    return this.#chain.ways.some((way) => way.dead());
  }

  quiesce(lost: boolean): void {
    if (!lost) this.#chain.forgive();
    else if (this.#held) this.#chain.noteLoss(this.#held.way);
    for (const way of this.#chain.ways) way.quiesce(lost);
    this.#held = undefined;
    this.#live = false;
  }

  dispose(): void {
    this.#unobserve?.();
    for (const way of this.#chain.ways) way.dispose?.();
    this.quiesce(false);
    this.stage.clear();
    this.#box?.remove();
  }

  remake(name: string): void {
    if (!this.#chain.ways.some(({ entries }) => entries.some(([known]) => known === name))) {
      throw new TypeError(`SceneRevive: there is no resource named "${name}"`);
    }
    this.#held?.workshop.expire(name);
    this.#host.invalidate();
  }

  saveCamera(): unknown {
    // A copy, so that what was saved does not move with the app's camera.
    const json = JSON.stringify(this.#options.camera?.save());
    return json && JSON.parse(json);
  }

  loadCamera(saved: unknown): void {
    this.#options.camera?.load(saved);
  }

  select(id: string | null): unknown {
    return this.#options.select?.(id);
  }

  selectable(): string[] {
    return this.#options.selectable?.() ?? [];
  }

  #frame(): void {
    if (!this.#held) return;
    const { workshop, epoch } = this.#held;
    if (!workshop.busy && workshop.stale) this.#catchUp(workshop, epoch);
    if (!workshop.busy) workshop.draw(this.#timeMs);
  }

  /** After a resize or `remake`. While an async factory keeps the table from being whole, the poster stands in. */
  #catchUp(workshop: Workshop, epoch: Epoch): void {
    const updated = workshop.update();
    const waits = workshop.busy;
    if (waits) this.stage.cover('');
    updated.then(
      () => {
        if (!waits || epoch.ended) return;
        if (this.#live) this.stage.uncover();
        this.#host.drawNow();
      },
      (error) => epoch.ended || this.#host.stumble(error),
    );
  }

  /** True if the canvas has a new size, and so is empty. */
  #fit(): boolean {
    const size = this.#box && measure(this.#box);
    if (!size) return false;
    const ratio = Math.min(
      size.pixelRatio,
      this.#options.maxPixelRatio ?? size.pixelRatio,
      this.#host.reduced ? REDUCED_PIXEL_RATIO : size.pixelRatio,
      MAX_CANVAS_SIDE / Math.max(size.width, size.height),
    );
    const [width, height] = [size.width, size.height].map((side) => Math.max(1, Math.round(side * ratio)));
    const { surface } = this.stage;
    if (surface.width === width && surface.height === height) return false;
    Object.assign(surface, { width, height });
    return true;
  }
}
