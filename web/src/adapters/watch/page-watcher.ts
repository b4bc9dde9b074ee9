import { replacementOf } from '../../dom/canvas-forwarding.ts';
import { CanvasStack } from '../../dom/canvas-stack.ts';
import { type AnyCanvas, type GuardedContext, guardRegistry } from '../../gpu/guard-registry.ts';
import type { OffscreenContext, OffscreenListener } from '../../gpu/offscreen-context.ts';
import type { Adapter, AdapterHost } from '../../view/adapter.ts';
import { PublicView } from '../../view/public-view.ts';
import { ViewController } from '../../view/view-controller.ts';
import { managerOf } from '../external-context-adapter.ts';
import { afterCall } from './after-call.ts';
import { type CopyContext, CopyTargets, onCopy } from './copy-targets.ts';
import { type Outage, type PictureEvents, ReportingAdapter } from './reporting-adapter.ts';
import { WatchAdapter } from './watch-adapter.ts';
import { watchWebGPU } from './webgpu-canvases.ts';
import { WorkerCanvases } from './worker-canvases.ts';

/** By then a frame of an OffscreenCanvas has reached the element that shows it. */
const COMMIT_MS = 50;

/**
 * Gives a view to each canvas that draws where it can be seen. Contexts that only probe for features never
 * get one, and so take none of the app's task ids.
 */
export class PageWatcher implements PictureEvents {
  readonly #views = new Map<AnyCanvas, ViewController>();
  /** The elements that have handed their control to an OffscreenCanvas. */
  readonly #placeholders = new WeakMap<object, HTMLCanvasElement>();
  readonly #copyTargets = new WeakMap<AnyCanvas, CopyTargets>();
  readonly #workerCanvases: WorkerCanvases;
  /** A single-page app adds and removes canvases with no event but this. */
  readonly #places = new IntersectionObserver((entries) => {
    for (const { target } of entries) this.#followPlace(target as HTMLCanvasElement);
  });
  #stopped = false;
  /** The page has imported the guard, and will attach to its WebGL canvas elements itself. */
  #pageAttaches = false;

  constructor() {
    const placeholderOf = (canvas: object): HTMLCanvasElement | undefined => this.#placeholders.get(canvas);
    afterCall(HTMLCanvasElement.prototype, 'transferControlToOffscreen', (element, _, offscreen) => {
      this.#placeholders.set(offscreen, element);
    });
    this.#workerCanvases = new WorkerCanvases(this, placeholderOf);
    watchWebGPU(this, (canvas) => this.#elementOf(canvas));
    onCopy((source, target) => this.#copied(source, target));
  }

  onGuarded(guarded: GuardedContext, offscreen: OffscreenContext): void {
    const { canvas } = guarded.native;
    if (canvas instanceof OffscreenCanvas) {
      offscreen.listener = this.#followOffscreenCanvas(canvas, offscreen);
      return;
    }
    const isShown = (): boolean => !this.#stopped && !this.#pageAttaches && this.#isShown(canvas);
    const begin = (drew: boolean): void => {
      if (!isShown()) return;
      this.#start(canvas, managerOf(guarded).canvases, (host) => new WatchAdapter(host, guarded, drew, isShown));
    };
    offscreen.listener = { isShown, drawn: () => begin(true), lost: () => begin(false) };
    this.#places.observe(canvas);
  }

  drawn(canvas: AnyCanvas, whole: boolean): void {
    (this.#reporter(canvas) ?? (whole ? this.#startReporting(canvas) : undefined))?.drawn(whole);
  }

  lost(canvas: AnyCanvas, outage: Outage): void {
    if (!this.#isShown(canvas)) this.ended(canvas);
    else (this.#reporter(canvas) ?? this.#startReporting(canvas, outage))?.lost(outage);
  }

  ended(canvas: AnyCanvas): void {
    this.#views.get(canvas)?.dispose();
  }

  /** The page starts views of its own, or is leaving. With `onlyAttachable` it has just imported the guard. */
  stop(_canvas?: HTMLCanvasElement, onlyAttachable = false): void {
    this.#pageAttaches = true;
    this.#stopped ||= !onlyAttachable;
    if (this.#stopped) this.#workerCanvases.stop();
    for (const [canvas, view] of [...this.#views]) if (this.#stopped || !this.#reporter(canvas)) view.dispose();
  }

  #elementOf(canvas: object): HTMLCanvasElement | undefined {
    return canvas instanceof HTMLCanvasElement ? canvas : this.#placeholders.get(canvas);
  }

  #isShown(canvas: AnyCanvas): boolean {
    return this.#elementOf(canvas)?.isConnected || this.#copyTargets.get(canvas)?.shown === true;
  }

  #copied(source: object | undefined, target: CopyContext): void {
    // A bitmap that no canvas here has made comes from a worker, as a rule.
    if (!source) this.#workerCanvases.follow(target.canvas as HTMLCanvasElement);
    if (!source || this.#stopped) return;
    const original = guardRegistry().contexts.has(source as AnyCanvas)
      ? (source as AnyCanvas)
      : [...this.#views.keys()].find((it) => replacementOf(it) === source);
    if (!original || (this.#pageAttaches && original instanceof HTMLCanvasElement)) return;
    if (!this.#copyTargets.has(original)) {
      if (this.#isShown(original)) return;
      this.#copyTargets.set(original, new CopyTargets());
    }
    this.#copyTargets.get(original)?.copiedTo(target, original);
  }

  #followPlace(canvas: HTMLCanvasElement): void {
    const guarded = guardRegistry().contexts.get(canvas);
    if (canvas.isConnected) guarded?.offscreen?.show();
    // A view in an outage or on a replacement would leave its engine with no context.
    if (guarded?.ledger.real !== guarded?.native) return;
    for (const key of this.#views.keys()) if (this.#elementOf(key) === canvas && !this.#isShown(key)) this.ended(key);
  }

  #followOffscreenCanvas(canvas: OffscreenCanvas, offscreen: OffscreenContext): OffscreenListener {
    const isShown = (): boolean => !this.#stopped && this.#isShown(canvas);
    let due = false;
    const drawn = (): void => {
      due = false;
      if (!offscreen.returning) this.drawn(canvas, !offscreen.failure);
    };
    const lost = (): void => {
      if (isShown()) offscreen.wake();
      const detail = offscreen.failure ?? 'an OffscreenCanvas did not get its picture back';
      this.lost(canvas, { cause: 'context-lost', detail, restoring: () => offscreen.returning });
    };
    return {
      isShown,
      lost,
      failed: lost,
      drawn: () => {
        if (!due) setTimeout(drawn, COMMIT_MS);
        due = true;
      },
      // The canvases that it was copied to get their own last frames back.
      restored: () => this.#copyTargets.has(canvas) && drawn(),
    };
  }

  #reporter(canvas: AnyCanvas): ReportingAdapter | undefined {
    const adapter = this.#views.get(canvas)?.adapter;
    return adapter instanceof ReportingAdapter ? adapter : undefined;
  }

  #startReporting(canvas: AnyCanvas, outage?: Outage): ReportingAdapter | undefined {
    if (this.#stopped || !this.#isShown(canvas)) return undefined;
    // A canvas that is only copied from has no element, and its copies show their own posters.
    const element = this.#elementOf(canvas) ?? Object.assign(document.createElement('canvas'), { width: 0 });
    const canvases = new CanvasStack(element);
    this.#places.observe(element);
    this.#start(canvas, canvases, (host) => new ReportingAdapter(host, canvases, outage));
    return this.#reporter(canvas);
  }

  #start(canvas: AnyCanvas, canvases: CanvasStack, createAdapter: (host: AdapterHost) => Adapter): void {
    // The task ids of canvases that have gone are needed again.
    for (const [other, view] of this.#views) if (!this.#isShown(other)) view.dispose();
    const view = new ViewController({ canvases, element: canvases.original, createAdapter });
    this.#views.set(canvas, view);
    view.events.on('state', (state) => {
      if (state === 'RELEASED') this.#views.delete(canvas);
      this.#copyTargets.get(canvas)?.onState(state);
    });
    const detail = { view: new PublicView(view), canvas: this.#elementOf(canvas) ?? canvas };
    window.dispatchEvent(new CustomEvent('scenerevive:view', { detail }));
  }
}
