import { Buffer } from '../state/buffer.ts';
import type { Rect } from '../webgl/rect.ts';
import type { Frames } from './frames.ts';
import type { GpuWrites } from './gpu-writes.ts';
import { compact } from './patches.ts';
import type { ReadbackQueue } from './readback-queue.ts';
import { contentOf, type Target, usageOf } from './records.ts';
import { STEP_BYTES, Step } from './step.ts';

/** Partial uploads that cannot be folded, as a multiple of their target's size: when to read back, and when to give up. */
const PATCHES = { readBack: 1, giveUp: 8 };
const PATCH_LIMIT_MIN_BYTES = { readable: 2 ** 20, unreadable: 16 * 2 ** 20 };
/** What was written this lately will soon be written again. */
const SHORT_LIVED_MS = 1000;

/** Adds uploads to the recipes of buffers and subresources. Each begins with `beginWhole` or `beginPart`. */
export class CpuWrites {
  constructor(
    private readonly frames: Frames,
    private readonly queue: ReadbackQueue,
    private readonly gpuWrites: GpuWrites,
  ) {}

  beginWhole(target: Target): void {
    const { frames } = this;
    this.gpuWrites.touch(target);
    usageOf(target).uploadedWhole(frames.frame, frames.now);
  }

  /** `bytes` is what the step keeps in memory. */
  addWhole(target: Target, step: Step, bytes: number): void {
    this.stamp(target, step, bytes);
    contentOf(target).uploaded(step);
    if (step.provisional) this.queue.addUnsaved(target);
    else this.queue.cancel(target);
  }

  /** There was no room for the upload's data. A read-back will fill the step in. */
  addUnkept(target: Target, rect: Rect): void {
    const step = new Step({ kind: 'unknown' }, [], rect);
    step.provisional = true;
    this.addWhole(target, step, 0);
  }

  /** The upload is one of a stream, and the recipe goes on giving an earlier one. */
  skipWhole(target: Target): void {
    contentOf(target).skipped();
    this.queue.add(target);
  }

  /** Says whether the upload is worth recording. If not, only a read-back can bring it back. */
  beginPart(target: Target): boolean {
    const content = contentOf(target);
    this.gpuWrites.touch(target);
    if (content.state !== 'recorded' || usageOf(target).drawn) this.gpuWrites.read([target], false);
    usageOf(target).uploaded();
    content.beginPart();
    if (content.state === 'gpuDirty') this.queue.add(target);
    return content.reproducible;
  }

  addFolded(target: Target, step: Step, bytes: number): void {
    this.stamp(target, step, bytes);
    contentOf(target).patched(step);
    this.queue.cancel(target);
  }

  /** The patch's first need, if any, is the last step of the target's recipe. `size` is that of the whole target. */
  addPart(target: Target, patch: Step, bytes: number, size: number, readable: boolean): void {
    const content = contentOf(target);
    const { head } = content;
    const limit = Math.max(size * PATCHES.giveUp, PATCH_LIMIT_MIN_BYTES[readable ? 'readable' : 'unreadable']);
    this.stamp(target, patch, bytes + STEP_BYTES + (head?.unclaimedBytes ?? 0));
    patch.ownBytes = bytes + STEP_BYTES;
    patch.patchBytes = (head?.patchBytes ?? 0) + patch.ownBytes;
    patch.provisional ||= Boolean(head?.provisional);
    if (head && head.encoding !== patch.encoding) patch.encoding = 0;
    const overflows = patch.patchBytes > limit;
    const step = overflows ? compact(patch) : patch;
    if (overflows && step.patchBytes > limit * 0.75) content.dirtied();
    else content.patched(step);
    if (step.provisional || (readable && patch.patchBytes > size * PATCHES.readBack)) this.queue.add(target);
  }

  /** A partial upload to several layers at once. Such steps are not compacted, so each layer is read back. */
  addToLayer(target: Target, step: Step): void {
    this.stamp(target, step, 0);
    contentOf(target).patched(step);
    this.queue.add(target);
  }

  /** What has just been uploaded was made from content that is lost. `lostWith` names that. */
  addLost(target: Target, lostWith: string): void {
    this.gpuWrites.lose(target, lostWith);
    this.queue.cancel(target);
  }

  private stamp(target: Target, step: Step, bytes: number): void {
    step.at = this.frames.now;
    const shortLived =
      usageOf(target).writes.gapMs < SHORT_LIVED_MS || (target instanceof Buffer && step.needs.length > 0);
    step.unclaimedBytes = shortLived ? bytes : 0;
  }
}
