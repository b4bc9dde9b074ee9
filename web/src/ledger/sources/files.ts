import type { Droppable } from '../budget.ts';
import type { Held } from '../content/write.ts';
import { RestoreError } from '../errors.ts';

/** A file, or a stretch of one, that can be read again. */
export interface Remote {
  readonly name: string;
  /** Where in the file it begins. */
  readonly offset: number;
  /** Gives an array with a buffer of its own. */
  read(signal: AbortSignal): Promise<Uint8Array<ArrayBuffer>>;
  stretch(offset: number, length: number): Remote;
}

/** The arrays that `assets` has handed out, and what they were read from. */
export const loadedArrays = new WeakMap<ArrayBufferLike, Remote>();
/** The whole files among them, by size. It is the only trace of a file in a Blob that the app has made of it. */
export const loadedFiles = new Map<number, Remote>();

/** FNV-1a over words. `crypto.subtle` would do, but pages served over plain http lack it. */
function checksumOf(bytes: Uint8Array): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let hash = 0x811c9dc5 ^ bytes.length;
  for (let at = 0; at < bytes.length; at += at + 4 <= bytes.length ? 4 : 1) {
    hash = Math.imul(hash ^ (hash >>> 15) ^ (at + 4 <= bytes.length ? view.getInt32(at) : bytes[at]), 0x01000193);
  }
  return hash;
}

/** Where some bytes came from, and how to tell that they still are what is there. */
export class Origin {
  private checksum: number | null = null;
  private verdict: boolean | null;

  /** Unless `certain`, the app may have changed the bytes since they were loaded. */
  constructor(
    readonly remote: Remote,
    certain: boolean,
  ) {
    this.verdict = certain || null;
  }

  get reliable(): boolean {
    return this.checksum !== null && this.verdict === true;
  }

  note(bytes: Uint8Array): void {
    this.checksum ??= checksumOf(bytes);
  }

  /** Reads the file once, to see that it holds the bytes that were noted. */
  async prove(signal: AbortSignal): Promise<void> {
    this.verdict ??= await this.read(signal).then(Boolean, () => false);
  }

  async read(signal: AbortSignal): Promise<Uint8Array<ArrayBuffer>> {
    const bytes = await this.remote.read(signal);
    if (checksumOf(bytes) !== this.checksum) throw new RestoreError('asset-changed', `${this.remote.name} has changed`);
    return bytes;
  }
}

/** The ledger's copy of an array. Past the budget it is dropped, if a file holds the same bytes. */
export class KeptBytes implements Held, Droppable {
  origin: Origin | null = null;
  loans = 0;
  private dropped = false;

  constructor(public data: Uint8Array | null) {}

  /** Notes that `data` is now a copy of `source`; of nothing, if it has been changed. */
  copied(source: Uint8Array | null): this {
    const remote = source && loadedArrays.get(source.buffer);
    this.origin = remote ? new Origin(remote.stretch(source.byteOffset, source.length), false) : null;
    this.dropped = false;
    return this;
  }

  get bytes(): number {
    return this.data?.length ?? 0;
  }

  async prepare(signal: AbortSignal): Promise<void> {
    if (this.data) this.origin?.note(this.data);
    await this.origin?.prove(signal);
  }

  dropBytes(): void {
    this.dropped = Boolean(this.origin?.reliable);
    this.release();
  }

  get absent(): boolean {
    return !this.data;
  }

  async read(signal: AbortSignal): Promise<void> {
    const bytes = await (this.origin as Origin).read(signal);
    this.data ??= bytes;
  }

  release(): void {
    if (this.dropped) this.data = null;
  }
}
