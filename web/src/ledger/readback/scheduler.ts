import { budget } from '../memory/budget.ts';
import type { Capabilities } from '../replay/capabilities.ts';
import { Buffer } from '../state/buffer.ts';
import type { CurrentContext } from '../state/context.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import type { Texture } from '../state/texture.ts';
import type { Frames } from '../tracking/frames.ts';
import type { ReadbackQueue } from '../tracking/readback-queue.ts';
import { contentOf, type Target, usageOf } from '../tracking/records.ts';
import { SAMPLED } from '../webgl/formats.ts';
import { area } from '../webgl/rect.ts';
import { dueTimes, neverRests, REST_MS, sizeOf } from './due-times.ts';
import { cacheMipLevels } from './mip-cache.ts';
import { type Reader, startCopy } from './reader.ts';

/** What is set aside on the GPU at once, but for what never rests, which must all be from one moment. */
const BATCH = { bytes: 8 * 2 ** 20, items: 64 };
const MIP_REST_MS = 300;

/** Decides when the queue's work is done. It keeps one timer, and none while there is nothing to do. */
export class ReadbackScheduler {
  private inFlight: readonly Target[] = [];
  private timer: ReturnType<typeof setTimeout> | undefined;
  private timerAt = Infinity;
  private running: AbortController | null = null;

  constructor(
    private readonly context: CurrentContext,
    private readonly state: ShadowState,
    private readonly capabilities: Capabilities,
    private readonly frames: Frames,
    private readonly queue: ReadbackQueue,
    private readonly reader: Reader,
  ) {}

  /** Nothing is due or in flight, but for what never rests. */
  get settled(): boolean {
    const { frame } = this.frames;
    const changed = this.queue.changed.keys();
    const restless = (it: Target): boolean => neverRests(it, frame) && performance.now() - usageOf(it).writes.at < 250;
    const waiting =
      changed.some((it) => this.canRead(it) && !neverRests(it, frame)) || this.restingTextures(Infinity).length > 0;
    return !waiting && (changed.some(restless) || (!this.running && this.timerAt === Infinity && budget().settled));
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timerAt = Infinity;
    this.running?.abort();
    this.running = null;
    for (const it of this.inFlight) this.queue.add(it);
    this.inFlight = [];
  }

  /** Call when there may be new work. This runs after every frame, so it leaves all planning to the timer. */
  update(): void {
    const { queue } = this;
    if (!queue.empty) this.wakeAt(performance.now() + (queue.urgent.size ? 0 : REST_MS.unsaved));
  }

  /** Reads all that has changed back at once. It waits for the GPU and not for timers, which a hidden page slows. */
  async flush(signal: AbortSignal): Promise<void> {
    this.stop();
    await this.exclusively(async (stopped) => {
      const waiting = new Set(this.readable());
      while (waiting.size && !signal.aborted && !stopped.aborted && !this.context.inOutage) {
        const batch = this.batchOf(this.readable().filter((it) => waiting.has(it)));
        if (!batch.length) return;
        for (const it of batch) waiting.delete(it);
        await this.copy(batch, stopped, true);
      }
    });
    this.update();
  }

  private wakeAt(at: number): void {
    if (at >= this.timerAt || this.running || !this.context.adopted || this.context.suspended) return;
    clearTimeout(this.timer);
    this.timerAt = at;
    this.timer = setTimeout(() => void this.run(), at - performance.now());
  }

  private canRead(it: Target): boolean {
    const { state, head } = contentOf(it);
    if (state === 'lost' || state === 'pending' || !area(it)) return false;
    if (it instanceof Buffer) return this.capabilities.canReadBuffers;
    // Reading depth takes a draw, and a deleted program would not survive being set aside for it.
    if ((it.aspect !== 'colour' || it.transfer === SAMPLED) && this.state.bindings.program?.deleted) return false;
    const { drawn } = usageOf(it);
    const attachable = drawn || head?.command.kind === 'generateMipmap';
    return attachable ? this.capabilities.canRead(it, drawn) : this.capabilities.canReadUpload(it);
  }

  /** The ledger's own draws would count in a query, and pausing transform feedback needs its program. */
  private get interruptible(): boolean {
    const { queries, feedback } = this.state.bindings;
    return !queries.size && !feedback.active;
  }

  private readable(): Target[] {
    return this.interruptible ? this.queue.changed.keys().filter((it) => this.canRead(it)) : [];
  }

  /** Those whose mip levels were last made long enough before `now`. */
  private restingTextures(now: number): Texture[] {
    const rests = ({ subresources: [base], pending }: Texture): boolean =>
      !pending && !neverRests(base, this.frames.frame) && usageOf(base).writes.at + MIP_REST_MS <= now;
    return this.interruptible ? this.queue.mipmapped.keys().filter(rests) : [];
  }

  private batchOf(due: Target[]): Target[] {
    let bytes = 0;
    return due.filter((it, index) => {
      const fits = bytes < BATCH.bytes && index < BATCH.items;
      bytes += sizeOf(it);
      return fits || usageOf(it).continuousAt(this.frames.frame);
    });
  }

  private async run(): Promise<void> {
    const { context, state, queue, reader } = this;
    this.timerAt = Infinity;
    if (context.inOutage) return;
    const now = performance.now();
    const changed = this.readable();
    const times = dueTimes(changed, (it) => queue.changed.get(it) as number, this.frames.frame);
    const due = changed.filter((it, at) => times[at] <= now + 1 || queue.urgent.has(it));
    queue.urgent.clear();
    const [texture] = due.length ? [] : this.restingTextures(now);
    if (!due.length && !texture) {
      const next = times.reduce((first, at) => Math.min(first, at), Infinity);
      this.wakeAt(this.restingTextures(Infinity).length ? Math.min(next, now + MIP_REST_MS) : next);
      return;
    }
    await this.exclusively((signal) =>
      texture
        ? cacheMipLevels(context.gl, state, queue, reader, texture, signal)
        : this.copy(this.batchOf(due), signal),
    );
    if (!context.inOutage) this.wakeAt(performance.now());
  }

  private async exclusively(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    const running = new AbortController();
    this.running = running;
    try {
      await work(running.signal);
    } finally {
      if (this.running === running) this.running = null;
    }
  }

  private async copy(batch: Target[], signal: AbortSignal, blocking = false): Promise<void> {
    for (const it of batch) this.queue.changed.delete(it);
    this.inFlight = batch;
    const arrived = await this.reader.read((replay) => batch.map((it) => startCopy(replay, it)), signal, blocking);
    if (signal.aborted) return;
    this.inFlight = [];
    if (!arrived) for (const it of batch) this.queue.add(it);
  }
}
