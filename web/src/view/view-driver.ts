import type { Quality, Step } from '../generated/wire.ts';
import type { Outcome } from '../recovery/change.ts';
import type { Epoch } from '../recovery/epoch.ts';
import type { Driver } from '../recovery/recovery.ts';
import type { RestartOptions } from '../recovery/recovery-error.ts';
import type { ContextHooks } from './adapter.ts';
import type { Presenter } from './presenter.ts';
import type { VisualState } from './visual-state.ts';

interface DriverOptions {
  adapter: ContextHooks;
  visual: VisualState;
  presenter: Pick<
    Presenter,
    'drawFirstFrame' | 'expectNewFrame' | 'invalidate' | 'lastFrameIsStale' | 'stop' | 'wasEverLive'
  >;
  resetPhysics(): void;
  canReduceQuality(): boolean;
  /** A restart has begun, at this quality if it names one. */
  onRestart(quality: Quality | undefined): void;
}

/** Does the work of each step of an epoch, in the order that the state machine calls them. */
export class ViewDriver implements Driver {
  readonly #options: DriverOptions;
  #outcome: Outcome = {};
  /** The visual state has been put back in this epoch, so a new selection can be shown at once. */
  replayed = false;
  /** The context was given up in a trim, which is no outage: the picture goes on from where it stood. */
  trimmed = false;
  /** What this context's picture may not have exactly. */
  inexact: string | undefined;

  constructor(options: DriverOptions) {
    this.#options = options;
  }

  open(epoch: Epoch): void | Promise<void> {
    return this.#options.adapter.open(epoch);
  }

  upload(epoch: Epoch): void | Promise<void> {
    return this.#options.adapter.upload(epoch);
  }

  hasReplay(): boolean {
    return this.#options.visual.hasReplay;
  }

  async replay(epoch: Epoch): Promise<void> {
    const { visual, presenter, resetPhysics } = this.#options;
    // A checkpoint changes the scene, so no frame from before it will do.
    const changesScene = visual.hasReplay && !presenter.wasEverLive;
    await visual.replay(
      epoch,
      () => changesScene && presenter.expectNewFrame(),
      () => presenter.invalidate(),
    );
    epoch.signal.throwIfAborted();
    this.replayed = true;
    if (presenter.wasEverLive && !this.trimmed) resetPhysics();
  }

  async present(epoch: Epoch): Promise<Outcome> {
    const { adapter, presenter, visual } = this.#options;
    await presenter.drawFirstFrame(epoch);
    Object.assign(this.#outcome, visual.verifyFrame(presenter.lastFrameIsStale));
    if (this.inexact) this.#outcome.detail ??= this.inexact;
    // Without a step there was no restore, and the figure is an earlier view's.
    const rolledBackMs = this.#outcome.step && adapter.reportRollback?.();
    return rolledBackMs ? { ...this.#outcome, rolledBackMs: Math.ceil(rolledBackMs) } : this.#outcome;
  }

  contextIsDead(): boolean {
    return this.#options.adapter.contextIsDead();
  }

  quiesce(lost: boolean): void {
    const { adapter, visual, presenter } = this.#options;
    this.replayed = this.trimmed = false;
    this.inexact = undefined;
    presenter.stop();
    visual.capture();
    adapter.quiesce(lost);
  }

  prepareRestart({ quality, keepScene }: RestartOptions): void {
    if (!keepScene) this.discardScene();
    this.#options.onRestart(quality);
  }

  canReduceQuality(): boolean {
    return this.#options.canReduceQuality();
  }

  discardScene(): void {
    const { adapter, visual } = this.#options;
    if (!adapter.discard) return;
    visual.sceneDiscarded();
    adapter.discard();
  }

  recordStep(step: Step): void {
    if (step === 'rebuild') this.#outcome.rebuilt = true;
    if (this.#outcome.step !== 'fallback') this.#outcome.step = step;
  }

  recordFallback(detail: string | undefined): void {
    Object.assign(this.#outcome, { step: 'fallback', detail });
  }

  /** READY has said what was recorded. */
  clearOutcome(): void {
    this.#outcome = {};
  }
}
