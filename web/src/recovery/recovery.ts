// The one state machine. It knows no DOM and no graphics API: a driver does the work, and time is handed in.

import type { Cause, Change, State } from '../view/types.ts';
import { Epoch, type Wait } from './epoch.ts';
import { Strikes } from './loss-counter.ts';
import { asSetback, type Remedy, Setback } from './recovery-error.ts';

export const STATES: readonly State[] = [
  'LOADING',
  'LOST',
  'QUIESCED',
  'BLOCKED',
  'RESTORING',
  'REPLAYING',
  'READY',
  'FAILED',
  'RELEASED',
];

/** Chromium blocks WebGL for two minutes after a second GPU crash. */
export const BLOCKED_LIMIT_MS = 150_000;
const FIRST_PAUSE_MS = 50;
const STEADY_PAUSE_MS = 1000;
/** How long a context that is known to be dead may go without its lost event. */
const LOST_EVENT_GRACE_MS = 1000;
/** Enough to walk down every quality once. */
const MAX_REMEDIES = 5;

/** The steps of an epoch, in order. Each may throw a `Setback`. */
export interface Driver {
  /** Takes a context. The cause `no-context` means: ask again later. */
  open(epoch: Epoch): void | Promise<void>;
  upload(epoch: Epoch): void | Promise<void>;
  /** Whether there is a visual state to put back. */
  hasReplay(): boolean;
  replay(epoch: Epoch): void | Promise<void>;
  /** Ends once the whole picture is on this epoch's context, with what READY should say. */
  present(epoch: Epoch): Promise<Pick<Change, 'step' | 'rebuilt'>>;
  /** True if a context is held and it has died, even before its lost event. */
  dead(): boolean;
  /** Stops drawing, saves the visual state and lets go of the context. `lost` says that the context went first. */
  quiesce(lost: boolean): void;
  applyRemedy(remedy: Remedy): void;
}

export interface Surroundings {
  now(): number;
  /** Counts visible time only. */
  delay(ms: number): Wait;
  /** Ends when the page has had the chance to paint the poster. */
  painted: Wait;
  /** What keeps the view from taking a context now. `wake()` is called when that may have changed. */
  obstacle(): 'hidden' | 'context-budget' | undefined;
  announce(change: Change): void;
}

export class Recovery {
  readonly #driver: Driver;
  readonly #around: Surroundings;
  #epoch: Epoch;
  #place: Change;
  #strikes = new Strikes();
  #remedies = 0;
  #lostAt: number | undefined;
  #wake: (() => void) | undefined;

  constructor(driver: Driver, around: Surroundings, firstEpoch: number) {
    this.#driver = driver;
    this.#around = around;
    this.#epoch = this.#newEpoch(firstEpoch);
    this.#place = { state: 'LOADING', epoch: firstEpoch };
  }

  get epoch(): Epoch {
    return this.#epoch;
  }

  get place(): Change {
    return this.#place;
  }

  get #stopped(): boolean {
    return this.#place.state === 'FAILED' || this.#place.state === 'RELEASED';
  }

  /** The first load: a recovery that passes over the states it has no work for. */
  start(cause?: Cause): void {
    const epoch = this.#epoch;
    if (this.#move(epoch, 'LOADING', { cause })) void this.#enter(epoch, [], true);
  }

  lose(cause: Cause, injected = false): void {
    if (this.#stopped) return;
    const now = this.#around.now();
    this.#lostAt ??= now;
    if (!injected) this.#strikes.lost(now);
    const epoch = this.#replaceEpoch(1);
    if (!this.#move(epoch, 'LOST', { cause })) return;
    this.#driver.quiesce(true);
    if (!this.#move(epoch, 'QUIESCED')) return;
    if (this.#strikes.exhausted) {
      this.#fail(new Setback('repeated-loss', 'the context is lost again each time it is restored'));
      return;
    }
    const { backoffMs } = this.#strikes;
    void this.#enter(epoch, [backoffMs > 0 ? this.#around.delay(backoffMs) : this.#around.painted]);
  }

  /** Gives the context up to another view. It is no loss. */
  park(): void {
    if (this.#stopped) return;
    const epoch = this.#replaceEpoch(1);
    this.#driver.quiesce(false);
    if (this.#move(epoch, 'QUIESCED', { cause: 'context-budget' })) void this.#enter(epoch, [this.#around.painted]);
  }

  retry(): void {
    if (this.#place.state !== 'FAILED' && this.#place.state !== 'BLOCKED') return;
    this.#strikes = new Strikes();
    this.restart('retry');
  }

  /** Starts the next epoch because the app asks for it. */
  restart(cause: Cause, remedy?: Remedy): void {
    this.#remedies = 0;
    this.#startOver(1, { cause }, remedy);
  }

  /** Takes an error from the current epoch's work. */
  stumble(error: unknown): void {
    if (this.#stopped) return;
    const setback = asSetback(error, 'draw-error');
    if (this.#driver.dead()) {
      // Engines throw in odd ways on a dead context. The loss is the real news, and its event is on the way.
      this.#epoch.wait(this.#around.delay(LOST_EVENT_GRACE_MS)).then(
        () => this.lose('context-lost'),
        () => {},
      );
    } else if (setback.remedy && ++this.#remedies <= MAX_REMEDIES) {
      const stepsBack = STATES.indexOf(this.#place.state) > STATES.indexOf('RESTORING');
      this.#startOver(stepsBack ? 1 : 0, { cause: setback.cause, detail: setback.message }, setback.remedy);
    } else {
      this.#fail(setback);
    }
  }

  wake(): void {
    this.#wake?.();
  }

  release(): void {
    if (this.#place.state !== 'RELEASED') this.#move(this.#replaceEpoch(0), 'RELEASED');
  }

  async #enter(epoch: Epoch, waits: Wait[], firstLoad = false): Promise<void> {
    const reach = (state: State, shown: boolean): void => {
      if (shown) this.#move(epoch, state);
      epoch.signal.throwIfAborted();
    };
    try {
      for (const wait of waits) await epoch.wait(wait);
      await this.#obtainContext(epoch);
      reach('RESTORING', !firstLoad || this.#place.state !== 'LOADING');
      await this.#driver.upload(epoch);
      reach('REPLAYING', !firstLoad || this.#driver.hasReplay());
      await this.#driver.replay(epoch);
      epoch.signal.throwIfAborted();
      const outcome = await this.#driver.present(epoch);
      epoch.signal.throwIfAborted();
      this.#commit(epoch, outcome);
    } catch (error) {
      if (!epoch.ended) this.stumble(error);
    }
  }

  async #obtainContext(epoch: Epoch): Promise<void> {
    let waitedMs = 0;
    let pauseMs = FIRST_PAUSE_MS;
    for (;;) {
      epoch.signal.throwIfAborted();
      const obstacle = this.#around.obstacle();
      epoch.signal.throwIfAborted();
      if (obstacle) {
        await epoch.wait((done) => {
          this.#wake = done;
          this.#block(epoch, obstacle);
          return () => {};
        });
        continue;
      }
      try {
        return await this.#driver.open(epoch);
      } catch (error) {
        if (!(error instanceof Setback && error.cause === 'no-context') || waitedMs >= BLOCKED_LIMIT_MS) throw error;
        this.#block(epoch, error.cause, error.message);
      }
      await epoch.wait(this.#around.delay(pauseMs));
      waitedMs += pauseMs;
      pauseMs = Math.min(pauseMs * 2, STEADY_PAUSE_MS);
    }
  }

  #block(epoch: Epoch, cause: Cause, detail?: string): void {
    if (this.#place.state !== 'BLOCKED' || this.#place.cause !== cause) this.#move(epoch, 'BLOCKED', { cause, detail });
  }

  #commit(epoch: Epoch, outcome: Partial<Change>): void {
    const now = this.#around.now();
    const restoreMs = this.#lostAt === undefined ? undefined : Math.round((now - this.#lostAt) * 10) / 10;
    this.#lostAt = undefined;
    this.#remedies = 0;
    this.#strikes.ready(now);
    this.#move(epoch, 'READY', { ...outcome, restoreMs });
  }

  #startOver(epochs: 0 | 1, why: Partial<Change>, remedy?: Remedy): void {
    if (this.#place.state === 'RELEASED') return;
    const state = epochs === 0 ? this.#place.state : 'LOADING';
    const epoch = this.#replaceEpoch(epochs);
    this.#driver.quiesce(false);
    if (remedy) this.#driver.applyRemedy(remedy);
    if (this.#move(epoch, state, why)) void this.#enter(epoch, [this.#around.painted]);
  }

  #fail(setback: Setback): void {
    const epoch = this.#replaceEpoch(0);
    this.#lostAt = undefined;
    this.#driver.quiesce(false);
    this.#move(epoch, 'FAILED', { cause: setback.cause, detail: setback.message });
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
      const { state, epoch } = this.#place;
      if (state !== 'RELEASED') this.#around.announce({ state, epoch, callbackEpoch: id });
    });
  }

  /** False if the epoch is over, which a listener may have seen to just now. */
  #move(epoch: Epoch, state: State, why: Partial<Change> = {}): boolean {
    if (epoch.ended) return false;
    const sameEpoch = epoch.id === this.#place.epoch;
    if (this.#place.state === 'RELEASED') return false;
    if (sameEpoch && STATES.indexOf(state) < STATES.indexOf(this.#place.state)) return true;
    this.#place = { ...why, state, epoch: epoch.id };
    this.#around.announce(this.#place);
    return !epoch.ended;
  }
}
