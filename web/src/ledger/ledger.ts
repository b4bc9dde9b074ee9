import { type Droppable, type Spender, spenders } from './budget.ts';
import { closure, type Held } from './content/write.ts';
import { facadeFor } from './facade.ts';
import { type Gl, NO_CONTEXT } from './gl.ts';
import { type LedgerListener, Mirror } from './mirror.ts';
import { Buffer } from './objects/buffer.ts';
import { restore, suspend } from './restore.ts';
import { KeptBitmap } from './sources/bitmaps.ts';
import { KeptBytes } from './sources/files.ts';

export { RestoreError, type RestoreReason } from './errors.ts';
export type { LedgerListener };

/** Shared by all copies of the runtime in a page, so that none wraps a context twice. */
const LEDGER = Symbol.for('scenerevive.ledger');

/** Stands between an engine and WebGL, and keeps what it takes to make everything again on another context. */
export class Ledger implements Spender {
  /** What the engine holds: one object for good, with handles that outlive every context. */
  readonly gl: Gl;
  private readonly mirror: Mirror;
  private plain: AbortController | null = null;

  constructor(real: Gl) {
    this.mirror = new Mirror(real);
    this.gl = Object.defineProperty(facadeFor(this.mirror), LEDGER, { value: this });
    this.actPlain();
  }

  static of(gl: unknown): Ledger | undefined {
    return (gl as Record<symbol, Ledger> | null | undefined)?.[LEDGER];
  }

  /** Null from `suspend` until `restore` has finished. */
  get real(): Gl | null {
    return this.mirror.gl === NO_CONTEXT ? null : this.mirror.gl;
  }

  /** Names a resource that has been used without its content, or a call that no restore can repeat. */
  get doubt(): string | null {
    return this.mirror.doubt;
  }

  /** The present run of calls has drawn a picture that lacks nothing to the canvas. */
  get drewCanvas(): boolean {
    const { drewCanvas, lacking } = this.mirror.frames;
    return drewCanvas && !lacking;
  }

  /** No read-back or upload is due or in flight, but for what changes in every frame. */
  get settled(): boolean {
    return this.mirror.copier.settled && this.mirror.latecomers.settled;
  }

  /** What it keeps in memory, or keeps alive there. */
  get bytes(): number {
    return this.held().reduce((sum, held) => sum + held.bytes, 0);
  }

  droppables(): Droppable[] {
    return this.held().filter((held) => held instanceof KeptBitmap || held instanceof KeptBytes);
  }

  private held(): Held[] {
    const resources = this.mirror.reachable();
    const surfaces = this.mirror.surfacesAmong(resources);
    const buffers = resources.flatMap((resource) => (resource instanceof Buffer && resource.kept) || []);
    const writes = closure(
      surfaces.flatMap((surface) => [...surface.recipe, ...(surface.lastCopy ? [surface.lastCopy] : [])]),
    );
    return [...new Set([...buffers, ...writes.flatMap((write) => write.held ?? [])])];
  }

  /**
   * From now on `gl` never looks lost, and what is done to it in an outage is kept. Events and canvases are the
   * adopter's business. Returns the undo.
   */
  adopt(listener: LedgerListener): () => void {
    const { mirror } = this;
    this.plain?.abort();
    mirror.listener = listener;
    spenders.add(this);
    mirror.copier.wake();
    return () => {
      if (mirror.listener !== listener) return;
      this.disown();
      this.actPlain();
    };
  }

  private disown(): void {
    this.mirror.listener = null;
    this.mirror.copier.stop();
    this.mirror.understudy.release();
    spenders.delete(this);
  }

  /** With nobody to restore it, a loss is the engine's to handle, and takes every object as on a plain context. */
  private actPlain(): void {
    const { mirror } = this;
    this.plain = new AbortController();
    const options = { capture: true, signal: this.plain.signal };
    const forget = (): void => {
      mirror.forget();
      mirror.capabilities.forget();
    };
    for (const type of ['webglcontextlost', 'webglcontextrestored'])
      this.gl.canvas.addEventListener(type, forget, options);
  }

  /** Lets go of every handle of the present context, after a loss or to give the context up. */
  suspend(): void {
    suspend(this.mirror);
  }

  /** Makes everything again on a fresh or a restored context. Rejects with a `RestoreError`, or the signal's reason. */
  restore(real: Gl, signal: AbortSignal): Promise<void> {
    return restore(this.mirror, real, signal);
  }

  /** Frees everything. `gl` then acts as a lost context. */
  dispose(): void {
    const { mirror } = this;
    this.plain?.abort();
    this.disown();
    this.suspend();
    mirror.forget();
    mirror.lifetime.abort();
  }
}
