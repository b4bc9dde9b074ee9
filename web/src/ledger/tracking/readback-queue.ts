import { IterableWeakMap } from '../memory/iterable-weak-map.ts';
import { Subresource } from '../state/image-resource.ts';
import type { Texture } from '../state/texture.ts';
import type { Frames } from './frames.ts';
import { contentOf, type Target } from './records.ts';
import type { Step } from './step.ts';

const LONE_MS = 1000;

/** It may live on in another object, but cannot be bound to be read. */
const isDeleted = (it: Target): boolean | undefined => (it instanceof Subresource ? it.resource : it)?.deleted;

/** Work that the calls leave for later. `ReadbackScheduler` decides when it is done. */
export class ReadbackQueue {
  /** What has changed since its last copy, and since when. */
  readonly changed = new IterableWeakMap<Target, number>();
  /** Textures whose mip levels can be made again by this step, so that a copy would only save time. */
  readonly mipmapped = new IterableWeakMap<Texture, Step>();
  /** What is read back at once. */
  readonly urgent = new IterableWeakMap<Target, true>();
  private unsavedAt = -Infinity;

  constructor(private readonly frames: Frames) {}

  get empty(): boolean {
    return !(this.changed.size + this.mipmapped.size);
  }

  add(it: Target): void {
    if (!this.changed.has(it) && !isDeleted(it)) this.changed.set(it, this.frames.now);
  }

  /** It holds an upload that a crash would lose. The first in a while is urgent, and others wait to be read together. */
  addUnsaved(it: Target): void {
    const { now } = this.frames;
    if (now - this.unsavedAt > LONE_MS || (now === this.unsavedAt && this.urgent.size)) this.urgent.set(it, true);
    this.unsavedAt = now;
    this.add(it);
  }

  /** It needs no copy, and its last one is of no more use. */
  cancel(it: Target): void {
    this.changed.delete(it);
    contentOf(it).dropCopy();
  }

  clear(): void {
    this.changed.clear();
    this.mipmapped.clear();
  }
}
