import { RestoreError } from '../webgl/restore-error.ts';

/** A file, or a range of one, that can be read again. */
export interface Remote {
  readonly name: string;
  /** Gives an array with a buffer of its own. */
  read(signal: AbortSignal): Promise<Uint8Array<ArrayBuffer>>;
  range(offset: number, length: number): Remote;
}

/** The arrays that `assets` has handed out, and what they were read from. */
export const loadedArrays = new WeakMap<ArrayBufferLike, Remote>();
/** The whole files among them, by size. It is the only trace of a file in a Blob that the app has made of it. */
export const loadedFiles = new Map<number, Remote>();

/** FNV-1a over words. `crypto.subtle` would do, but pages served over plain http lack it. */
export function checksumOf(bytes: Uint8Array): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let hash = 0x811c9dc5 ^ bytes.length;
  for (let at = 0; at < bytes.length; at += at + 4 <= bytes.length ? 4 : 1) {
    hash = Math.imul(hash ^ (hash >>> 15) ^ (at + 4 <= bytes.length ? view.getInt32(at) : bytes[at]), 0x01000193);
  }
  return hash;
}

/** Where some bytes seem to have come from. The app may have changed them since, which only reading them again shows. */
export class Origin {
  readonly #remote: Remote;
  #checksum: number | null = null;

  constructor(remote: Remote) {
    this.#remote = remote;
  }

  note(bytes: Uint8Array): void {
    this.#checksum = checksumOf(bytes);
  }

  async read(signal: AbortSignal): Promise<Uint8Array<ArrayBuffer>> {
    const bytes = await this.#remote.read(signal);
    if (checksumOf(bytes) !== this.#checksum)
      throw new RestoreError('asset-changed', `${this.#remote.name} has changed`);
    return bytes;
  }
}
