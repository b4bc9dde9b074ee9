// One view: the state machine wired to an adapter, the page and the authority.

import type { Stage } from '../dom/canvas-stack.ts';
import { loadImage } from '../dom/poster.ts';
import type { Welcome } from '../generated/wire.ts';
import { type Driver, Recovery } from '../recovery/recovery.ts';
import type { Adapter, Host } from './adapter.ts';
import { BridgeClient } from './bridge-client.ts';
import { Seat } from './context-lease.ts';
import { describeView } from './inspected-view.ts';
import { type InspectedView, inspector } from './inspection.ts';
import { page, type TaskRecord } from './page.ts';
import { Presenter } from './presenter.ts';
import type { Cause, Change, Frameloop, Quality, State, Step, View, ViewOptions } from './types.ts';
import { Announcer, type Events } from './view-events.ts';
import { VisualState } from './visual-state.ts';

export interface Setup<Kind extends Adapter> extends ViewOptions {
  stage: Stage;
  /** The element whose place on the screen is the view's. */
  frame: HTMLElement;
  frameloop?: Frameloop;
  createAdapter(host: Host): Kind;
}

/** A view that fails for one of these has come to the end of the fallback chain. */
const NO_WAY_TO_DRAW: (Cause | undefined)[] = ['no-context', 'webgl-unavailable', 'software-renderer'];

export class CoreView<Kind extends Adapter = Adapter> implements View, Host {
  /** Vue wraps plain objects in proxies, which private fields do not survive. It leaves tagged ones alone. */
  readonly [Symbol.toStringTag] = 'SceneReviveView';
  readonly adapter: Kind;
  readonly #setup: Setup<Kind>;
  readonly #announcer = new Announcer();
  readonly #record: TaskRecord;
  readonly #bridge: BridgeClient;
  readonly #visual: VisualState;
  readonly #presenter: Presenter;
  readonly #recovery: Recovery;
  readonly #seat: Seat;
  readonly #inspected: InspectedView | undefined;
  readonly #unlisten: () => void;
  #announced: Change | undefined;
  #quality: Quality = 'full';
  #fallback: Quality | undefined;
  #toldQuality: Quality = 'full';
  #outcome: Pick<Change, 'step' | 'rebuilt' | 'detail'> = {};
  #replayed = false;
  #hadPicture = false;
  #disposed = false;

  constructor(setup: Setup<Kind>) {
    const { views, tasks, visibility } = page();
    const { stage } = setup;
    this.#setup = setup;
    const bridge = new BridgeClient(setup.taskId, setup.sceneKey);
    const welcome = bridge.hello();
    const { taskId } = bridge;
    const earlier = taskId === null ? undefined : tasks.get(taskId);
    this.#record = earlier ?? { epoch: 0, lateDrops: 0 };
    if (taskId !== null) tasks.set(taskId, this.#record);
    const adapter = setup.createAdapter(this);
    this.#bridge = bridge;
    this.adapter = adapter;
    const visual = new VisualState(adapter, setup.state);
    this.#visual = visual;
    const frameloop = setup.frameloop ?? 'always';
    const onError = (error: unknown): void => this.stumble(error);
    const presenter = new Presenter({ adapter, stage, visual, bridge, frameloop, onError });
    this.#presenter = presenter;
    const recovery = new Recovery(
      this.#driver(),
      {
        now: () => performance.now(),
        delay: (ms) => visibility.delay(ms),
        painted: visibility.painted,
        obstacle: () => this.#seat.obstacle(),
        announce: (change) => this.#announce(change),
      },
      Math.max(welcome?.contextEpoch ?? 0, this.#record.epoch + 1),
    );
    this.#recovery = recovery;
    this.#seat = new Seat(setup.frame, adapter, recovery, presenter);
    this.#unlisten = visibility.listen(() => {
      presenter.followVisibility();
      recovery.wake();
    });
    if (welcome) this.#resume(welcome);
    views.add(this);
    // Apps hand these to listeners and effects as they are.
    for (const name of ['select', 'invalidate', 'retry', 'dispose'] as const) {
      Object.assign(this, { [name]: this[name].bind(this) });
    }
    this.#inspected = inspector() && describeView(this, { ...setup, recovery, presenter, record: this.#record });
    if (this.#inspected) inspector()?.register(this.#inspected);
    // Later, so that the app holds the view before `build` or a listener runs.
    queueMicrotask(() => recovery.start(earlier && 'remount'));
  }

  get taskId(): string | null {
    return this.#bridge.taskId;
  }

  get ready(): Promise<void> {
    return this.#announcer.ready;
  }

  get state(): State {
    return this.#recovery.place.state;
  }

  get epoch(): number {
    return this.#recovery.place.epoch;
  }

  get cause(): Cause | undefined {
    return this.#recovery.place.cause;
  }

  get quality(): Quality {
    return this.#fallback ?? this.#quality;
  }

  get reduced(): boolean {
    return this.#quality === 'reduced';
  }

  get selected(): string | null {
    return this.#visual.selected;
  }

  on<Name extends keyof Events>(event: Name, listener: Events[Name]): () => void {
    return this.#announcer.on(event, listener);
  }

  select(id: string | null): void {
    if (id !== null && typeof id !== 'string') throw new TypeError('SceneRevive: select takes an id or null');
    if (this.#disposed) return;
    this.#visual.selected = id;
    if (!this.#replayed) return;
    this.#visual.showSelection(this.#recovery.epoch).then(
      () => this.invalidate(),
      () => {},
    );
    this.invalidate();
    if (this.state === 'READY') this.#announce({ state: this.state, epoch: this.epoch });
  }

  invalidate(): void {
    if (!this.#disposed) this.#presenter.invalidate();
  }

  retry(): void {
    if (this.#fallback && this.state === 'READY') this.#recovery.restart('retry', {});
    else this.#recovery.retry();
  }

  setQuality(quality: Quality): void {
    if (quality !== this.#quality) this.#recovery.restart('retry', { quality });
  }

  dispose(): void {
    this.#release(false);
  }

  close(): void {
    this.#release(true);
  }

  lost(cause: Cause): void {
    this.#recovery.lose(cause, this.#inspected && inspector()?.injected?.(this.#inspected));
  }

  stumble(error: unknown): void {
    this.#recovery.stumble(error);
  }

  mended(step: Step): void {
    if (step === 'rebuild') this.#outcome.rebuilt = true;
    if (this.#outcome.step !== 'fallback') this.#outcome.step = step;
  }

  fallBack(quality: Quality | undefined, cause?: Cause, detail?: string): void {
    if (quality === this.#fallback) return;
    this.#fallback = quality;
    if (quality && quality !== 'poster') Object.assign(this.#outcome, { step: 'fallback', detail });
    this.#announce({ state: this.state, epoch: this.epoch, ...(quality && { cause, detail }) });
  }

  drawn(): void {
    this.#presenter.drawn();
  }

  withheld(): void {
    this.#presenter.withhold();
  }

  drawNow(): void {
    this.#presenter.loop.drawNow();
  }

  discardScene(): void {
    if (!this.adapter.discard) return;
    this.#visual.sceneDiscarded();
    this.adapter.discard();
  }

  #resume({ quality, checkpoint }: Welcome): void {
    if (typeof quality === 'string') this.#quality = this.#toldQuality = quality;
    if (!checkpoint) return;
    this.#visual.resume(checkpoint);
    if (Number.isFinite(checkpoint.timeMs)) this.#presenter.loop.timeMs = checkpoint.timeMs ?? 0;
    if (typeof checkpoint.poster !== 'string' || !checkpoint.poster.startsWith('data:image/')) return;
    void loadImage(checkpoint.poster).then((image) => {
      if (image && !this.#disposed && !this.#presenter.pictured) this.#setup.stage.setPoster(image);
    });
  }

  #driver(): Driver {
    return {
      open: (epoch) => this.adapter.open(epoch),
      upload: (epoch) => this.adapter.upload(epoch),
      hasReplay: () => this.#visual.hasReplay,
      replay: async (epoch) => {
        await this.#visual.replay(epoch);
        epoch.signal.throwIfAborted();
        this.#replayed = true;
        if (this.#hadPicture) this.#setup.resetPhysics?.();
      },
      present: async (epoch) => {
        await this.#presenter.first(epoch);
        return this.#outcome;
      },
      dead: () => this.adapter.dead(),
      quiesce: (lost) => {
        this.#replayed = false;
        this.#presenter.stop();
        this.#visual.capture();
        this.adapter.quiesce(lost);
      },
      applyRemedy: ({ quality = this.#quality, keepScene }) => {
        if (!keepScene) this.discardScene();
        this.#quality = quality;
        this.#tellQuality();
      },
    };
  }

  #announce(change: Change): void {
    const { state, epoch } = change;
    const last = this.#announced;
    const moved = state !== last?.state || epoch !== last.epoch;
    this.#announced = change;
    this.#record.epoch = epoch;
    if (change.callbackEpoch !== undefined) this.#record.lateDrops++;
    if (moved && state === 'LOADING') this.#fallback = undefined;
    if (state === 'FAILED' && NO_WAY_TO_DRAW.includes(change.cause)) this.#fallback = 'poster';
    if (moved && state !== 'RELEASED') this.#show(change);
    const asked = moved ? this.#inspected : undefined;
    const audited = state === 'READY' || state === 'RELEASED';
    this.#bridge.report(change, {
      selected: this.selected,
      lateDrops: this.#record.lateDrops,
      quality: this.quality,
      resources: moved && state === 'READY' && this.#bridge.connected ? this.adapter.resources?.() : undefined,
      leakDelta: asked && audited ? inspector()?.leakDelta?.(asked) : undefined,
      injected: asked && (state === 'LOST' || state === 'READY') ? inspector()?.injected?.(asked) : undefined,
    });
    // Only now may a checkpoint follow: the authority takes none before READY.
    if (moved && state === 'READY') this.#presenter.start();
    this.#announcer.change(change, moved);
    this.#tellQuality();
  }

  #tellQuality(): void {
    if (this.quality === this.#toldQuality) return;
    this.#toldQuality = this.quality;
    this.#announcer.quality(this.quality);
  }

  #show({ state, cause, detail }: Change): void {
    const { stage, resetPhysics, message } = this.#setup;
    this.#seat.follow(state);
    if (state === 'READY') {
      stage.uncover(this.#hadPicture && resetPhysics !== undefined);
      this.#hadPicture = true;
      this.#outcome = {};
      return;
    }
    if (state === 'FAILED') console.error(`SceneRevive: the view failed (${cause}): ${detail}`);
    const stuck = state === 'FAILED' || state === 'BLOCKED';
    // An app with its own loop may be showing a good picture while its view starts.
    if (state === 'LOADING' && !this.#hadPicture && !this.adapter.draw) return;
    stage.cover(stuck || this.#hadPicture ? (message ?? 'The 3D view is not available right now.') : '');
  }

  #release(leaving: boolean): void {
    if (this.#disposed) return;
    this.#disposed = true;
    this.#replayed = false;
    this.#recovery.epoch.end();
    this.#presenter.dispose();
    this.#unlisten();
    this.#seat.dispose();
    page().views.delete(this);
    try {
      this.adapter.dispose(leaving);
    } finally {
      this.#recovery.release();
    }
  }
}
