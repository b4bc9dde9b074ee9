import { Disk } from './disk.ts';
import type { Evictable } from './evictable.ts';
import { type Account, type Cache, type Retained, totalBytes } from './retained.ts';

/** What one message to the disk holds. */
const WRITE = { bytes: 4 * 2 ** 20, items: 256 };

/** All that is retained, each with one of its holders. */
export type Holders = ReadonlyMap<Retained, Account>;

const isEvictable = (data: Retained): data is Evictable => 'movingTo' in data;
const isCache = (data: Retained): data is Cache => 'clear' in data;

/** Takes data out of memory, and lowers the budget's count by as much. */
export class Evictor {
  readonly #count: { bytes: number };
  #disk = new Disk();
  readonly #onDisk = new Set<Evictable>();

  constructor(count: { bytes: number }) {
    this.#count = count;
  }

  get usesDisk(): boolean {
    return this.#onDisk.size > 0;
  }

  /** Frees the room on disk of what nobody held at the time `listedAt`. */
  discardUnheld(holders: Holders, listedAt: number): void {
    for (const data of this.#onDisk) {
      if (holders.has(data) || data.pins || data.usedAt >= listedAt) continue;
      this.#onDisk.delete(data);
      void data.discard();
    }
  }

  /** Deletes the file, if nothing is in it. */
  closeUnusedDisk(): void {
    if (this.usesDisk) return;
    void this.#disk.close();
    this.#disk = new Disk();
  }

  /** Evicts from `all` until the count is down to `target`. Says why, if the disk does not take it. */
  async evict(all: Retained[], target: number): Promise<string | undefined> {
    const evictable = all.filter((data): data is Evictable => isEvictable(data) && data.evictable && data.length > 0);
    const files = evictable.filter(({ isFile }) => isFile);
    const failure = totalBytes(files) > WRITE.bytes ? await this.#moveToDisk(files, -Infinity) : undefined;
    for (const cache of all.filter(isCache)) {
      if (this.#count.bytes <= target) break;
      this.#count.bytes -= cache.bytes;
      cache.clear();
    }
    return failure ?? this.#moveToDisk(evictable, target);
  }

  async #moveToDisk(all: Evictable[], target: number): Promise<string | undefined> {
    const newestFirst = all.filter(({ evictable }) => evictable).sort((a, b) => b.usedAt - a.usedAt);
    let failure = newestFirst.length && this.#count.bytes > target ? await this.#disk.open() : undefined;
    while (!failure && newestFirst.length && this.#count.bytes > target) {
      const batch: Evictable[] = [];
      for (
        let bytes = 0;
        newestFirst.length && bytes < Math.min(WRITE.bytes, this.#count.bytes - target) && batch.length < WRITE.items;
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
          this.#count.bytes -= data.length;
        }
      }
      return answer;
    });
    for (const [index, { data }] of batch.entries())
      data.movingTo(written.then(({ error, extents }) => (error ? null : { disk, extent: extents[index] })));
    return (await written).error;
  }

  /** With no disk, what a URL can give again goes first. The rest is lost if it goes, so it stays longer. */
  async giveUp(holders: Holders, why: string, limit: number, lastResortLimit: number): Promise<void> {
    const candidates = [...holders.keys()]
      .filter((data): data is Evictable => isEvictable(data) && data.evictable && !data.volatile)
      .sort((a, b) => Number(!a.origin) - Number(!b.origin) || b.length - a.length);
    // Nothing is given up for a peak that passes when the read-backs arrive.
    const passing = totalBytes([...holders.keys()].filter((data) => data.volatile));
    const losses = new Map<Account | undefined, { atOrigin: number; dropped: number }>();
    for (const data of candidates) {
      if (this.#count.bytes - passing <= (data.origin ? limit : lastResortLimit)) continue;
      await data.giveUp();
      if (data.value) continue;
      this.#count.bytes -= data.length;
      const loss = losses.get(holders.get(data)) ?? { atOrigin: 0, dropped: 0 };
      loss[data.intact() ? 'atOrigin' : 'dropped'] += data.length;
      losses.set(holders.get(data), loss);
    }
    for (const [account, { atOrigin, dropped }] of losses)
      account?.uncovered?.(`${why}: ${dropped} bytes are not kept, and ${atOrigin} need the network`);
  }
}
