// When repeated losses make a view back off, fall back, lower its quality or give up.
import { RecoveryError } from './recovery-error.ts';

/** Losses with no picture between them, after which a fallback gets its turn. */
const FALL_BACK_AFTER = 3;
/** Contexts in a row that were lost before they showed a picture. */
const MAX_FAILED_ATTEMPTS = 8;
/** Contexts in a row that were lost within `SHORT_LIVED_MS` of their picture. */
const MAX_SHORT_LIVED = 64;
const SHORT_LIVED_MS = 2000;
const BACK_OFF_AFTER = 3;
/** Losses in sight, however far apart, after which the scene is taken to be too heavy. */
export const REDUCE_QUALITY_AFTER = 4;

/** Keeps a scene that kills its own context from doing so at full speed, or for ever. */
export class LossCounter {
  #readyAt: number | undefined;
  #sinceReady = 0;
  #shortLived = 0;

  ready(now: number): void {
    this.#readyAt = now;
    this.#sinceReady = 0;
  }

  lost(now: number): void {
    if (this.#sinceReady++ > 0 || this.#readyAt === undefined) return;
    this.#shortLived = now - this.#readyAt < SHORT_LIVED_MS ? this.#shortLived + 1 : 0;
  }

  get backoffMs(): number {
    if (this.#failedAttempts >= BACK_OFF_AFTER) return 100 * 2 ** (this.#failedAttempts - BACK_OFF_AFTER);
    return Math.max(0, this.#shortLived - BACK_OFF_AFTER) * 10;
  }

  get shouldFallBack(): boolean {
    return this.#sinceReady >= FALL_BACK_AFTER;
  }

  get shouldGiveUp(): boolean {
    return this.#failedAttempts >= MAX_FAILED_ATTEMPTS || this.#shortLived >= MAX_SHORT_LIVED;
  }

  /** The first loss after READY is of a context that did show a picture. */
  get #failedAttempts(): number {
    return this.#readyAt === undefined ? this.#sinceReady : Math.max(0, this.#sinceReady - 1);
  }
}

export function repeatedLossError(): RecoveryError {
  return new RecoveryError('repeated-loss', 'the context is lost again each time it is restored');
}
