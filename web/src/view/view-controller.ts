// Makes the parts of one view and connects them: the state machine, an adapter, the page and the authority.
import type { CanvasStack } from '../dom/canvas-stack.ts';
import { pageVisibility } from '../dom/visibility.ts';
import type { Area, Cause, Quality } from '../generated/wire.ts';
import { firstRenderer } from '../gpu/software-check.ts';
import type { Change } from '../recovery/change.ts';
import { Recovery } from '../recovery/recovery.ts';
import type { Adapter, AdapterHost } from './adapter.ts';
import { BridgeClient } from './bridge-client.ts';
import { ContextLease } from './context-lease.ts';
import { inspectedView } from './inspected-view.ts';
import { type InspectedView, inspector } from './inspection.ts';
import { type PageView, page, type TaskRecord } from './page.ts';
import { Presenter } from './presenter.ts';
import { ViewQuality } from './quality.ts';
import { Trimmer } from './trimmer.ts';
import type { Frameloop, ViewOptions } from './types.ts';
import { areaOf } from './view-area.ts';
import { ViewDriver } from './view-driver.ts';
import { ViewEvents } from './view-events.ts';
import { VisualState } from './visual-state.ts';

export interface ViewSetup<Kind extends Adapter> extends ViewOptions {
  canvases: CanvasStack;
  /** The element whose place on the screen is the view's. */
  element: HTMLElement;
  frameloop?: Frameloop;
  createAdapter(host: AdapterHost): Kind;
}

export class ViewController<Kind extends Adapter = Adapter> implements PageView {
  readonly adapter: Kind;
  readonly events = new ViewEvents();
  readonly #bridge: BridgeClient;
  readonly #canvases: CanvasStack;
  readonly #task: TaskRecord;
  readonly #quality: ViewQuality;
  readonly #visual: VisualState;
  readonly #presenter: Presenter;
  readonly #driver: ViewDriver;
  readonly #recovery: Recovery;
  readonly #lease: ContextLease;
  readonly #trimmer: Trimmer;
  readonly #inspected: InspectedView | undefined;
  readonly #unlistenVisibility: () => void;
  #published: Change | undefined;
  #uncovered: string | undefined;
  #disposed = false;

  constructor(setup: ViewSetup<Kind>) {
    const { documentId, views, tasks } = page();
    this.#bridge = new BridgeClient(documentId, setup.taskId, setup.sceneKey);
    this.#canvases = setup.canvases;
    const welcome = this.#bridge.hello();
    const { taskId } = this.#bridge;
    const earlier = taskId === null ? undefined : tasks.get(taskId);
    this.#task = earlier ?? { epoch: 0, lateDrops: 0 };
    if (taskId !== null) tasks.set(taskId, this.#task);

    const quality = typeof welcome?.quality === 'string' ? welcome.quality : 'full';
    this.#quality = new ViewQuality(quality, (current) => this.events.emitQuality(current));
    this.adapter = setup.createAdapter(this.#createHost());
    this.#visual = new VisualState(this.adapter, setup.state);
    this.#presenter = this.#createPresenter(setup);
    this.#driver = this.#createDriver(setup);
    this.#recovery = this.#createRecovery(Math.max(welcome?.contextEpoch ?? 0, this.#task.epoch + 1));
    this.#lease = this.#createLease(setup.element);
    this.#trimmer = new Trimmer(this.adapter, this.#recovery);
    this.#unlistenVisibility = pageVisibility().listen(() => {
      this.#trimmer.followVisibility();
      this.#presenter.followVisibility();
      this.#recovery.wake();
    });
    if (welcome?.checkpoint) {
      this.#visual.resume(welcome.checkpoint);
      this.#presenter.resume(welcome.checkpoint);
    }

    if (this.#bridge.connected) addEventListener('scrollend', this.#reportArea, true);
    views.add(this);
    this.#inspected = inspector() && this.#createInspectedView(setup.canvases);
    if (this.#inspected) inspector()?.register(this.#inspected);
    // Later, so that the app holds the view before `build` or a listener runs.
    queueMicrotask(() => this.#recovery.start(earlier && 'remount'));
  }

  get status(): Change {
    return this.#recovery.status;
  }

  get quality(): Quality {
    return this.#quality.current;
  }

  get selected(): string | null {
    return this.#visual.selected;
  }

  select(id: string | null): void {
    if (id !== null && typeof id !== 'string') throw new TypeError('SceneRevive: select takes an id or null');
    if (this.#disposed) return;
    this.#visual.selected = id;
    if (!this.#driver.replayed) return;
    this.#visual.showSelection(this.#recovery.epoch).then(
      () => this.invalidate(),
      () => {},
    );
    this.invalidate();
    if (this.status.state === 'READY') this.#publishAgain();
  }

  invalidate(): void {
    if (!this.#disposed) this.#presenter.invalidate();
  }

  async snapshot(): Promise<Blob> {
    if (!this.#presenter.wasEverLive && !this.#presenter.hasPoster) await this.events.ready;
    return this.#presenter.snapshot();
  }

  /** The app's own loop has drawn a frame. */
  frameDrawn(): void {
    this.#presenter.frameDrawn();
  }

  retry(): void {
    if (this.#quality.fallback && this.status.state === 'READY') this.#recovery.restart('retry', {});
    else this.#recovery.retry();
  }

  trim(): void {
    this.#trimmer.request();
  }

  setQuality(quality: Quality): void {
    if (quality !== this.#quality.requested) this.#recovery.restart('retry', { quality });
  }

  dispose(pageLeaving = false): void {
    if (this.#disposed) return;
    this.#disposed = true;
    this.#recovery.epoch.end();
    this.#presenter.dispose();
    this.#unlistenVisibility();
    removeEventListener('scrollend', this.#reportArea, true);
    this.#lease.dispose();
    page().views.delete(this);
    try {
      this.adapter.dispose(pageLeaving);
    } finally {
      this.#recovery.release();
    }
  }

  /** Every change passes through here: to the screen, then to the authority, then to the app's listeners. */
  #publish(change: Change): void {
    const { state, epoch } = change;
    const moved = state !== this.#published?.state || epoch !== this.#published.epoch;
    const becameReady = moved && state === 'READY';
    this.#published = change;
    this.#task.epoch = epoch;
    if (change.callbackEpoch !== undefined) this.#task.lateDrops++;
    this.#quality.followState(change, moved);
    if (moved && state !== 'RELEASED') {
      this.#lease.onState(state);
      if (state === 'FAILED') console.error(`SceneRevive: the view failed (${change.cause}): ${change.detail}`);
      this.#presenter.showState(state);
      if (state === 'FAILED') this.adapter.failed?.(change.cause);
    }
    if (becameReady) this.#driver.clearOutcome();
    if (state === 'QUIESCED' && change.cause === 'hidden') this.#driver.trimmed = true;
    this.#report(change, moved);
    // Only now may a checkpoint follow: the authority takes none before READY.
    if (becameReady) this.#presenter.start();
    this.events.emitChange(change, moved);
    this.#quality.notifyIfChanged();
    if (moved) this.#trimmer.followState();
  }

  /** Publishes news, such as a selection, that leaves the state and the epoch as they are. */
  #publishAgain(why?: Pick<Change, 'cause' | 'detail'>): void {
    this.#publish({ state: this.status.state, epoch: this.status.epoch, ...why });
  }

  #report(change: Change, moved: boolean): void {
    const entered = moved ? change.state : undefined;
    const ready = entered === 'READY';
    const inspected = this.#inspected;
    this.#bridge.report(change, {
      area: this.#area(),
      renderer: firstRenderer(this.#canvases),
      selected: this.selected,
      uncovered: this.#uncovered,
      lateDrops: this.#task.lateDrops,
      quality: this.quality,
      resources: ready && this.#bridge.connected ? this.adapter.resources?.() : undefined,
      leakDelta: ready || entered === 'RELEASED' ? inspected && inspector()?.leakDelta?.(inspected) : undefined,
      injected: ready || entered === 'LOST' ? this.#faultWasInjected() : undefined,
    });
  }

  /** Measuring costs a layout, and only an app has a cover to place. */
  #area(): Area | undefined {
    return this.#bridge.connected ? areaOf(this.#canvases.original) : undefined;
  }

  readonly #reportArea = (): void => {
    if (this.#published) this.#report({ state: this.#published.state, epoch: this.#published.epoch }, false);
  };

  #faultWasInjected(): boolean | undefined {
    return this.#inspected && inspector()?.injected?.(this.#inspected);
  }

  #setFallback(quality: Quality | undefined, cause?: Cause, detail?: string): void {
    if (quality === this.#quality.fallback) return;
    this.#quality.fallback = quality;
    if (quality && quality !== 'poster') this.#driver.recordFallback(detail);
    this.#publishAgain(quality && { cause, detail });
  }

  #reportUncovered(detail: string): void {
    console.warn(`SceneRevive: ${detail}`);
    this.#uncovered = detail;
    if (this.#published) this.#publishAgain();
  }

  #createHost(): AdapterHost {
    const quality = this.#quality;
    return {
      get quality(): Quality {
        return quality.current;
      },
      get reduced(): boolean {
        return quality.requested === 'reduced';
      },
      contextLost: (cause) => this.#recovery.contextLost(cause, this.#faultWasInjected()),
      reportError: (error) => this.#recovery.reportError(error),
      recordStep: (step) => this.#driver.recordStep(step),
      recordInexact: (detail) => {
        this.#driver.inexact = detail;
      },
      reportUncovered: (detail) => this.#reportUncovered(detail),
      setFallback: (...args) => this.#setFallback(...args),
      onReady: (listener) => this.events.on('state', (state) => state === 'READY' && listener()),
      showPoster: () => this.#presenter.showState('LOST'),
      frameDrawn: () => this.frameDrawn(),
      invalidate: () => this.invalidate(),
      drawNow: () => this.#presenter.loop.drawNow(),
      discardScene: () => this.#driver.discardScene(),
      retry: () => this.retry(),
      dispose: () => this.dispose(),
    };
  }

  #createPresenter({ canvases, frameloop, message, resetPhysics }: ViewSetup<Kind>): Presenter {
    return new Presenter({
      adapter: this.adapter,
      canvases,
      frameloop: frameloop ?? 'always',
      message,
      fadePoster: resetPhysics !== undefined,
      fingerprint: () => this.#visual.fingerprint(),
      storesPosters: () => this.#bridge.connected,
      sendCheckpoint: (timeMs, poster) =>
        this.#bridge.checkpoint({ ...this.#visual.checkpoint(), timeMs, poster, area: this.#area() }),
      onError: (error) => this.#recovery.reportError(error),
    });
  }

  #createDriver(options: ViewOptions): ViewDriver {
    return new ViewDriver({
      adapter: this.adapter,
      visual: this.#visual,
      presenter: this.#presenter,
      resetPhysics: () => options.resetPhysics?.(),
      // Where the app draws in a loop of its own, nothing here can make the scene lighter.
      canReduceQuality: () => this.adapter.draw !== undefined && this.#quality.requested === 'full',
      onRestart: (quality) => {
        this.#quality.requested = quality ?? this.#quality.requested;
        this.#quality.notifyIfChanged();
      },
    });
  }

  #createRecovery(firstEpoch: number): Recovery {
    const visibility = pageVisibility();
    return new Recovery(
      this.#driver,
      {
        now: () => performance.now(),
        lossSuggestsOverload: () =>
          visibility.visible && !(this.#inspected && inspector()?.expectsLoss?.(this.#inspected)),
        delay: (ms) => visibility.delay(ms),
        painted: visibility.painted,
        requestContext: () => this.#lease.request(),
        onChange: (change) => this.#publish(change),
      },
      firstEpoch,
    );
  }

  #createLease(element: HTMLElement): ContextLease {
    return new ContextLease(element, this.adapter, {
      settled: () => this.status.state === 'READY' && this.#presenter.settled,
      posterAttempted: () => this.#presenter.posterAttempted,
      yieldContext: () => this.#recovery.yieldContext(),
      wake: () => this.#recovery.wake(),
    });
  }

  #createInspectedView(canvases: CanvasStack): InspectedView {
    return inspectedView(this.adapter, canvases, this.#presenter, {
      taskId: () => this.#bridge.taskId,
      status: () => this.status,
      quality: () => this.quality,
      selected: () => this.selected,
      lateDrops: () => this.#task.lateDrops,
      select: (id) => this.select(id),
      invalidate: () => this.invalidate(),
      retry: () => this.retry(),
      restart: () => this.#recovery.restart('retry', {}),
      observe: (listener) => this.events.on('report', listener),
    });
  }
}
