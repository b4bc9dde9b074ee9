import type { Evictable } from './budget.ts';
import { loadedArrays, Origin } from './origin.ts';

/** The ledger's copy of an array. Past the budget it is evicted, if a file holds the same bytes. */
export class RetainedBytes implements Evictable {
  origin: Origin | null = null;
  pins = 0;
  private inFileOnly = false;

  constructor(public array: Uint8Array | null) {}

  /** Notes that `array` is now a copy of `source`; of nothing, if it has been changed. */
  copied(source: Uint8Array | null): this {
    const remote = source && loadedArrays.get(source.buffer);
    this.origin = remote ? new Origin(remote.range(source.byteOffset, source.length), false) : null;
    this.inFileOnly = false;
    return this;
  }

  get bytes(): number {
    return this.array?.length ?? 0;
  }

  async verifyOrigin(signal: AbortSignal): Promise<void> {
    if (this.array) this.origin?.note(this.array);
    await this.origin?.verify(signal);
  }

  evict(): void {
    this.inFileOnly = Boolean(this.origin?.reliable);
    this.release();
  }

  get evicted(): boolean {
    return !this.array;
  }

  async read(signal: AbortSignal): Promise<void> {
    const bytes = await (this.origin as Origin).read(signal);
    this.array ??= bytes;
  }

  release(): void {
    if (this.inFileOnly) this.array = null;
  }
}
