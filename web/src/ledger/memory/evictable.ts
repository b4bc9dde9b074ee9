import type { Disk, Extent } from './disk.ts';
import type { Origin } from './origin.ts';
import type { Retained } from './retained.ts';

/** Where evicted bytes are, once the write has ended. Null if it failed, which puts them back in memory. */
export type DiskPlace = Promise<{ disk: Disk; extent: Extent } | null>;

/** Bytes that can leave memory: for the disk, or else for their URL, or else for good. */
export abstract class Evictable<Value extends Uint8Array | Blob = Uint8Array | Blob> implements Retained {
  /** Null unless it is in memory. */
  value: Value | null;
  readonly length: number;
  origin: Origin | null = null;
  pins = 0;
  /** It is part of a read-back that is not yet whole, and what that replaces is still in memory too. */
  volatile = false;
  /** When it was last written or uploaded. The budget evicts the oldest first. */
  usedAt = performance.now();
  #onDisk: DiskPlace | null = null;
  #atOrigin = false;
  #dropped = false;

  constructor(value: Value, length: number) {
    this.value = value;
    this.length = length;
  }

  protected abstract wrap(bytes: Uint8Array<ArrayBuffer>): Value;

  get bytes(): number {
    return this.value ? this.length : 0;
  }

  get evicted(): boolean {
    return !this.value && !this.#dropped;
  }

  /** It is in memory and nowhere else. */
  get evictable(): boolean {
    return this.value !== null && !this.pins && !this.#onDisk && !this.#atOrigin;
  }

  intact(): boolean {
    return !this.#dropped;
  }

  /** An encoded file, which a restore must decode in any case, and so gains nothing from being in memory. */
  get isFile(): boolean {
    return this.value instanceof Blob;
  }

  /** Null for a file of the user's that has since been moved. */
  async toArray(): Promise<Uint8Array<ArrayBuffer> | null> {
    const { value } = this;
    if (!(value instanceof Blob)) return value as Uint8Array<ArrayBuffer> | null;
    const buffer = await value.arrayBuffer().catch(() => null);
    return buffer && new Uint8Array(buffer);
  }

  /** Call once its value has been handed to the disk. */
  movingTo(place: DiskPlace): void {
    this.value = null;
    this.#onDisk = place;
  }

  writeFailed(bytes: Uint8Array<ArrayBuffer> | undefined): void {
    this.#onDisk = null;
    this.value = bytes ? this.wrap(bytes) : null;
    this.#dropped = !bytes;
  }

  /** For a page with no disk. What has no origin is lost. */
  async giveUp(): Promise<void> {
    const bytes = this.origin && (await this.toArray());
    if (!this.evictable) return;
    // The app may have written to it meanwhile, which takes its origin away.
    if (bytes) this.origin?.note(bytes);
    this.#atOrigin = Boolean(bytes && this.origin);
    this.#dropped = !this.#atOrigin;
    this.value = null;
  }

  /** No recipe needs it any more, and its room on disk goes to something else. */
  async discard(): Promise<void> {
    const onDisk = this.#onDisk;
    this.#onDisk = null;
    this.#dropped = !this.value;
    const place = await onDisk;
    place?.disk.free(place.extent);
  }

  async download(signal: AbortSignal): Promise<void> {
    if (!this.#atOrigin) return;
    const bytes = await (this.origin as Origin).read(signal);
    this.value ??= this.wrap(bytes);
  }

  async load(): Promise<void> {
    const place = await this.#onDisk;
    if (!place || this.value) return;
    const bytes = await place.disk.read(place.extent);
    if (bytes) this.value ??= this.wrap(bytes);
    else this.#dropped = !this.value;
  }

  release(): void {
    if (this.#onDisk || this.#atOrigin) this.value = null;
  }

  /** The value, if changing it leaves no stale copy behind. */
  protected soleCopy(): Value | null {
    return this.#onDisk || this.#atOrigin ? null : this.value;
  }
}
