import { removeAbandonedFiles } from './disk.ts';
import { Evictor } from './evictor.ts';
import { IterableWeakMap } from './iterable-weak-map.ts';
import { type Account, type Retained, totalBytes } from './retained.ts';

const MIB = 2 ** 20;
/** Half of the 64 MB that a page may pay. The rest is for the workers and the browser's own transfer buffers. */
const DEFAULT_BYTES = 32 * MIB;
/** How far past the budget memory may go while the disk catches up. */
const BURST_BYTES = 24 * MIB;
/** Evicting goes down to this share, so that a page at its budget is not counted again at each upload. */
const LOW_WATER = 0.8;
const REVIEW_DELAY_MS = 300;
const SLICE_MS = 2;
/** While data flows to disk, counting takes this share of the time, and is done at least this often. */
const COUNTING = { share: 1 / 100, maxGapMs: 500 };

/** Unlike a timer, this is not slowed in a hidden page. */
function yieldToEventLoop(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => {
    port1.onmessage = resolve;
  }).finally(() => port1.close());
}

/** Counts all that a page keeps for recovery, and says when some of it must leave memory. */
class Budget {
  #limit = DEFAULT_BYTES;
  readonly #accounts = new IterableWeakMap<Account, true>();
  /** What the last review left in memory, and what has been allocated since it began. Some of that is garbage. */
  readonly #counted = { bytes: 0 };
  #allocated = 0;
  readonly #evictor = new Evictor(this.#counted);
  /** For a while after a count that found too much: what it found, and what has come since. */
  #candidates: Retained[] | null = null;
  #candidatesTimer: ReturnType<typeof setTimeout> | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #urgent = false;
  #reviews = 0;
  #lastReview: Promise<void> = Promise.resolve();

  constructor() {
    void removeAbandonedFiles();
  }

  /** What can still be kept in memory for good. Negative when the page is over its budget. */
  get room(): number {
    return this.#limit - this.#counted.bytes - this.#allocated;
  }

  /** No eviction is due or under way. */
  get settled(): boolean {
    return this.#timer === undefined && !this.#reviews;
  }

  /** Whether a copy of this size can wait in memory for the disk. */
  admits(bytes: number): boolean {
    return bytes <= this.room + BURST_BYTES;
  }

  /** Whether a cache of this size would outlast the next review. */
  admitsCache(bytes: number): boolean {
    return bytes <= this.room - this.#limit * (1 - LOW_WATER);
  }

  setLimit(bytes: number): void {
    this.#limit = bytes;
    this.allocated(0);
  }

  /** The budget holds an account weakly. */
  open(account: Account): void {
    this.#accounts.set(account, true);
    this.allocated(totalBytes(account.retained()));
  }

  close(account: Account): void {
    this.#accounts.delete(account);
    if (this.#counted.bytes + this.#allocated || this.#evictor.usesDisk) void this.review();
  }

  allocated(bytes: number, data?: Retained): void {
    if (data) this.#candidates?.push(data);
    this.#allocated += bytes;
    if (this.room >= 0 || this.#urgent) return;
    this.#urgent = this.#allocated > BURST_BYTES / 4;
    if (this.#timer !== undefined && !this.#urgent) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.makeRoom(), this.#urgent ? 0 : REVIEW_DELAY_MS);
  }

  /** Counts again, and evicts what is over the budget. With `account`, all of that one goes to disk if it can. */
  review(account?: Account): Promise<void> {
    return this.#enqueue(() => this.#review(account));
  }

  /** Like `review`. A count goes through every object, so just after one it evicts the oldest without another. */
  makeRoom(): Promise<void> {
    return this.#enqueue(async () => {
      const candidates = this.#candidates;
      const target = this.#limit * LOW_WATER;
      if (candidates) {
        this.#candidates = candidates.filter(({ bytes }) => bytes);
        this.#counted.bytes += this.#allocated;
        this.#allocated = 0;
        await this.#evictor.evict(this.#candidates, target);
      }
      if (!candidates || this.#counted.bytes > target) await this.#review();
    });
  }

  #enqueue(work: () => Promise<void>): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#reviews++;
    this.#lastReview = this.#lastReview
      .then(work)
      .catch(reportError)
      .finally(() => {
        this.#reviews--;
        this.#urgent = false;
        if (this.#allocated) this.allocated(0);
      });
    return this.#lastReview;
  }

  async #review(emptied?: Account): Promise<void> {
    const evictor = this.#evictor;
    const target = this.#limit * LOW_WATER;
    const startedAt = performance.now();
    const allocated = this.#allocated;
    const newer: Retained[] = [];
    clearTimeout(this.#candidatesTimer);
    this.#candidates = newer;
    const holders = await this.#list();
    const all = [...holders.keys()];
    this.#allocated -= allocated;
    this.#counted.bytes = totalBytes(all);
    evictor.discardUnheld(holders, startedAt);
    const gapMs = Math.min((performance.now() - startedAt) / COUNTING.share, COUNTING.maxGapMs);
    // They keep garbage alive, and so are not held for long.
    this.#candidates = this.#counted.bytes > target ? [...new Set([...all, ...newer])] : null;
    if (this.#candidates) this.#candidatesTimer = setTimeout(() => (this.#candidates = null), gapMs);
    if (emptied)
      await evictor.evict(
        all.filter((data) => holders.get(data) === emptied),
        0,
      );
    const failure = await evictor.evict(all, target);
    if (!failure) return evictor.closeUnusedDisk();
    this.#candidates = null;
    await evictor.giveUp(holders, failure, this.#limit, Math.max(this.#limit, DEFAULT_BYTES));
  }

  /** All that is retained, each with one of its holders. It takes several tasks, each of them short. */
  async #list(): Promise<Map<Retained, Account>> {
    const lists = [...this.#accounts.keys()].map((account) => ({ account, all: account.retained() }));
    const holders = new Map<Retained, Account>();
    let sliceEnd = performance.now() + SLICE_MS;
    let seen = 0;
    for (const { account, all } of lists) {
      for (const data of all) {
        if (data) holders.set(data, account);
        if (++seen % 256 || performance.now() < sliceEnd) continue;
        await yieldToEventLoop();
        sliceEnd = performance.now() + SLICE_MS;
      }
    }
    return holders;
  }
}

const BUDGET = Symbol.for('scenerevive.budget');

/** One for the page, however many bundles hold a copy of this module. */
export function budget(): Budget {
  const scope = globalThis as { [BUDGET]?: Budget };
  scope[BUDGET] ??= new Budget();
  return scope[BUDGET];
}

/** Sets how much the page may keep in memory for recovery. */
export function setBudget(bytes: number): void {
  if (!(bytes >= 0)) throw new RangeError(`budgetBytes must be a number of bytes, not ${bytes}`);
  budget().setLimit(bytes);
}
