/** Chromium allows 16 contexts, and 8 on phones. The rest are left to the page's other code. */
export const DESKTOP_SLOTS = 12;
export const PHONE_SLOTS = 6;
const ASK_AGAIN_MS = 200;
const EVICTION_WINDOW_MS = 5000;
const SQUEEZE_MS = 30_000;

export interface Contender {
  /** The higher takes a context from the lower. */
  rank(): number;
  /** It would lose nothing by giving its context up now. */
  parkable(): boolean;
  contextLost(): boolean;
  park(): void;
  wake(): void;
}

/** The page's budget of contexts. It stays below the browser's cap, so that views never evict one another. */
export class Slots {
  readonly #contenders = new Set<Contender>();
  readonly #holders = new Set<Contender>();
  readonly #size: number;
  #evictions: number[] = [];
  #squeeze = { size: 0, until: 0 };
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(size: number) {
    this.#size = size;
  }

  join(contender: Contender): void {
    this.#contenders.add(contender);
  }

  leave(contender: Contender): void {
    this.#contenders.delete(contender);
    this.#holders.delete(contender);
    if (this.#contenders.size === 0) clearTimeout(this.#timer);
    this.rebalance();
  }

  /** For a context that the app has made already. */
  hold(contender: Contender): void {
    this.#holders.add(contender);
  }

  claim(contender: Contender): boolean {
    const size = performance.now() < this.#squeeze.until ? this.#squeeze.size : this.#size;
    // A holder wins a tie, or equals would take turns for ever.
    const ranked = [...this.#contenders].sort(
      (a, b) => b.rank() - a.rank() || Number(this.#holders.has(b)) - Number(this.#holders.has(a)),
    );
    this.#holders.delete(contender);
    if (ranked.indexOf(contender) >= size) {
      if (size < this.#size) this.#rebalanceIn(SQUEEZE_MS);
      return false;
    }
    for (const other of ranked.slice(size).reverse()) {
      if (this.#holders.size >= size && other.parkable() && this.#holders.delete(other)) other.park();
    }
    if (this.#holders.size >= size) {
      this.#rebalanceIn(ASK_AGAIN_MS);
      return false;
    }
    this.#holders.add(contender);
    return true;
  }

  rebalance(): void {
    for (const contender of this.#contenders) contender.wake();
  }

  /** Runs `create`. If new contexts keep evicting our own, other code holds the room, and the budget shrinks. */
  withinCap<T>(create: () => T): T {
    const living = [...this.#holders].filter((holder) => !holder.contextLost());
    const context = create();
    if (living.some((holder) => holder.contextLost())) {
      const now = performance.now();
      this.#evictions = [...this.#evictions.filter((at) => now - at < EVICTION_WINDOW_MS), now];
      if (this.#evictions.length > this.#holders.size) {
        this.#squeeze = { size: Math.max(1, this.#holders.size - 1), until: now + SQUEEZE_MS };
      }
    }
    return context;
  }

  #rebalanceIn(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.rebalance(), ms);
  }
}
