import { type Account, closeAccount, openAccount, totalBytes } from './memory/budget.ts';
import { createContextProxy } from './proxy/context-proxy.ts';
import { createForwarder } from './proxy/forwarder.ts';
import { ReadbackScheduler } from './readback/scheduler.ts';
import { Capabilities } from './replay/capabilities.ts';
import { QueryContext } from './replay/query-context.ts';
import { Planner } from './restore/plan.ts';
import { Restorer } from './restore/restore.ts';
import { CurrentContext } from './state/context.ts';
import { ShadowState } from './state/shadow-state.ts';
import { BufferWrites } from './tracking/buffers.ts';
import { Draws } from './tracking/draws.ts';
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
import type { Gl } from './webgl/gl.ts';

export interface LedgerListener {
  /** A run of calls has drawn to the canvas on a live context. It is still the same task: the canvas can be read. */
  drawn?(): void;
  /** What is on the context is wrong, and a restore on another would be right. */
  needsRestore?(why: string): void;
}

/** Shared by all copies of the runtime in a page, so that none wraps a context twice. */
const LEDGER = Symbol.for('scenerevive.ledger');

/** Stands between an engine and WebGL, and keeps what it takes to make everything again on another context. */
export class Ledger {
  /** What the engine holds: one object for good, with handles that outlive every context. */
  readonly gl: Gl;
  readonly #context: CurrentContext;
  readonly #frames: Frames;
  readonly #lostContent: LostContent;
  readonly #queryContext: QueryContext;
  readonly #scheduler: ReadbackScheduler;
  readonly #restorer: Restorer;
  readonly #account: Account;
  /** Starts from nothing, as a plain context does after a loss. */
  readonly #reset: () => void;
  readonly #lifetime = new AbortController();
  /** Null until a view adopts the ledger. */
  #listener: LedgerListener | null = null;
  #unadopted: AbortController | null = null;

  /** Every part is made here, after those that it uses. */
  constructor(real: Gl) {
    const context = new CurrentContext(real);
    const state = new ShadowState(real.drawingBufferWidth, real.drawingBufferHeight);
    const capabilities = new Capabilities(real);
    const queryContext = new QueryContext(context.attributes, capabilities.extensions);

    const frames = new Frames(context, (drewCanvas) => {
      this.#scheduler.update();
      if (drewCanvas && !context.inOutage) this.#listener?.drawn?.();
    });
    const lostContent = new LostContent(capabilities);
    const queue = new ReadbackQueue(context, frames);
    const pending = new PendingUploads(context, state, {
      uploaded: () => this.#scheduler.update(),
      failed: (why) => this.#listener?.needsRestore?.(why),
    });
    const reflection = new Reflection(context, queryContext, pending, lostContent);
    const warmup = new PipelineWarmup(state, frames);
    const targets = new RenderTargets(context, state, queue);
    const gpuWrites = new GpuWrites(frames, queue, pending, lostContent);
    const buffers = new BufferWrites(frames, queue);
    const draws = new Draws(state, frames, targets, gpuWrites, buffers, reflection, warmup);
    const storage = new Storage(state, queue, lostContent);
    const mipmaps = new Mipmaps(frames, queue, storage, gpuWrites);
    const uploads = new Uploads(state, frames, queue, gpuWrites, lostContent, this.#lifetime.signal);

    const planner = new Planner(state, capabilities, frames, queue);
    this.#scheduler = new ReadbackScheduler(context, state, capabilities, frames, queue);
    this.#restorer = new Restorer(context, state, capabilities, planner, pending, warmup, lostContent);
    this.#context = context;
    this.#frames = frames;
    this.#lostContent = lostContent;
    this.#queryContext = queryContext;
    this.#account = () => retainedIn(state);
    this.#reset = (): void => {
      state.reset(context.gl.drawingBufferWidth, context.gl.drawingBufferHeight);
      this.#scheduler.stop();
      for (const part of [targets, queue, warmup]) part.clear();
      capabilities.reset();
    };

    const proxy = createContextProxy({
      ...createForwarder(context, state, pending),
      ...{ context, state, capabilities, queryContext, frames, lostContent, queue, pending, reflection },
      ...{ warmup, targets, gpuWrites, buffers, draws, storage, mipmaps, uploads },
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

  /** The present run of calls has drawn to the canvas. */
  get drewCanvas(): boolean {
    return this.#frames.drewCanvas;
  }

  /** No read-back is due or in flight, but for what changes in every frame. */
  get settled(): boolean {
    return this.#scheduler.settled;
  }

  /** What it keeps in memory, or keeps alive there. */
  get bytes(): number {
    return totalBytes(this.#account());
  }

  /**
   * From now on `gl` never looks lost, and what is done to it in an outage is kept. Events and canvases are the
   * adopter's business. Returns the undo.
   */
  adopt(listener: LedgerListener): () => void {
    this.#unadopted?.abort();
    this.#listener = listener;
    this.#context.adopted = true;
    openAccount(this.#account);
    this.#scheduler.update();
    return () => {
      if (this.#listener !== listener) return;
      this.#disown();
      this.#actAsPlainContext();
    };
  }

  /** Lets go of every handle of the present context, after a loss or to give the context up. */
  suspend(): void {
    this.#scheduler.stop();
    this.#restorer.suspend();
  }

  /** Makes everything again on a fresh or a restored context. Rejects with a `RestoreError`, or the signal's reason. */
  async restore(real: Gl, signal: AbortSignal): Promise<void> {
    this.suspend();
    await this.#restorer.restore(real, signal);
    this.#queryContext.release();
    this.#scheduler.update();
  }

  /** Frees everything. `gl` then acts as a lost context. */
  dispose(): void {
    this.#unadopted?.abort();
    this.#disown();
    this.suspend();
    this.#reset();
    this.#lifetime.abort();
  }

  #disown(): void {
    this.#listener = null;
    this.#context.adopted = false;
    this.#scheduler.stop();
    this.#queryContext.release();
    closeAccount(this.#account);
  }

  /** With nobody to restore it, a loss is the engine's to handle, and takes every object. */
  #actAsPlainContext(): void {
    this.#unadopted = new AbortController();
    const options = { capture: true, signal: this.#unadopted.signal };
    for (const type of ['webglcontextlost', 'webglcontextrestored'])
      this.gl.canvas.addEventListener(type, this.#reset, options);
  }
}
