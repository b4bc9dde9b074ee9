import { RestoreError } from '../webgl/restore-error.ts';

/** A file, or a range of one, that can be read again. */
export interface Remote {
  readonly name: string;
  /** Where in the file it begins. */
  readonly offset: number;
  /** Gives an array with a buffer of its own. */
  read(signal: AbortSignal): Promise<Uint8Array<ArrayBuffer>>;
  range(offset: number, length: number): Remote;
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
  private matches: boolean | null;

  /** Unless `certain`, the app may have changed the bytes since they were loaded. */
  constructor(
    readonly remote: Remote,
    certain: boolean,
  ) {
    this.matches = certain || null;
  }

  get reliable(): boolean {
    return this.checksum !== null && this.matches === true;
  }

  note(bytes: Uint8Array): void {
    this.checksum ??= checksumOf(bytes);
  }

  /** Reads the file once, to see that it holds the bytes that were noted. */
  async verify(signal: AbortSignal): Promise<void> {
    this.matches ??= await this.read(signal).then(Boolean, () => false);
  }

  async read(signal: AbortSignal): Promise<Uint8Array<ArrayBuffer>> {
    const bytes = await this.remote.read(signal);
    if (checksumOf(bytes) !== this.checksum) throw new RestoreError('asset-changed', `${this.remote.name} has changed`);
    return bytes;
  }
}
