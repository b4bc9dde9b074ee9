import { budget } from '../memory/budget.ts';
import { IterableWeakMap } from '../memory/iterable-weak-map.ts';
import type { Command } from '../replay/commands.ts';
import { Buffer } from '../state/buffer.ts';
import type { Subresource } from '../state/image-resource.ts';
import type { Frames } from './frames.ts';
import type { LostContent } from './lost-content.ts';
import type { PendingUploads } from './pending-uploads.ts';
import type { ReadbackQueue } from './readback-queue.ts';
import { addRecipe, contentOf, loseContent, type Target, usageOf } from './records.ts';
import { STEP_BYTES, Step } from './step.ts';

/** The most that a log of GPU work may keep in memory. A target is copied at half of it, and `gpuDirty` past it. */
export const LOG_MAX_BYTES = 12 * 2 ** 20;
const UNIFORM_BYTES = 16;

/** A GPU call, and what it needs beside its sources and targets. Null if it cannot be made again. */
export type Recording = { command: Command; needs: Step[] } | null;

/** Whether a step that reads it could be made again. */
function isKept(source: Target): boolean {
  const content = contentOf(source);
  return content.reproducible && !content.streamed;
}

/**
 * Follows what the GPU reads and writes, and adds its writes to the recipes. Lost content is followed from source to
 * target, by the label of the resource where it began, until it reaches the canvas.
 */
export class GpuWrites {
  /** While there are any, each draw must look at its buffers. */
  readonly lostBuffers = new Set<Buffer>();
  /** Buffers that the app has yet to read, each with the serial numbers of the fences that answer for it. */
  readonly unread = new IterableWeakMap<Buffer, { readonly after: number; until?: number }>();

  constructor(
    private readonly frames: Frames,
    private readonly queue: ReadbackQueue,
    private readonly pending: PendingUploads,
    private readonly lostContent: LostContent,
  ) {}

  /** Notes that something reaches the canvas, and the lost content that it was made from. */
  present(lostWith: string | null): void {
    this.frames.drawsCanvas();
    if (lostWith) this.lostContent.report(`${lostWith} was used without its content`);
  }

  /** Notes that content is used, and names the first lost content among it. */
  read(sources: readonly Target[], sampled = true): string | null {
    const { frame, now, outage } = this.frames;
    let lostWith: string | null = null;
    for (const source of sources) {
      const content = contentOf(source);
      const usage = usageOf(source);
      if (content.expiredAt(frame)) loseContent(source);
      usage.used(frame, now, sampled);
      if (content.state === 'gpuDirty' && !usage.transient) this.queue.add(source);
      if (content.state === 'pending' && !outage) this.pending.flushRenderbuffer(source as Subresource);
      lostWith ??= content.lostWith;
    }
    return lostWith;
  }

  /** Notes that content is made from lost content, which `lostWith` names. */
  lose(target: Target, lostWith: string): void {
    loseContent(target, lostWith);
    if (target instanceof Buffer) this.lostBuffers.add(target);
  }

  /** Notes a write of any kind, before it changes the recipe. */
  touch(target: Target): void {
    const { frames } = this;
    frames.begin();
    usageOf(target).written(frames.frame, frames.now, frames.outage);
    if (target instanceof Buffer || !target.resource) return;
    target.resource.readFrame = -1;
    const { head } = contentOf(target);
    if (!head?.provisional || !head.shared) return;
    // No read-back will fill this upload in now, so the levels that were made from it need copies of their own.
    for (const level of target.resource.subresources)
      if (contentOf(level).head?.command.kind === 'generateMipmap') this.queue.add(level);
  }

  /** Notes a GPU write that is about to happen, and says whether it is worth recording. */
  prepare(targets: readonly Target[], replaces: boolean, lostInput: string | null): boolean {
    const { frame, now } = this.frames;
    const lostWith = (replaces ? null : this.read(targets, false)) ?? lostInput;
    let reproducible = true;
    let affordable = false;
    for (const target of targets) {
      const content = contentOf(target);
      const usage = usageOf(target);
      const first = usage.writes.frame !== frame || !usage.drawn;
      if (replaces) usage.replaced(frame, now);
      this.touch(target);
      if (replaces) content.replaced();
      else content.beginPart();
      usage.drawn = true;
      if (lostWith) this.lose(target, lostWith);
      if (target instanceof Buffer) {
        if (target.forReading) this.unread.set(target, { after: target.owner?.made ?? 0 });
      } else {
        if (first) this.lostContent.checkCapabilities(target);
        if (target.resource) target.resource.trackReads = true;
        else this.present(lostWith);
      }
      if (usage.transient) this.queue.cancel(target);
      else this.queue.add(target);
      reproducible &&= content.reproducible && (!usage.outgrewLog || this.frames.outage);
      affordable ||= usage.tokens >= 1 || (replaces && !usage.transient);
    }
    if (reproducible && affordable) return true;
    for (const target of targets) contentOf(target).dirtied();
    return false;
  }

  /** Adds a prepared write to the recipes of its targets. `record` is not called if a source has no recipe. */
  commit(targets: readonly Target[], sources: readonly Target[], record: () => Recording): void {
    const recording = sources.every(isKept) ? record() : null;
    const step = recording && this.stepFor(recording, targets, sources);
    for (const target of targets) {
      const usage = usageOf(target);
      usage.tokens = Math.max(0, usage.tokens - 1);
      if (step) contentOf(target).recorded(step);
      else contentOf(target).dirtied();
    }
  }

  /** A GPU write other than a draw: a clear, a blit or a copy. */
  write(target: Target, replaces: boolean, sources: readonly Target[], record: () => Recording): void {
    this.frames.begin();
    if (this.prepare([target], replaces, this.read(sources))) this.commit([target], sources, record);
  }

  /** Null if the log has no room for it. */
  private stepFor(
    { command, needs }: NonNullable<Recording>,
    targets: readonly Target[],
    sources: readonly Target[],
  ): Step | null {
    for (const target of targets) addRecipe(needs, target);
    for (const source of sources) addRecipe(needs, source);
    if (needs.some((need) => need.logBytes > LOG_MAX_BYTES)) return null;
    const step = new Step(command, needs);
    step.at = this.frames.now;
    budget().allocated(STEP_BYTES);
    step.logBytes += STEP_BYTES + (command.kind === 'draw' ? command.inputs.uniforms.length * UNIFORM_BYTES : 0);
    for (const need of needs) {
      step.logBytes += need.unclaimedBytes;
      need.unclaimedBytes = 0;
    }
    return step;
  }
}
