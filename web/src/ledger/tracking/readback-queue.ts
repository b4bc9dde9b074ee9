import type { Evictable } from '../memory/budget.ts';
import type { Buffer } from '../state/buffer.ts';
import type { CurrentContext } from '../state/context.ts';
import { Subresource } from '../state/image-resource.ts';
import type { Frames } from './frames.ts';
import { contentOf } from './records.ts';

export type Readable = Subresource | Buffer;

/** It may live on in another object, but cannot be bound to be read. */
const isDeleted = (it: Readable): boolean | undefined => (it instanceof Subresource ? it.resource : it)?.deleted;

/** Work that the calls leave for later. `ReadbackScheduler` decides when it is done. */
export class ReadbackQueue {
  /** What the GPU has changed since its last copy, and since when. */
  readonly changed = new Map<Readable, number>();
  /** Mip levels that can be made again, so that a copy would only save time. */
  readonly mipLevels = new Set<Subresource>();
  /** All of those are known to fit the budget. */
  mipLevelsFit = false;
  /** Data that was uploaded since the budget was last enforced, and that it may evict. */
  readonly uploads = new Set<Evictable>();

  constructor(
    private readonly context: CurrentContext,
    private readonly frames: Frames,
  ) {}

  get empty(): boolean {
    return !(this.changed.size + this.mipLevels.size + this.uploads.size);
  }

  add(it: Readable): void {
    if (!isDeleted(it) && !this.changed.has(it)) this.changed.set(it, this.frames.now);
  }

  addMipLevel(level: Subresource): void {
    if (!isDeleted(level)) this.mipLevels.add(level);
    this.mipLevelsFit = false;
  }

  addUpload(data: Evictable): void {
    if (!this.context.adopted) return;
    this.uploads.add(data);
    this.mipLevelsFit = false;
    this.frames.begin();
  }

  /** It needs no copy, and its last one is of no more use. */
  cancel(it: Readable): void {
    this.changed.delete(it);
    this.mipLevels.delete(it as Subresource);
    contentOf(it).dropCopy();
  }

  clear(): void {
    for (const work of [this.changed, this.mipLevels, this.uploads]) work.clear();
  }
}
