import { pageGlobal } from '../dom/page-global.ts';

/** The rest of the browser's cap is left to the page's other code. */
export const DESKTOP_CONTEXTS = 12;
const PHONE_CONTEXTS = 6;
const RETRY_MS = 200;
const EVICTION_WINDOW_MS = 5000;
const SHRUNK_FOR_MS = 30_000;
/** About how long a view has both a replacement and its original. */
const BRIDGE_MS = 3000;

export interface PoolMember {
  /** The higher takes a context from the lower. */
  priority(): number;
  /** It would lose nothing by giving its context up now. */
  canYield(): boolean;
  contextLost(): boolean;
  yieldContext(): void;
  /** A context may have become free. */
  wake(): void;
}

/** Shares out the page's contexts. It stays below the browser's cap, so that views never evict one another. */
class ContextPool {
  readonly #members = new Set<PoolMember>();
  readonly #holders = new Set<PoolMember>();
  readonly #capacity: number;
  #evictedAt: number[] = [];
  readonly #bridgedAt = new Map<object, number>();
  #shrunk = { capacity: 0, until: 0 };
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  join(member: PoolMember): void {
    this.#members.add(member);
  }

  leave(member: PoolMember): void {
    this.#members.delete(member);
    this.#holders.delete(member);
    if (this.#members.size === 0) clearTimeout(this.#timer);
    this.rebalance();
  }

  /** Counts a context that exists already. */
  hold(member: PoolMember): void {
    this.#holders.add(member);
  }

  /** True if the member may take a context now. Members of lower priority yield theirs to make room. */
  acquire(member: PoolMember): boolean {
    const capacity = performance.now() < this.#shrunk.until ? this.#shrunk.capacity : this.#capacity;
    // A holder wins a tie, or equals would take turns for ever.
    const ranked = [...this.#members].sort(
      (a, b) => b.priority() - a.priority() || Number(this.#holders.has(b)) - Number(this.#holders.has(a)),
    );
    this.#holders.delete(member);
    if (ranked.indexOf(member) >= capacity) {
      if (capacity < this.#capacity) this.#rebalanceIn(SHRUNK_FOR_MS);
      return false;
    }
    for (const other of ranked.slice(capacity).reverse()) {
      if (this.#holders.size >= capacity && other.canYield() && this.#holders.delete(other)) other.yieldContext();
    }
    if (this.#holders.size >= capacity) {
      this.#rebalanceIn(RETRY_MS);
      return false;
    }
    this.#holders.add(member);
    return true;
  }

  /** True if there is room for `owner` to hold a second context for a moment. That room is then counted as taken. */
  mayBridge(owner: object): boolean {
    const now = performance.now();
    for (const [other, at] of this.#bridgedAt)
      if (other === owner || now - at > BRIDGE_MS) this.#bridgedAt.delete(other);
    if (this.#holders.size + this.#bridgedAt.size >= this.#capacity) return false;
    this.#bridgedAt.set(owner, now);
    return true;
  }

  rebalance(): void {
    for (const member of this.#members) member.wake();
  }

  /** Runs `create`. If new contexts keep evicting our own, the page's other code holds many, and the pool shrinks. */
  countEvictions<T>(create: () => T): T {
    const living = [...this.#holders].filter((holder) => !holder.contextLost());
    const context = create();
    if (living.some((holder) => holder.contextLost())) {
      const now = performance.now();
      this.#evictedAt = [...this.#evictedAt.filter((at) => now - at < EVICTION_WINDOW_MS), now];
      if (this.#evictedAt.length > this.#holders.size) {
        this.#shrunk = { capacity: Math.max(1, this.#holders.size - 1), until: now + SHRUNK_FOR_MS };
      }
    }
    return context;
  }

  #rebalanceIn(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.rebalance(), ms);
  }
}

const onPhone = (): boolean => /Mobile|Android|Harmony|ArkWeb/.test(navigator.userAgent);

/** Chromium's, which is lower in a worker. */
export const browserContextCap = (): number => (typeof document === 'undefined' ? 4 : onPhone() ? 8 : 16);

export const contextPool = pageGlobal(
  'context-pool',
  () => new ContextPool(onPhone() ? PHONE_CONTEXTS : DESKTOP_CONTEXTS),
);
