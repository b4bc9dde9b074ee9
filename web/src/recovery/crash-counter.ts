import type { RecoveryError } from './recovery-error.ts';

/** Where ArkWeb has a GPU process, its sixth recent crash ends the app. */
const MAX_RECENT_CRASHES = 5;
/** Chromium forgives one crash for each such span that passes without another. */
const FORGIVE_MS = 5 * 60_000;

/** The browser refuses a context because the GPU has crashed twice. That lasts two minutes. */
export function isCrashBlock({ cause, message }: RecoveryError): boolean {
  return cause === 'no-context' && /was blocked/.test(message);
}

/**
 * Follows Chromium's count of recent GPU crashes. A page cannot tell a crash from a harmless loss such as an eviction,
 * so the count matters only once the browser has shown by its block that the GPU does crash.
 */
export class CrashCounter {
  #recent = 0;
  #lostAt = 0;
  #wasBlocked = false;

  lost(now: number): void {
    this.#recent = Math.max(0, this.#recent - Math.floor((now - this.#lostAt) / FORGIVE_MS));
    if (this.#recent++ === 0) this.#wasBlocked = false;
    this.#lostAt = now;
  }

  refused(error: RecoveryError): void {
    this.#wasBlocked ||= isCrashBlock(error);
  }

  get shouldGiveUp(): boolean {
    return this.#wasBlocked && this.#recent >= MAX_RECENT_CRASHES;
  }
}
