import { type Droppable, enforceBudget, roomInBudget } from '../budget.ts';
import { NO_CONTEXT } from '../gl.ts';
import type { Mirror } from '../mirror.ts';
import type { Buffer } from '../objects/buffer.ts';
import { KeptBitmap } from '../sources/bitmaps.ts';
import { copyAll } from './copies.ts';
import { mipmapsAreSlow } from './mip-probe.ts';
import { Surface } from './surface.ts';

type Thing = Surface | Buffer;

/** How long something must rest before it is copied: briefly if nothing else could bring it back. */
const REST_MS = { behind: 50, recorded: 250, streamed: 500, undecided: 1000, optional: 300 };
/** What never rests is copied at this interval, or more rarely if that would read more than the rate. */
const BUSY_INTERVAL_MS = 1000;
const BUSY_BYTES_PER_MS = 4000;
/**
 * Pixel buffers in flight at once, but for things that never rest, which must all be from one moment. The browser keeps
 * two or three times the largest batch for good, so what is not urgent goes in small ones.
 */
const BATCH_BYTES = { needed: 16 * 2 ** 20, optional: 2 * 2 ** 20 };

const bytesOf = (thing: Thing): number => (thing instanceof Surface ? thing.width * thing.height * 4 : thing.size);
const totalBytes = (things: Thing[]): number => things.reduce((sum, thing) => sum + bytesOf(thing), 0);
/** It may live on in another object, but cannot be bound to be read. */
const isDeleted = (thing: Thing): boolean | undefined => (thing instanceof Surface ? thing.store : thing)?.deleted;
const restless = (thing: Thing, frame: number): boolean =>
  thing.pace.busyAt(frame) || (thing instanceof Surface && thing.renewedAt(frame));

/** A fact about the device, so it is measured once for the page. */
let slowMipmaps: boolean | null = null;

/** Decides when to read GPU-made content back. It keeps one timer, and none while there is nothing to do. */
export class Copier {
  /** What the GPU has changed since its last copy, and since when. */
  private readonly changed = new Map<Thing, number>();
  /** Mip levels that can be made again, so that a copy would only save time. */
  private readonly optional = new Set<Surface>();
  /** All of those are known to fit the budget. */
  private admitted = false;
  private inFlight: readonly Thing[] = [];
  private readonly sources = new Set<Droppable>();
  private timer: ReturnType<typeof setTimeout> | undefined;
  private timerAt = Infinity;
  private running: AbortController | null = null;

  constructor(private readonly mirror: Mirror) {}

  get settled(): boolean {
    const { frame } = this.mirror.frames;
    const waiting = [...this.changed.keys(), ...this.optional].filter(
      (it) => this.readable(it) && !restless(it, frame),
    );
    const busy = [...this.changed.keys()].some((it) => restless(it, frame) && performance.now() - it.pace.at < 250);
    return !waiting.length && !this.sources.size && (busy || (!this.running && this.timerAt === Infinity));
  }

  want(thing: Thing): void {
    if (isDeleted(thing)) return;
    if (!this.changed.has(thing)) this.changed.set(thing, this.mirror.frames.now);
  }

  /** Notes that the GPU writes a buffer. */
  fed(buffer: Buffer | null | undefined): void {
    if (!buffer) return;
    const { frames } = this.mirror;
    frames.begin();
    buffer.behind = true;
    buffer.gpuWrites++;
    buffer.pace.note(frames.frame, frames.now);
    this.want(buffer);
  }

  isWanted(thing: Thing): boolean {
    return this.changed.has(thing);
  }

  offer(surface: Surface): void {
    if (slowMipmaps !== false && !isDeleted(surface)) this.optional.add(surface);
    this.admitted = false;
  }

  /** Something that the budget may drop has just been uploaded. */
  review(source: Droppable): void {
    if (!this.mirror.listener) return;
    this.sources.add(source);
    this.admitted = false;
    this.mirror.frames.begin();
  }

  drop(thing: Thing): void {
    this.changed.delete(thing);
    if (!(thing instanceof Surface)) return;
    this.optional.delete(thing);
    thing.lastCopy = null;
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timerAt = Infinity;
    this.running?.abort();
    this.running = null;
    for (const thing of this.inFlight) this.want(thing);
    this.inFlight = [];
  }

  forget(): void {
    this.stop();
    for (const things of [this.changed, this.optional, this.sources]) things.clear();
  }

  wake(): void {
    const { mirror } = this;
    if (!mirror.listener || mirror.gl === NO_CONTEXT || this.running) return;
    // This runs after every frame, so it leaves early where there is nothing new to plan.
    if (!(this.changed.size + this.optional.size + this.sources.size)) return;
    const now = performance.now();
    if (this.timerAt <= now + REST_MS.behind) return;
    let at = this.sources.size ? now + REST_MS.optional : Infinity;
    for (const [, due] of this.schedule()) at = Math.min(at, due);
    if (at >= this.timerAt) return;
    clearTimeout(this.timer);
    this.timerAt = at;
    this.timer = setTimeout(() => void this.run(), at - now);
  }

  private readable(thing: Thing): boolean {
    if (!(thing instanceof Surface)) return thing.size > 0;
    // Reading depth takes a draw, and a deleted program would not survive being set aside for it.
    if (thing.aspect !== 'colour' && this.mirror.bindings.program?.deleted) return false;
    if (thing.missing || thing.deferred || thing.store?.dormant || thing.store?.late) return false;
    return this.mirror.capabilities.canRead(thing) && thing.width * thing.height > 0;
  }

  /** When each thing is due. */
  private schedule(): [Thing, number][] {
    const { frames, bindings } = this.mirror;
    // The ledger's own draws would count in a query, and pausing transform feedback needs its program.
    if (bindings.queries.size || bindings.feedback.active) return [];
    const changed = [...this.changed].filter(([thing]) => this.readable(thing));
    const lasting = changed.filter(([thing]) => !(thing instanceof Surface && thing.streamed));
    const interval = Math.max(BUSY_INTERVAL_MS, totalBytes(lasting.map(([thing]) => thing)) / BUSY_BYTES_PER_MS);
    const oldest = lasting.reduce((first, [, since]) => Math.min(first, since), Infinity);
    const due = changed.map(([thing, since]): [Thing, number] => {
      const surface = thing instanceof Surface ? thing : null;
      if (surface?.streamed) return [thing, thing.pace.at + REST_MS.streamed];
      const rest = REST_MS[surface?.undecided ? 'undecided' : thing.behind ? 'behind' : 'recorded'];
      // With slow frames the pause between two looks like a rest.
      const earliest = restless(thing, frames.frame) ? since + BUSY_INTERVAL_MS : 0;
      return [thing, Math.min(Math.max(thing.pace.at + rest, earliest), oldest + interval)];
    });
    for (const surface of this.optional)
      if (this.readable(surface)) due.push([surface, surface.pace.at + REST_MS.optional]);
    return due;
  }

  private async run(): Promise<void> {
    const running = new AbortController();
    this.running = running;
    this.timerAt = Infinity;
    try {
      if (this.mirror.inOutage) return;
      await this.copyDue(running.signal);
      if (!running.signal.aborted) await this.reviewSources(running.signal);
    } finally {
      if (this.running === running) this.running = null;
    }
    if (!this.mirror.inOutage) this.wake();
  }

  private async copyDue(signal: AbortSignal): Promise<void> {
    const dueNow = (): Thing[] =>
      this.schedule().flatMap(([thing, at]) => (at <= performance.now() + 1 ? [thing] : []));
    let due = dueNow();
    if (due.length && !due.some((thing) => this.changed.has(thing))) {
      slowMipmaps ??= await mipmapsAreSlow(this.mirror, signal);
      if (signal.aborted || this.mirror.inOutage) return;
      if (!this.admitted) this.admitOptional();
      due = dueNow();
    }
    const needed = due.filter((thing) => this.changed.has(thing));
    let bytes = 0;
    const batch = (needed.length ? needed : due).filter((thing) => {
      const fits =
        bytes < BATCH_BYTES[needed.length ? 'needed' : 'optional'] || thing.pace.busyAt(this.mirror.frames.frame);
      bytes += bytesOf(thing);
      return fits;
    });
    if (!batch.length) return;
    for (const thing of batch) {
      this.changed.delete(thing);
      this.optional.delete(thing as Surface);
    }
    this.inFlight = needed.length ? batch : [];
    const arrived = await copyAll(this.mirror, batch, signal);
    if (!signal.aborted) this.inFlight = [];
    for (const thing of batch) {
      const overtaken = !(thing instanceof Surface) && thing.behind;
      if (arrived && !overtaken) continue;
      if (needed.length) this.want(thing);
      else this.offer(thing as Surface);
    }
  }

  /** Keeps the textures whose mip levels fit. Some of a texture's levels are of no use, since making one makes all. */
  private admitOptional(): void {
    let room = slowMipmaps ? roomInBudget() : 0;
    for (const store of new Set([...this.optional].map((surface) => surface.store))) {
      const levels = store?.surfaces.filter((surface) => this.optional.has(surface)) ?? [];
      room -= totalBytes(levels);
      if (room < 0) for (const surface of levels) this.optional.delete(surface);
    }
    this.admitted = true;
  }

  private async reviewSources(signal: AbortSignal): Promise<void> {
    const sources = [...this.sources];
    if (!sources.length) return;
    const bitmaps = sources.filter((source) => source instanceof KeptBitmap);
    // A file that can no longer be read leaves its bitmap kept.
    for (const bitmap of bitmaps) await bitmap.fingerprint().catch(() => {});
    await enforceBudget(signal);
    if (signal.aborted) return;
    for (const bitmap of bitmaps) bitmap.settle();
    for (const source of sources) this.sources.delete(source);
  }
}
