import { checksumOf } from '../memory/origin.ts';
import type { CurrentContext } from '../state/context.ts';
import { GL } from '../webgl/gl.ts';

const RANGES_MAX = 8;

interface Range {
  readonly start: number;
  readonly end: number;
  readonly checksum: number;
}

function overlap({ start, end }: Range, { byteOffset, length }: Uint8Array): number {
  return Math.min(end, byteOffset + length) - Math.max(start, byteOffset);
}

/** The bytes that reads have left unfilled, until the app has heard of it. What is made of them is not what it meant. */
export class FailedReads {
  #ranges: WeakMap<ArrayBufferLike, Range[]> | null = null;

  constructor(private readonly context: CurrentContext) {}

  get any(): boolean {
    return this.#ranges !== null;
  }

  /** An adopted context never looks lost, so the app learns of a failed read from `getError`. */
  note(bytes: Uint8Array, failed: boolean): void {
    if (failed) {
      this.context.errors.add(GL.INVALID_OPERATION);
      this.#ranges ??= new WeakMap();
    }
    if (!this.#ranges) return;
    const { buffer, byteOffset: start, length } = bytes;
    const ranges = (this.#ranges.get(buffer) ?? []).filter((range) => overlap(range, bytes) <= 0);
    if (failed) ranges.push({ start, end: start + length, checksum: checksumOf(bytes) });
    this.#ranges.set(buffer, ranges.slice(-RANGES_MAX));
  }

  /** Whether most of `bytes` are still as a failed read left them. An app with a heap soon uses them for other things. */
  includes(bytes: Uint8Array): boolean {
    const { buffer, length } = bytes;
    const untouched = ({ start, end, checksum }: Range): boolean =>
      end <= buffer.byteLength && checksumOf(new Uint8Array(buffer, start, end - start)) === checksum;
    const ranges = this.#ranges?.get(buffer) ?? [];
    const at = ranges.findIndex((range) => overlap(range, bytes) * 2 > length);
    if (at < 0) return false;
    if (untouched(ranges[at])) return true;
    ranges.splice(at, 1);
    return false;
  }

  /** Call when the app has taken the error. */
  clear(): void {
    this.#ranges = null;
  }
}
