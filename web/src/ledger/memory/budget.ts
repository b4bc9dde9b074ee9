import { Disk, removeAbandonedFiles } from './disk.ts';
import type { Evictable } from './evictable.ts';
import { IterableWeakMap } from './iterable-weak-map.ts';
import type { Retained } from './retained.ts';

const MIB = 2 ** 20;
/** Half of the 64 MB that a page may pay. The rest is for the workers and the browser's own transfer buffers. */
const DEFAULT_BYTES = 32 * MIB;
/** How far past the budget memory may go while the disk catches up. */
const BURST_BYTES = 24 * MIB;
/** Evicting goes down to this share, so that a page at its budget is not counted again at each upload. */
const LOW_WATER = 0.8;
const REVIEW_DELAY_MS = 300;
const SLICE_MS = 2;
/** What one message to the disk holds. */
const WRITE = { bytes: 4 * MIB, items: 256 };

/** Data that only saves time, and so is dropped first and never written to disk. */
export interface Cache extends Retained {
  clear(): void;
}

/** One holder of memory: a ledger, or a view's posters. */
export interface Account {
  /** Which objects it lists is fixed by the call, though they may be gone through later. It may repeat one. */
  retained(): Iterable<Retained | null>;
  /** Says that something could not be kept, and why. */
  uncovered?(detail: string): void;
}

const isEvictable = (data: Retained): data is Evictable => 'movingTo' in data;
const isCache = (data: Retained): data is Cache => 'clear' in data;

export function totalBytes(data: Iterable<Retained | null>): number {
  let sum = 0;
  for (const one of new Set(data)) sum += one?.bytes ?? 0;
  return sum;
}

/** Unlike a timer, this is not slowed in a hidden page. */
function yieldToEventLoop(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => {
    port1.onmessage = resolve;
  }).finally(() => port1.close());
}

/** Counts all that a page keeps for recovery, and moves what does not fit to disk. */
class Budget {
  #limit = DEFAULT_BYTES;
  readonly #accounts = new IterableWeakMap<Account, true>();
  /** What the last review left in memory, and what has been allocated since it began. Some of that is garbage. */
  #counted = 0;
  #allocated = 0;
  #disk = new Disk();
  readonly #onDisk = new Set<Evictable>();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #urgent = false;
  #reviews = 0;
  #lastReview: Promise<void> = Promise.resolve();

  constructor() {
    void removeAbandonedFiles();
  }

  /** What can still be kept in memory for good. Negative when the page is over its budget. */
  get room(): number {
    return this.#limit - this.#counted - this.#allocated;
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
    if (this.#counted + this.#allocated + this.#onDisk.size) void this.review();
  }

  allocated(bytes: number): void {
    this.#allocated += bytes;
    if (this.room >= 0 || this.#urgent) return;
    this.#urgent = this.#allocated > BURST_BYTES / 4;
    if (this.#timer !== undefined && !this.#urgent) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.review(), this.#urgent ? 0 : REVIEW_DELAY_MS);
  }

  /** Counts again, and evicts what is over the budget. With `account`, all of that one goes to disk if it can. */
  review(account?: Account): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#reviews++;
    this.#lastReview = this.#lastReview
      .then(() => this.#review(account))
      .catch(reportError)
      .finally(() => this.#reviews--);
    return this.#lastReview;
  }

  async #review(emptied?: Account): Promise<void> {
    const startedAt = performance.now();
    const allocated = this.#allocated;
    const holders = await this.#list();
    this.#allocated -= allocated;
    this.#counted = totalBytes(holders.keys());
    for (const data of this.#onDisk) {
      if (holders.has(data) || data.pins || data.usedAt >= startedAt) continue;
      this.#onDisk.delete(data);
      void data.discard();
    }
    if (emptied)
      await this.#evict(
        [...holders.keys()].filter((data) => holders.get(data) === emptied),
        0,
      );
    const failure = await this.#evict([...holders.keys()], this.#limit * LOW_WATER);
    if (failure) await this.#giveUp(holders, failure);
    if (!this.#onDisk.size && !failure) {
      void this.#disk.close();
      this.#disk = new Disk();
    }
    this.#urgent = false;
    if (this.#allocated) this.allocated(0);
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

  /** Evicts from `all` until the count is down to `target`. Says why, if the disk does not take it. */
  async #evict(all: Retained[], target: number): Promise<string | undefined> {
    const evictable = all.filter((data): data is Evictable => isEvictable(data) && data.evictable && data.length > 0);
    const files = evictable.filter(({ isFile }) => isFile);
    const failure = totalBytes(files) > WRITE.bytes ? await this.#moveToDisk(files, -Infinity) : undefined;
    for (const cache of all.filter(isCache)) {
      if (this.#counted <= target) break;
      this.#counted -= cache.bytes;
      cache.clear();
    }
    return failure ?? this.#moveToDisk(evictable, target);
  }

  async #moveToDisk(all: Evictable[], target: number): Promise<string | undefined> {
    const newestFirst = all.filter(({ evictable }) => evictable).sort((a, b) => b.usedAt - a.usedAt);
    let failure = newestFirst.length && this.#counted > target ? await this.#disk.open() : undefined;
    while (!failure && newestFirst.length && this.#counted > target) {
      const batch: Evictable[] = [];
      for (
        let bytes = 0;
        newestFirst.length && bytes < Math.min(WRITE.bytes, this.#counted - target) && batch.length < WRITE.items;
      ) {
        batch.push(newestFirst.pop() as Evictable);
        bytes += batch[batch.length - 1].length;
      }
      failure = await this.#write(batch);
    }
    return failure;
  }

  async #write(candidates: Evictable[]): Promise<string | undefined> {
    const disk = this.#disk;
    const arrays = await Promise.all(candidates.map((data) => data.toArray()));
    const batch = candidates.flatMap((data, index) =>
      data.evictable && arrays[index] ? { data, array: arrays[index] } : [],
    );
    const written = disk.write(batch.map(({ array }) => array)).then((answer) => {
      for (const [index, { data }] of batch.entries()) {
        if (answer.error) {
          data.writeFailed(answer.values?.[index]);
        } else {
          this.#onDisk.add(data);
          this.#counted -= data.length;
        }
      }
      return answer;
    });
    for (const [index, { data }] of batch.entries())
      data.movingTo(written.then(({ error, extents }) => (error ? null : { disk, extent: extents[index] })));
    return (await written).error;
  }

  /** With no disk, what a URL can give again goes first. The rest is lost if it goes, so it stays up to the default. */
  async #giveUp(holders: Map<Retained, Account>, why: string): Promise<void> {
    const candidates = [...holders.keys()]
      .filter((data): data is Evictable => isEvictable(data) && data.evictable && !data.volatile)
      .sort((a, b) => Number(!a.origin) - Number(!b.origin) || b.length - a.length);
    // Nothing is given up for a peak that passes when the read-backs arrive.
    const passing = totalBytes([...holders.keys()].filter((data) => data.volatile));
    const losses = new Map<Account | undefined, { atOrigin: number; dropped: number }>();
    for (const data of candidates) {
      if (this.#counted - passing <= (data.origin ? this.#limit : Math.max(this.#limit, DEFAULT_BYTES))) continue;
      await data.giveUp();
      if (data.value) continue;
      this.#counted -= data.length;
      const loss = losses.get(holders.get(data)) ?? { atOrigin: 0, dropped: 0 };
      loss[data.intact() ? 'atOrigin' : 'dropped'] += data.length;
      losses.set(holders.get(data), loss);
    }
    for (const [account, { atOrigin, dropped }] of losses)
      account?.uncovered?.(`${why}: ${dropped} bytes are not kept, and ${atOrigin} need the network`);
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
