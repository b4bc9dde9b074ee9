import { copyOf } from './array-pool.ts';
import { budget } from './budget.ts';
import { Evictable } from './evictable.ts';
import { loadedArrays, Origin } from './origin.ts';

/** The ledger's copy of an array. It owns the array's whole buffer. */
export class RetainedBytes extends Evictable<Uint8Array> {
  constructor(array: Uint8Array) {
    super(array, array.length);
    budget().allocated(array.length, this);
  }

  static copyOf(source: Uint8Array): RetainedBytes {
    return new RetainedBytes(copyOf(source)).copiedFrom(source);
  }

  /** The array, to be changed in place. Null once it has been evicted. */
  writable(now: number): Uint8Array | null {
    const array = this.soleCopy();
    if (!array) return null;
    this.usedAt = now;
    this.origin = null;
    return array;
  }

  /** Notes that it holds the same bytes as `source`, which may be part of a file that can be read again. */
  copiedFrom(source: Uint8Array): this {
    const remote = loadedArrays.get(source.buffer);
    if (remote) this.origin = new Origin(remote.range(source.byteOffset, source.length));
    return this;
  }

  protected wrap(bytes: Uint8Array): Uint8Array {
    return bytes;
  }
}
