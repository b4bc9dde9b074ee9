/** Losses in a row with no picture between them. */
const MAX_BEFORE_READY = 8;
/** Losses in a row that each came soon after the picture. */
const MAX_SHORT_LIVED = 64;
const HEALTHY_MS = 2000;
const FREE_STRIKES = 3;

/** Keeps a scene that kills its own context from doing so at full speed, or for ever. */
export class Strikes {
  #beforeReady = 0;
  #shortLived = 0;
  #readyAt: number | undefined;

  ready(now: number): void {
    this.#beforeReady = 0;
    this.#readyAt = now;
  }

  lost(now: number): void {
    if (this.#readyAt === undefined) this.#beforeReady++;
    else this.#shortLived = now - this.#readyAt < HEALTHY_MS ? this.#shortLived + 1 : 0;
    this.#readyAt = undefined;
  }

  get exhausted(): boolean {
    return this.#beforeReady >= MAX_BEFORE_READY || this.#shortLived >= MAX_SHORT_LIVED;
  }

  get backoffMs(): number {
    if (this.#beforeReady >= FREE_STRIKES) return 100 * 2 ** (this.#beforeReady - FREE_STRIKES);
    return Math.max(0, this.#shortLived - FREE_STRIKES) * 10;
  }
}
