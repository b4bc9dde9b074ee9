import { budget } from './memory/budget.ts';
import { type Account, type Retained, totalBytes } from './memory/retained.ts';
import { bypassProxy } from './proxy/bypass.ts';
import { createContextProxy } from './proxy/context-proxy.ts';
import { createForwarder } from './proxy/forwarder.ts';
import { LastFrame } from './readback/last-frame.ts';
import { Reader } from './readback/reader.ts';
import { ReadbackScheduler } from './readback/scheduler.ts';
import { Capabilities } from './replay/capabilities.ts';
import { QueryContext } from './replay/query-context.ts';
import { Planner } from './restore/plan.ts';
import { Restorer } from './restore/restore.ts';
import { CurrentContext } from './state/context.ts';
import { type GlObject, objectsBetween, retireHandles } from './state/gl-objects.ts';
import { ShadowState } from './state/shadow-state.ts';
import { BufferWrites } from './tracking/buffers.ts';
import { ByteWrites } from './tracking/byte-writes.ts';
import { allRestorable } from './tracking/context-loss.ts';
import { CpuWrites } from './tracking/cpu-writes.ts';
import { Draws } from './tracking/draws.ts';
import { FailedReads } from './tracking/failed-reads.ts';
import { Frames } from './tracking/frames.ts';
import { GpuWrites } from './tracking/gpu-writes.ts';
import { LostContent } from './tracking/lost-content.ts';
import { Mipmaps } from './tracking/mipmaps.ts';
import { PendingUploads } from './tracking/pending-uploads.ts';
import { PipelineWarmup } from './tracking/pipeline-warmup.ts';
import { ReadbackQueue } from './tracking/readback-queue.ts';
import { retainedIn } from './tracking/records.ts';
import { Reflection } from './tracking/reflection.ts';
import { RenderTargets } from './tracking/render-targets.ts';
import { Storage } from './tracking/storage.ts';
import { Uploads } from './tracking/uploads.ts';
import { Validator } from './tracking/validator.ts';
import type { Gl } from './webgl/gl.ts';

export interface LedgerListener {
  /** A run of calls has drawn to the canvas on a live context. It is still the same task: the canvas can be read. */
  drawn?(): void;
  /** The same on a context that has died, and whose lost event is yet to come. */
  drawnInVain?(): void;
  /** A run of calls has written or drawn something. `inOutage` says that it began with no context. */
  used?(inOutage: boolean): void;
  /** Another listener has adopted the ledger, or none has it any more. */
  disowned?(): void;
  /** A frame can be had at any time, so the last one need not be kept. */
  drawsOnRequest?(): boolean;
  /** What is on the context is wrong, and a restore on another would be right. */
  needsRestore?(why: string): void;
  /** The page is over its budget and has no disk, so a loss may now cost content. It is said once. */
  uncovered?(detail: string): void;
}

/** Shared by all copies of the runtime in a page, so that none wraps a context twice. */
const LEDGER = Symbol.for('scenerevive.ledger');

function* concat(...lists: Iterable<Retained | null>[]): Generator<Retained | null> {
  for (const list of lists) yield* list;
}

/** Stands between an engine and WebGL, and keeps what it takes to make everything again on another context. */
export class Ledger {
  /** What the engine holds: one object for good, with handles that outlive every context. */
  readonly gl: Gl;
  readonly #context: CurrentContext;
  readonly #state: ShadowState;
  readonly #frames: Frames;
  readonly #lostContent: LostContent;
  readonly #queryContext: QueryContext;
  readonly #scheduler: ReadbackScheduler;
  readonly #restorer: Restorer;
  readonly #lastFrame: LastFrame;
  readonly #account: Account;
  /** Starts from nothing, as a plain context does after a loss. */
  readonly #reset: () => void;
  /** Null until a view adopts the ledger. */
  #listener: LedgerListener | null = null;
  #unadopted: AbortController | null = null;
  #uncovered: string | null = null;
  /** `gl` passes every call straight on, and nothing can be restored any more. */
  bypassed = false;
  #lastPlainEvent: Event | undefined;

  /** Every part is made here, after those that it uses. `canvas` is the app's, if `real` is on a replacement. */
  constructor(real: Gl, canvas?: HTMLCanvasElement) {
    const context = new CurrentContext(real, canvas);
    const state = new ShadowState(real.drawingBufferWidth, real.drawingBufferHeight);
    const capabilities = new Capabilities(real);
    const queryContext = new QueryContext(context.webgl1, context.attributes, capabilities.extensions);

    const frames = new Frames(
      context,
      () => this.#lastFrame.begin(),
      (drewCanvas) => this.#frameEnded(drewCanvas),
    );
    const lostContent = new LostContent(capabilities);
    const validator = new Validator(context, state, capabilities, queryContext);
    const failedReads = new FailedReads(context);
    const queue = new ReadbackQueue(frames);
    const pending = new PendingUploads(context, state, {
      uploaded: () => this.#scheduler.update(),
      failed: (why) => this.#listener?.needsRestore?.(why),
    });
    const reflection = new Reflection(context, queryContext, pending, lostContent);
    const warmup = new PipelineWarmup(state, frames);
    const targets = new RenderTargets(context, state, queue);
    const gpuWrites = new GpuWrites(frames, queue, pending, lostContent);
    const cpuWrites = new CpuWrites(frames, queue, gpuWrites);
    const byteWrites = new ByteWrites(frames, capabilities, cpuWrites, failedReads);
    const buffers = new BufferWrites(cpuWrites, byteWrites, gpuWrites);
    const draws = new Draws(state, frames, targets, gpuWrites, reflection, warmup, validator);
    const storage = new Storage(state, queue, lostContent);
    const mipmaps = new Mipmaps(frames, queue, storage, gpuWrites, cpuWrites);
    const uploads = new Uploads(context, state, frames, capabilities, cpuWrites, byteWrites, gpuWrites);

    const planner = new Planner(state, capabilities, frames, queue);
    const reader = new Reader(context, state, frames);
    this.#scheduler = new ReadbackScheduler(context, state, capabilities, frames, queue, reader);
    this.#restorer = new Restorer(context, state, capabilities, planner, pending, warmup, lostContent, gpuWrites);
    const keepsLastFrame = (): boolean => lostContent.recordable && !this.#listener?.drawsOnRequest?.();
    this.#lastFrame = new LastFrame(context, state, targets, queue, reader, keepsLastFrame);
    this.#state = state;
    this.#context = context;
    this.#frames = frames;
    this.#lostContent = lostContent;
    this.#queryContext = queryContext;
    this.#account = {
      retained: () => concat([...reader.bands.values(), this.#lastFrame.retained], retainedIn(state)),
      uncovered: (detail) => {
        if (!this.#uncovered) this.#listener?.uncovered?.(detail);
        this.#uncovered ??= detail;
      },
    };
    budget().open(this.#account);
    this.#reset = (): void => {
      state.reset(context.gl.drawingBufferWidth, context.gl.drawingBufferHeight);
      this.#scheduler.stop();
      this.#lastFrame.suspend();
      for (const part of [targets, queue, warmup, gpuWrites.lostBuffers]) part.clear();
      // A bypass leaves the context alive, and its extensions with it.
      if (!this.bypassed || this.#lastPlainEvent) capabilities.reset(context.gl);
    };

    const proxy = createContextProxy({
      ...createForwarder(context, state, pending),
      ...{ context, state, capabilities, queryContext, frames, lostContent, queue, pending, reflection },
      ...{ warmup, targets, gpuWrites, buffers, draws, storage, mipmaps, uploads, validator, failedReads },
    });
    this.gl = Object.defineProperty(proxy, LEDGER, { value: this });
    this.#actAsPlainContext();
  }

  static of(gl: unknown): Ledger | undefined {
    return (gl as Record<symbol, Ledger> | null | undefined)?.[LEDGER];
  }

  /** Null from `suspend` until `restore` has finished. */
  get real(): Gl | null {
    return this.#context.suspended ? null : this.#context.gl;
  }

  /** Names a resource that has been used without its content, or a call that no restore can repeat. */
  get lostContent(): string | null {
    return this.#lostContent.reason;
  }

  /** The engine has made no object. */
  get empty(): boolean {
    return this.#state.objects.list().length === 0;
  }

  /** The present run of calls has drawn to the canvas. */
  get drewCanvas(): boolean {
    return this.#frames.drewCanvas;
  }

  /** The draw calls of the last frame that drew to the canvas. */
  get drawsInLastFrame(): number {
    return this.#frames.shownDraws;
  }

  /** No read-back is due or in flight, but for what changes in every frame. */
  get settled(): boolean {
    return this.#scheduler.settled && this.#lastFrame.settled;
  }

  /** The picture on the canvas would come back with no new frame. */
  get hasLastFrame(): boolean {
    return this.#lastFrame.kept;
  }

  /** Has the last frame on the canvas, to be read in this task. False if it is not known. */
  repeatFrame(): boolean {
    return this.#lastFrame.repeat();
  }

  /** What it keeps in memory, or keeps alive there. */
  get bytes(): number {
    return totalBytes(this.#account.retained());
  }

  /** Names what the last restore could bring back only nearly. */
  get inexact(): string | undefined {
    return this.#restorer.inexact;
  }

  /** How many ms of drawing the last restore lost, and the app has not replaced since. A later restore counts anew. */
  reportRollback(): number {
    return this.#restorer.reportRollback();
  }

  /** Reads back whatever only the GPU holds. True if a restore would lose nothing at the moment that it resolves. */
  async backUp(signal: AbortSignal): Promise<boolean> {
    await Promise.all([this.#scheduler.flush(signal), this.#lastFrame.read(true)]);
    await budget().review();
    const state = this.#state;
    if (signal.aborted || this.#context.inOutage || !this.#lostContent.recordable || this.#lastFrame.unsaved)
      return false;
    // What only a URL holds counts as repeatable, but the network may be gone by the restore.
    return !this.#uncovered && allRestorable(state.targetsOf(state.reachable()));
  }

  /** How many objects the app has created so far. */
  get objectCount(): number {
    return this.#state.objects.made;
  }

  /** What is left of the objects that were created between two values of `objectCount`. */
  objectsBetween(before: number, after: number): GlObject[] {
    return objectsBetween(this.#state.objects, before, after);
  }

  /** Call it before `dispose`. `onUse` then hears of each call, on any context, that names one of its handles. */
  retireHandles(onUse: () => void): void {
    retireHandles(this.#state.objects, onUse);
  }

  /** Moves all that it keeps to disk, if there is one. Call it when suspended. */
  evictAll(): Promise<void> {
    return budget().review(this.#account);
  }

  /**
   * From now on `gl` never looks lost, and what is done to it in an outage is kept. Events and canvases are the
   * adopter's business. Returns the undo.
   */
  adopt(listener: LedgerListener): () => void {
    this.#unadopted?.abort();
    this.#listener?.disowned?.();
    this.#listener = listener;
    this.#context.adopted = true;
    // Later, since the adopter may not be ready to hear it.
    queueMicrotask(() => this.#uncovered && listener.uncovered?.(this.#uncovered));
    this.#scheduler.update();
    void this.#lastFrame.read();
    return () => {
      if (this.#listener !== listener) return;
      this.#disown();
      this.#actAsPlainContext();
    };
  }

  /** Lets go of every handle of the present context, after a loss or to give the context up. */
  suspend(): void {
    this.#scheduler.stop();
    this.#lastFrame.suspend();
    this.#restorer.suspend();
  }

  /** Makes everything again on a fresh or a restored context. Rejects with a `RestoreError`, or the signal's reason. */
  async restore(real: Gl, signal: AbortSignal): Promise<void> {
    this.suspend();
    this.#lastFrame.prepareRestore();
    await this.#restorer.restore(real, signal);
    this.#lastFrame.restored();
    this.#queryContext.release();
    this.#scheduler.update();
  }

  /** Forgets every object, and stands on `real` as on a plain context that has been lost. Call it when not adopted. */
  abandon(real: Gl): void {
    this.suspend();
    this.#context.gl = real;
    this.#reset();
  }

  /** Hears of a loss or a restore that is the engine's. It must do so before the engine does, and counts each once. */
  readonly onPlainEvent = (event: Event): void => {
    if (event !== this.#lastPlainEvent) this.#reset();
    this.#lastPlainEvent = event;
  };

  /** Frees everything. `gl` then acts as a lost context. */
  dispose(): void {
    this.#unadopted?.abort();
    this.#disown();
    this.suspend();
    this.#reset();
    budget().close(this.#account);
  }

  #frameEnded(drewCanvas: boolean): void {
    const { inOutage, suspended } = this.#context;
    if (drewCanvas) this.#lastFrame.end();
    this.#scheduler.update();
    this.#listener?.used?.(this.#frames.outage);
    if (drewCanvas && !inOutage) this.#listener?.drawn?.();
    else if (drewCanvas && !suspended) this.#listener?.drawnInVain?.();
  }

  /** Frees everything for good, and leaves `gl` working as a plain context. */
  bypass(): void {
    if (this.bypassed) return;
    const state = this.#state;
    this.bypassed = true;
    this.#lastPlainEvent = undefined;
    this.#unadopted?.abort();
    this.#disown();
    bypassProxy(this.gl, this.#context.gl, state.objects);
    // The engine's handles keep their records alive.
    for (const target of state.targetsOf(state.reachable())) target.tracking = null;
    this.#reset();
    budget().close(this.#account);
    this.#actAsPlainContext();
  }

  #disown(): void {
    this.#listener?.disowned?.();
    this.#listener = null;
    this.#context.adopted = false;
    this.#scheduler.stop();
    this.#queryContext.release();
  }

  /** With nobody to restore it, a loss is the engine's to handle, and takes every object. */
  #actAsPlainContext(): void {
    this.#unadopted = new AbortController();
    const options = { capture: true, signal: this.#unadopted.signal };
    for (const type of ['webglcontextlost', 'webglcontextrestored'])
      this.gl.canvas.addEventListener(type, this.onPlainEvent, options);
  }
}
