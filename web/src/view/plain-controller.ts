import type { Quality } from '../generated/wire.ts';
import type { Change } from '../recovery/change.ts';
import { Epoch } from '../recovery/epoch.ts';
import { asRecoveryError } from '../recovery/recovery-error.ts';
import type { Adapter, AdapterHost } from './adapter.ts';
import { FrameLoop } from './frame-loop.ts';
import { ViewQuality } from './quality.ts';
import type { ViewController, ViewSetup } from './view-controller.ts';
import { ViewEvents } from './view-events.ts';
import { VisualState } from './visual-state.ts';

/** What a public view needs behind it. */
export type Controller<Kind extends Adapter = Adapter> = Pick<
  ViewController<Kind>,
  | 'adapter'
  | 'events'
  | 'status'
  | 'quality'
  | 'selected'
  | 'select'
  | 'invalidate'
  | 'snapshot'
  | 'retry'
  | 'setQuality'
  | 'dispose'
>;

interface PlainSetup<Kind extends Adapter> extends Pick<ViewSetup<Kind>, 'createAdapter' | 'frameloop' | 'state'> {
  canvases: { readonly current: HTMLCanvasElement };
}

/** A view with `enabled: false`. It builds and draws, and has no poster, no reports and no recovery. */
export class PlainController<Kind extends Adapter> implements Controller<Kind> {
  readonly adapter: Kind;
  readonly events = new ViewEvents();
  readonly #quality = new ViewQuality('full', (quality) => this.events.emitQuality(quality));
  readonly #canvases: PlainSetup<Kind>['canvases'];
  readonly #visual: VisualState;
  readonly #loop: FrameLoop;
  #epoch = new Epoch(1, () => {});
  #replayed = false;
  status: Change = { state: 'LOADING', epoch: 1 };

  constructor(setup: PlainSetup<Kind>) {
    this.#canvases = setup.canvases;
    this.#loop = new FrameLoop(setup.frameloop ?? 'always', (timeMs) => this.#draw(timeMs));
    this.adapter = setup.createAdapter(this.#createHost());
    this.#visual = new VisualState(this.adapter, setup.state);
    queueMicrotask(() => this.#start());
  }

  get quality(): Quality {
    return this.#quality.current;
  }

  get selected(): string | null {
    return this.#visual.selected;
  }

  select(id: string | null): void {
    this.#visual.selected = id;
    if (!this.#replayed) return;
    this.#visual.showSelection(this.#epoch).then(
      () => this.invalidate(),
      () => {},
    );
    this.invalidate();
  }

  invalidate(): void {
    if (this.#epoch.ended) return;
    this.#loop.invalidate();
    this.adapter.invalidate?.();
  }

  async snapshot(): Promise<Blob> {
    await this.events.ready;
    if (this.adapter.draw) {
      this.#loop.drawNow();
    } else {
      // The app's own loop draws earlier in the same animation frame.
      this.invalidate();
      if (!document.hidden) await new Promise(requestAnimationFrame);
    }
    const blob = await new Promise<Blob | null>((resolve) => this.#canvases.current.toBlob(resolve));
    if (!blob) throw new Error('SceneRevive: the view has no picture');
    return blob;
  }

  retry(): void {
    if (this.status.state === 'FAILED') this.#restart();
  }

  setQuality(quality: Quality): void {
    if (quality === this.#quality.requested || this.status.state === 'RELEASED') return;
    this.#quality.requested = quality;
    this.#restart();
  }

  dispose(): void {
    if (this.status.state === 'RELEASED') return;
    this.#stop();
    this.adapter.dispose(false);
    this.#move({ state: 'RELEASED' });
  }

  async #start(): Promise<void> {
    const { adapter } = this;
    const epoch = this.#epoch;
    const steps = [
      () => this.#move({ state: 'LOADING' }),
      () => adapter.open(epoch),
      () => adapter.upload(epoch),
      () => this.#visual.replay(epoch),
      () => {
        this.#replayed = true;
        adapter.draw?.(this.#loop.timeMs);
        return adapter.verifyFrame(epoch);
      },
      () => {
        if (adapter.draw) this.#loop.start();
        this.#move({ state: 'READY' });
      },
    ];
    try {
      for (const step of steps) if (!epoch.ended) await step();
    } catch (error) {
      if (!epoch.ended) this.#fail(error);
    }
  }

  #restart(): void {
    this.#stop();
    this.adapter.quiesce(false);
    this.#discardScene();
    this.#epoch = new Epoch(this.#epoch.id + 1, () => {});
    void this.#start();
  }

  #stop(): void {
    this.#epoch.end();
    this.#loop.stop();
    this.#replayed = false;
  }

  #discardScene(): void {
    this.#visual.sceneDiscarded();
    this.adapter.discard?.();
  }

  #draw(timeMs: number): void {
    try {
      this.adapter.draw?.(timeMs);
    } catch (error) {
      // As in a loop of the page's own.
      reportError(error);
    }
  }

  #fail(thrown: unknown): void {
    const { cause, message } = asRecoveryError(thrown, 'draw-error');
    console.error(`SceneRevive: the view failed (${cause}): ${message}`);
    this.#stop();
    this.#move({ state: 'FAILED', cause, detail: message });
  }

  #move(change: Omit<Change, 'epoch'>): void {
    if (this.status.state === 'RELEASED') return;
    this.status = { ...change, epoch: this.#epoch.id };
    this.#quality.followState(this.status, true);
    this.events.emitChange(this.status, true);
    this.#quality.notifyIfChanged();
  }

  #createHost(): AdapterHost {
    const quality = this.#quality;
    const ignore = (): void => {};
    return {
      get quality(): Quality {
        return quality.current;
      },
      get reduced(): boolean {
        return quality.requested === 'reduced';
      },
      contextLost: (cause) => {
        this.#stop();
        this.#move({ state: 'FAILED', cause });
      },
      reportError: (error) => this.#fail(error),
      recordStep: ignore,
      recordInexact: ignore,
      reportUncovered: ignore,
      setFallback: (fallback) => {
        quality.fallback = fallback;
      },
      onReady: (listener) => this.events.on('state', (state) => state === 'READY' && listener()),
      showPoster: ignore,
      frameDrawn: ignore,
      invalidate: () => this.invalidate(),
      drawNow: () => this.#loop.drawNow(),
      discardScene: () => this.#discardScene(),
      retry: () => this.retry(),
      dispose: () => this.dispose(),
    };
  }
}
