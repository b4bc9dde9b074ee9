// The one state machine. It knows no DOM and no graphics API: a driver does the work, and time is handed in.

import { type Cause, STATES, type State } from '../generated/wire.ts';
import type { Change, Outcome } from './change.ts';
import { CrashCounter } from './crash-counter.ts';
import { Epoch, type Wait } from './epoch.ts';
import { LossCounter, REDUCE_QUALITY_AFTER, repeatedLossError } from './loss-counter.ts';
import { asRecoveryError, RecoveryError, type RestartOptions } from './recovery-error.ts';

/** Chromium blocks WebGL for two minutes after a second GPU crash. */
export const BLOCKED_LIMIT_MS = 150_000;
const FIRST_PAUSE_MS = 50;
const STEADY_PAUSE_MS = 1000;
/** How long a context that is known to be dead may go without its lost event. */
const LOST_EVENT_GRACE_MS = 1000;
/** Restarts for errors with no READY between them: enough to step down through every quality once. */
const MAX_RESTARTS = 5;

/** The steps of an epoch, in order. Each may throw a `RecoveryError`. */
export interface Driver {
  /** Takes a context. The cause `no-context` means: ask again later. */
  open(epoch: Epoch): void | Promise<void>;
  upload(epoch: Epoch): void | Promise<void>;
  /** Whether there is a visual state to put back. */
  hasReplay(): boolean;
  replay(epoch: Epoch): void | Promise<void>;
  /** Ends once the whole picture is on this epoch's context, with what READY should say. */
  present(epoch: Epoch): Promise<Outcome>;
  /** True if a context is held and it has died, even before its lost event. */
  contextIsDead(): boolean;
  /** Stops drawing, saves the visual state and lets go of the context. `lost` says that the context went first. */
  quiesce(lost: boolean): void;
  prepareRestart(options: RestartOptions): void;
  /** True if a restart at `reduced` quality would make the view lighter. */
  canReduceQuality(): boolean;
}

export type BlockingCause = Extract<Cause, 'hidden' | 'context-budget'>;

export interface Environment {
  now(): number;
  /** Whether a loss at this moment may be the scene's own doing. */
  lossSuggestsOverload(): boolean;
  /** Counts visible time only. */
  delay(ms: number): Wait;
  /** Ends when the page has had the chance to paint the poster. */
  painted: Wait;
  /** Asks for leave to take a context, and gives the cause if it is refused. `wake()` says when to ask again. */
  requestContext(): BlockingCause | undefined;
  onChange(change: Change): void;
}

export class Recovery {
  readonly #driver: Driver;
  readonly #environment: Environment;
  #epoch: Epoch;
  #status: Change;
  readonly #crashes = new CrashCounter();
  #losses = new LossCounter();
  /** Since the app last asked for a restart. A hidden page loses contexts for reasons other than its weight. */
  #lossesInSight = 0;
  #restarts = 0;
  #lostAt: number | undefined;
  #wake: (() => void) | undefined;

  constructor(driver: Driver, environment: Environment, firstEpoch: number) {
    this.#driver = driver;
    this.#environment = environment;
    this.#epoch = this.#newEpoch(firstEpoch);
    this.#status = { state: 'LOADING', epoch: firstEpoch };
  }

  get epoch(): Epoch {
    return this.#epoch;
  }

  get status(): Change {
    return this.#status;
  }

  get #stopped(): boolean {
    return this.#status.state === 'FAILED' || this.#status.state === 'RELEASED';
  }

  /** The first load: a recovery that passes over the states it has no work for. */
  start(cause?: Cause): void {
    const epoch = this.#epoch;
    if (this.#move(epoch, 'LOADING', { cause })) void this.#enter(epoch, [], true);
  }

  contextLost(cause: Cause, injected = false): void {
    if (this.#stopped) return;
    const now = this.#environment.now();
    this.#lostAt ??= now;
    if (!injected) this.#countLoss(now);
    const epoch = this.#replaceEpoch(1);
    if (!this.#move(epoch, 'LOST', { cause })) return;
    this.#driver.quiesce(true);
    if (!this.#move(epoch, 'QUIESCED')) return;
    if (this.#losses.shouldGiveUp || (!injected && this.#crashes.shouldGiveUp)) {
      this.#fail(repeatedLossError());
      return;
    }
    if (this.#lossesInSight >= REDUCE_QUALITY_AFTER && this.#driver.canReduceQuality()) {
      this.#driver.prepareRestart({ quality: 'reduced' });
    }
    const { backoffMs } = this.#losses;
    void this.#enter(epoch, [backoffMs > 0 ? this.#environment.delay(backoffMs) : this.#environment.painted]);
  }

  /** Gives the context up to another view, or to free its memory. That does not count as a loss. */
  yieldContext(cause: BlockingCause = 'context-budget'): void {
    if (this.#stopped) return;
    const epoch = this.#replaceEpoch(1);
    this.#driver.quiesce(false);
    if (!this.#move(epoch, 'QUIESCED', { cause })) return;
    // A hidden page paints nothing, and its timers may not run before the app is suspended.
    void this.#enter(epoch, cause === 'hidden' ? [] : [this.#environment.painted]);
  }

  retry(): void {
    if (this.#status.state !== 'FAILED' && this.#status.state !== 'BLOCKED') return;
    this.#losses = new LossCounter();
    this.restart('retry');
  }

  /** Starts the next epoch because the app asks for it. */
  restart(cause: Cause, options?: RestartOptions): void {
    this.#restarts = this.#lossesInSight = 0;
    this.#startOver(1, { cause }, options);
  }

  /** Takes an error from the current epoch's work. */
  reportError(thrown: unknown): void {
    if (this.#stopped) return;
    const error = asRecoveryError(thrown, 'draw-error');
    if (this.#driver.contextIsDead()) {
      // Engines throw in odd ways on a dead context. What counts is the loss, whose event is on its way.
      this.#epoch.wait(this.#environment.delay(LOST_EVENT_GRACE_MS)).then(
        () => this.contextLost('context-lost'),
        () => {},
      );
    } else if (error.restart && ++this.#restarts <= MAX_RESTARTS) {
      const stepsBack = STATES.indexOf(this.#status.state) > STATES.indexOf('RESTORING');
      this.#startOver(stepsBack ? 1 : 0, { cause: error.cause, detail: error.message }, error.restart);
    } else {
      this.#fail(error);
    }
  }

  wake(): void {
    this.#wake?.();
  }

  release(): void {
    if (this.#status.state !== 'RELEASED') this.#move(this.#replaceEpoch(0), 'RELEASED');
  }

  #countLoss(now: number): void {
    this.#losses.lost(now);
    this.#crashes.lost(now);
    if (this.#environment.lossSuggestsOverload()) this.#lossesInSight++;
  }

  async #enter(epoch: Epoch, waits: Wait[], firstLoad = false): Promise<void> {
    const reach = (state: State, shown: boolean): void => {
      if (shown) this.#move(epoch, state);
      epoch.signal.throwIfAborted();
    };
    try {
      for (const wait of waits) await epoch.wait(wait);
      await this.#obtainContext(epoch);
      reach('RESTORING', !firstLoad || this.#status.state !== 'LOADING');
      await this.#driver.upload(epoch);
      reach('REPLAYING', !firstLoad || this.#driver.hasReplay());
      await this.#driver.replay(epoch);
      epoch.signal.throwIfAborted();
      const outcome = await this.#driver.present(epoch);
      epoch.signal.throwIfAborted();
      this.#commit(epoch, outcome);
    } catch (error) {
      if (!epoch.ended) this.reportError(error);
    }
  }

  async #obtainContext(epoch: Epoch): Promise<void> {
    let waitedMs = 0;
    let pauseMs = FIRST_PAUSE_MS;
    for (;;) {
      epoch.signal.throwIfAborted();
      const refusal = this.#environment.requestContext();
      epoch.signal.throwIfAborted();
      if (refusal) {
        await epoch.wait((done) => {
          this.#wake = done;
          this.#block(epoch, refusal);
          return () => {};
        });
        continue;
      }
      try {
        return await this.#driver.open(epoch);
      } catch (error) {
        const refused = error instanceof RecoveryError && error.cause === 'no-context';
        if (!refused || waitedMs >= BLOCKED_LIMIT_MS) throw error;
        this.#crashes.refused(error);
        this.#block(epoch, error.cause, error.message);
      }
      await epoch.wait(this.#environment.delay(pauseMs));
      waitedMs += pauseMs;
      pauseMs = Math.min(pauseMs * 2, STEADY_PAUSE_MS);
    }
  }

  #block(epoch: Epoch, cause: Cause, detail?: string): void {
    if (this.#status.state === 'BLOCKED' && this.#status.cause === cause) return;
    this.#move(epoch, 'BLOCKED', { cause, detail });
  }

  #commit(epoch: Epoch, outcome: Outcome): void {
    const now = this.#environment.now();
    const restoreMs = this.#lostAt === undefined ? undefined : Math.round((now - this.#lostAt) * 10) / 10;
    this.#lostAt = undefined;
    this.#restarts = 0;
    this.#losses.ready(now);
    this.#move(epoch, 'READY', { ...outcome, restoreMs });
  }

  #startOver(epochs: 0 | 1, why: Partial<Change>, options?: RestartOptions): void {
    if (this.#status.state === 'RELEASED') return;
    const state = epochs === 0 ? this.#status.state : 'LOADING';
    const epoch = this.#replaceEpoch(epochs);
    this.#driver.quiesce(false);
    if (options) this.#driver.prepareRestart(options);
    if (this.#move(epoch, state, why)) void this.#enter(epoch, [this.#environment.painted]);
  }

  #fail(error: RecoveryError): void {
    const epoch = this.#replaceEpoch(0);
    this.#lostAt = undefined;
    this.#driver.quiesce(false);
    this.#move(epoch, 'FAILED', { cause: error.cause, detail: error.message });
  }

  /** Fences off all pending work, and goes on under the same number or the next. */
  #replaceEpoch(step: 0 | 1): Epoch {
    const ended = this.#epoch;
    const epoch = this.#newEpoch(ended.id + step);
    this.#epoch = epoch;
    ended.end();
    return epoch;
  }

  #newEpoch(id: number): Epoch {
    return new Epoch(id, () => {
      const { state, epoch } = this.#status;
      if (state !== 'RELEASED') this.#environment.onChange({ state, epoch, callbackEpoch: id });
    });
  }

  /** False if the epoch is over, which a listener may have seen to just now. */
  #move(epoch: Epoch, state: State, why: Partial<Change> = {}): boolean {
    if (epoch.ended) return false;
    const sameEpoch = epoch.id === this.#status.epoch;
    if (this.#status.state === 'RELEASED') return false;
    if (sameEpoch && STATES.indexOf(state) < STATES.indexOf(this.#status.state)) return true;
    this.#status = { ...why, state, epoch: epoch.id };
    this.#environment.onChange(this.#status);
    return !epoch.ended;
  }
}
