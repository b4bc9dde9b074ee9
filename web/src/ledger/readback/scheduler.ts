import { RetainedBitmap } from '../memory/bitmaps.ts';
import { enforceBudget, roomInBudget } from '../memory/budget.ts';
import type { Capabilities } from '../replay/capabilities.ts';
import type { CurrentContext } from '../state/context.ts';
import { Subresource } from '../state/image-resource.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import type { Frames } from '../tracking/frames.ts';
import type { Readable, ReadbackQueue } from '../tracking/readback-queue.ts';
import { contentOf, usageOf } from '../tracking/records.ts';
import { area } from '../webgl/rect.ts';
import { copyAll } from './copies.ts';
import { mipmapsAreSlow } from './mip-probe.ts';

/** How long something must rest before it is copied: briefly if nothing else could bring it back. */
const REST_MS = { gpuDirty: 50, recorded: 250, streamed: 500, undecided: 1000, optional: 300 };
/** What never rests is copied at this interval, or more rarely if that would read more than the rate. */
const BUSY_INTERVAL_MS = 1000;
const BUSY_BYTES_PER_MS = 4000;
/**
 * Pixel buffers in flight at once, but for what never rests, which must all be from one moment. The browser keeps two
 * or three times the largest batch for good, so what is not urgent goes in small ones.
 */
const BATCH_BYTES = { needed: 16 * 2 ** 20, optional: 2 * 2 ** 20 };

const sizeOf = (it: Readable): number => (it instanceof Subresource ? area(it) * 4 : it.size);
const totalSize = (all: Readable[]): number => all.reduce((sum, it) => sum + sizeOf(it), 0);
const writtenAt = (it: Readable): number => usageOf(it).writes.at;

/** A fact about the device, so it is measured once for the page. */
let slowMipmaps: boolean | null = null;

/** Decides when the queue's work is done. It keeps one timer, and none while there is nothing to do. */
export class ReadbackScheduler {
  private inFlight: readonly Readable[] = [];
  private timer: ReturnType<typeof setTimeout> | undefined;
  private timerAt = Infinity;
  private running: AbortController | null = null;

  constructor(
    private readonly context: CurrentContext,
    private readonly state: ShadowState,
    private readonly capabilities: Capabilities,
    private readonly frames: Frames,
    private readonly queue: ReadbackQueue,
  ) {}

  /** Nothing is due or in flight, but for what never rests. */
  get settled(): boolean {
    const { changed, mipLevels, uploads } = this.queue;
    const waiting = [...changed.keys(), ...mipLevels].some((it) => this.canRead(it) && !this.neverRests(it));
    const busy = [...changed.keys()].some((it) => this.neverRests(it) && performance.now() - writtenAt(it) < 250);
    return !waiting && !uploads.size && (busy || (!this.running && this.timerAt === Infinity));
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timerAt = Infinity;
    this.running?.abort();
    this.running = null;
    for (const it of this.inFlight) this.queue.add(it);
    this.inFlight = [];
  }

  /** Sets the timer. This runs after every frame, so it leaves early where there is nothing new to plan. */
  update(): void {
    const { context, queue } = this;
    if (slowMipmaps === false && queue.mipLevels.size) queue.mipLevels.clear();
    if (!context.adopted || context.suspended || this.running || queue.empty) return;
    const now = performance.now();
    if (this.timerAt <= now + REST_MS.gpuDirty) return;
    let at = queue.uploads.size ? now + REST_MS.optional : Infinity;
    for (const [, due] of this.dueTimes()) at = Math.min(at, due);
    if (at >= this.timerAt) return;
    clearTimeout(this.timer);
    this.timerAt = at;
    this.timer = setTimeout(() => void this.run(), at - now);
  }

  private neverRests(it: Readable): boolean {
    const usage = usageOf(it);
    return usage.writes.busyAt(this.frames.frame) || usage.periodicAt(this.frames.frame);
  }

  private canRead(it: Readable): boolean {
    if (!(it instanceof Subresource)) return it.size > 0;
    // Reading depth takes a draw, and a deleted program would not survive being set aside for it.
    if (it.aspect !== 'colour' && this.state.bindings.program?.deleted) return false;
    const { state } = contentOf(it);
    return state !== 'lost' && state !== 'pending' && this.capabilities.canRead(it, usageOf(it).drawn) && area(it) > 0;
  }

  private dueTimes(): [Readable, number][] {
    const { bindings } = this.state;
    // The ledger's own draws would count in a query, and pausing transform feedback needs its program.
    if (bindings.queries.size || bindings.feedback.active) return [];
    const changed = [...this.queue.changed].filter(([it]) => this.canRead(it));
    const lasting = changed.filter(([it]) => !contentOf(it).streamed);
    const interval = Math.max(BUSY_INTERVAL_MS, totalSize(lasting.map(([it]) => it)) / BUSY_BYTES_PER_MS);
    const oldest = lasting.reduce((first, [, since]) => Math.min(first, since), Infinity);
    const due = changed.map(([it, since]): [Readable, number] => {
      const { state, streamed } = contentOf(it);
      if (streamed) return [it, writtenAt(it) + REST_MS.streamed];
      const rest = REST_MS[usageOf(it).undecided ? 'undecided' : state === 'gpuDirty' ? state : 'recorded'];
      // With slow frames the pause between two looks like a rest.
      const earliest = this.neverRests(it) ? since + BUSY_INTERVAL_MS : 0;
      return [it, Math.min(Math.max(writtenAt(it) + rest, earliest), oldest + interval)];
    });
    for (const level of this.queue.mipLevels)
      if (this.canRead(level)) due.push([level, writtenAt(level) + REST_MS.optional]);
    return due;
  }

  private async run(): Promise<void> {
    const running = new AbortController();
    this.running = running;
    this.timerAt = Infinity;
    try {
      if (this.context.inOutage) return;
      await this.copyDue(running.signal);
      if (!running.signal.aborted) await this.reviewUploads(running.signal);
    } finally {
      if (this.running === running) this.running = null;
    }
    if (!this.context.inOutage) this.update();
  }

  private async copyDue(signal: AbortSignal): Promise<void> {
    const { context, state, frames, queue } = this;
    const dueNow = (): Readable[] => this.dueTimes().flatMap(([it, at]) => (at <= performance.now() + 1 ? [it] : []));
    let due = dueNow();
    if (due.length && !due.some((it) => queue.changed.has(it))) {
      slowMipmaps ??= await mipmapsAreSlow(context.gl, state, signal);
      if (signal.aborted || context.inOutage) return;
      if (!queue.mipLevelsFit) this.fitMipLevels();
      due = dueNow();
    }
    const needed = due.filter((it) => queue.changed.has(it));
    let bytes = 0;
    const batch = (needed.length ? needed : due).filter((it) => {
      const fits =
        bytes < BATCH_BYTES[needed.length ? 'needed' : 'optional'] || usageOf(it).writes.busyAt(frames.frame);
      bytes += sizeOf(it);
      return fits;
    });
    if (!batch.length) return;
    for (const it of batch) {
      queue.changed.delete(it);
      queue.mipLevels.delete(it as Subresource);
    }
    this.inFlight = needed.length ? batch : [];
    const arrived = await copyAll(context.gl, state, frames, batch, signal);
    if (!signal.aborted) this.inFlight = [];
    for (const it of batch) {
      const overtaken = !(it instanceof Subresource) && contentOf(it).state === 'gpuDirty';
      if (arrived && !overtaken) continue;
      if (needed.length) queue.add(it);
      else queue.addMipLevel(it as Subresource);
    }
  }

  /** Keeps the textures whose mip levels fit. Some of a texture's levels are of no use, since making one makes all. */
  private fitMipLevels(): void {
    const { mipLevels } = this.queue;
    let room = slowMipmaps ? roomInBudget() : 0;
    for (const resource of new Set([...mipLevels].map((level) => level.resource))) {
      const levels = resource?.subresources.filter((level) => mipLevels.has(level)) ?? [];
      room -= totalSize(levels);
      if (room < 0) for (const level of levels) mipLevels.delete(level);
    }
    this.queue.mipLevelsFit = true;
  }

  private async reviewUploads(signal: AbortSignal): Promise<void> {
    const uploads = [...this.queue.uploads];
    if (!uploads.length) return;
    const bitmaps = uploads.filter((data) => data instanceof RetainedBitmap);
    // A file that can no longer be read leaves its bitmap kept.
    for (const bitmap of bitmaps) await bitmap.fingerprint().catch(() => {});
    await enforceBudget(signal);
    if (signal.aborted) return;
    for (const bitmap of bitmaps) bitmap.dropFileIfOpen();
    for (const data of uploads) this.queue.uploads.delete(data);
  }
}
