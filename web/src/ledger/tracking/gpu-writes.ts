import type { Command } from '../replay/commands.ts';
import type { Subresource } from '../state/image-resource.ts';
import type { Frames } from './frames.ts';
import type { LostContent } from './lost-content.ts';
import type { PendingUploads } from './pending-uploads.ts';
import type { ReadbackQueue } from './readback-queue.ts';
import { contentOf, loseContent, recipeOf, usageOf } from './records.ts';
import { newStep, type Step } from './step.ts';

/** The longest recipe. Content that outgrows it before a copy is made is `gpuDirty` until one is. */
const DEPTH_MAX = 2048;

/** A GPU call, and what it needs beside its sources and targets. Null if it cannot be made again. */
export type Recording = { command: Command; needs: readonly Step[] } | null;

/**
 * Follows what the GPU reads and writes, and adds its writes to the recipes. Lost content is followed from source to
 * target, by the label of the resource where it began, until it reaches the canvas.
 */
export class GpuWrites {
  constructor(
    private readonly frames: Frames,
    private readonly queue: ReadbackQueue,
    private readonly pending: PendingUploads,
    private readonly lostContent: LostContent,
  ) {}

  /** Notes that something reaches the canvas, and the lost content that it was made from. */
  present(lostWith: string | null): void {
    this.frames.drewCanvas = true;
    if (lostWith) this.lostContent.report(`${lostWith} was used without its content`);
  }

  /** Notes that subresources are used, and names the first lost content among them. */
  read(subresources: readonly Subresource[], sampled = true): string | null {
    const { frame, now, outage } = this.frames;
    let lostWith: string | null = null;
    for (const subresource of subresources) {
      const content = contentOf(subresource);
      const usage = usageOf(subresource);
      if (content.expiredAt(frame)) loseContent(subresource);
      usage.used(frame, now, sampled);
      if (content.state === 'gpuDirty' && !usage.transient) this.queue.add(subresource);
      if (content.state === 'pending' && !outage) this.pending.flushRenderbuffer(subresource);
      lostWith ??= content.lostWith;
    }
    return lostWith;
  }

  /** Notes a write of any kind. */
  touch(subresource: Subresource): void {
    const { frames } = this;
    frames.begin();
    usageOf(subresource).written(frames.frame, frames.now, frames.outage);
    if (subresource.resource) subresource.resource.readFrame = -1;
  }

  /** Notes a GPU write that is about to happen, and says whether it is worth recording. */
  prepare(targets: readonly Subresource[], replaces: boolean, lostInput: string | null): boolean {
    const { frame } = this.frames;
    const lostWith = (replaces ? null : this.read(targets, false)) ?? lostInput;
    let reproducible = true;
    let affordable = false;
    for (const target of targets) {
      const content = contentOf(target);
      const usage = usageOf(target);
      if (replaces) {
        usage.replaced(frame);
        content.replaced();
      }
      if (usage.writes.frame !== frame) {
        usage.drawn = true;
        this.lostContent.checkCapabilities(target);
      }
      this.touch(target);
      if (lostWith) content.lost(lostWith);
      if (target.resource) target.resource.trackReads = true;
      else this.present(lostWith);
      if (usage.transient) this.queue.cancel(target);
      else this.queue.add(target);
      reproducible &&= content.reproducible;
      affordable ||= usage.tokens >= 1 || (replaces && !usage.transient);
    }
    if (reproducible && affordable) return true;
    for (const target of targets) contentOf(target).dirtied();
    return false;
  }

  /** Adds a prepared write to the recipes of its targets. */
  commit(targets: readonly Subresource[], sources: readonly Subresource[], recording: Recording): void {
    const known = recording && sources.every((source) => contentOf(source).reproducible);
    const step =
      known && newStep(recording.command, [...recording.needs, ...[...targets, ...sources].flatMap(recipeOf)]);
    for (const target of targets) {
      const usage = usageOf(target);
      usage.tokens = Math.max(0, usage.tokens - 1);
      if (step && step.depth <= DEPTH_MAX) contentOf(target).recorded(step);
      else contentOf(target).dirtied();
    }
  }

  /** A GPU write other than a draw: a clear, a blit or a copy. */
  write(target: Subresource, replaces: boolean, sources: readonly Subresource[], record: () => Recording): void {
    if (this.prepare([target], replaces, this.read(sources))) this.commit([target], sources, record());
  }
}
