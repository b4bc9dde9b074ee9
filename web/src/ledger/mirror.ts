import { Bindings } from './bindings.ts';
import { Capabilities } from './capabilities.ts';
import { Copier } from './content/copier.ts';
import { Frames } from './content/frames.ts';
import type { Surface } from './content/surface.ts';
import { Dormancy } from './dormancy.ts';
import { type Gl, NO_CONTEXT, takeErrors } from './gl.ts';
import { Latecomers } from './latecomers.ts';
import { Registry, type Resource } from './objects/resource.ts';
import { Store } from './objects/texture.ts';
import { Rehearsals } from './rehearsals.ts';
import { Replay } from './replay.ts';
import { DEFAULT_PIXEL_STORE, Settings } from './settings.ts';
import { Understudy } from './understudy.ts';

export interface LedgerListener {
  /** A run of calls has drawn to the canvas on a live context. It is still the same task: the canvas can be read. */
  drawn?(): void;
  /** In place of `drawn`: the picture lacks content that is on its way, and must not be seen. */
  withheld?(): void;
  /** That content has arrived, and the picture should be drawn again. */
  stale?(): void;
  /** What is on the context is wrong, and a restore on another would be right. */
  spoiled?(why: string): void;
}

export interface ColourSpaces {
  drawingBufferColorSpace?: PredefinedColorSpace;
  unpackColorSpace?: PredefinedColorSpace;
}

/** Everything that the ledger knows about one context. The calls write it, and a restore reads it. */
export class Mirror {
  /** The real context, or `NO_CONTEXT`. */
  gl: Gl;
  /** Null until a view adopts the ledger. */
  listener: LedgerListener | null = null;
  objects = new Registry();
  bindings = new Bindings();
  settings: Settings;
  pixelStore = DEFAULT_PIXEL_STORE;
  colourSpaces: ColourSpaces = {};
  /** Names what has been used without its content on this context. */
  doubt: string | null = null;
  /** Names a call whose effect no restore can bring back. */
  uncovered: string | null = null;

  /** Errors that the ledger took from the context, and that the app has yet to hear of. */
  readonly errors = new Set<number>();
  readonly attributes: WebGLContextAttributes | null;
  readonly capabilities: Capabilities;
  readonly understudy = new Understudy(this);
  readonly frames: Frames;
  readonly copier = new Copier(this);
  readonly rehearsals = new Rehearsals(this);
  readonly dormancy = new Dormancy(this);
  readonly latecomers = new Latecomers(this);
  /** Aborts when the ledger is disposed. */
  readonly lifetime = new AbortController();

  constructor(real: Gl) {
    this.gl = real;
    this.attributes = real.getContextAttributes();
    this.frames = new Frames(this, Boolean(this.attributes?.preserveDrawingBuffer));
    this.capabilities = new Capabilities(real);
    this.settings = new Settings(real.drawingBufferWidth, real.drawingBufferHeight);
  }

  /** The engine must not learn that there is no context. */
  get inOutage(): boolean {
    return this.listener !== null && (this.gl === NO_CONTEXT || this.gl.isContextLost());
  }

  /** The ledger takes a call for invalid, and has not recorded it. If the context accepted it, that must not pass. */
  dismiss(method: string): void {
    if (this.inOutage || this.gl.isContextLost()) return;
    const errors = takeErrors(this.gl);
    for (const error of errors) this.errors.add(error);
    if (!errors.size) this.uncovered ??= `a call of ${method} is not covered`;
  }

  /** Every object that is not deleted, and all that those keep alive. */
  reachable(): Resource[] {
    const { canvas, defaultVertexArray, defaultFeedback, program } = this.bindings;
    const found = new Set<Resource>([canvas, defaultVertexArray, defaultFeedback]);
    for (const resource of this.objects.list()) if (!resource.deleted || resource === program) found.add(resource);
    for (const resource of found) for (const reference of resource.references()) if (reference) found.add(reference);
    return [...found];
  }

  /** The surfaces of those objects, and the canvas's if its content outlasts a frame. */
  surfacesAmong(resources: readonly Resource[]): Surface[] {
    const surfaces = resources.flatMap((resource) => (resource instanceof Store ? resource.surfaces : []));
    return surfaces.concat(this.frames.preserved ?? []);
  }

  /** Does work of the ledger's own on the live context, and leaves the engine's state as it found it. */
  aside<T>(work: (replay: Replay) => T): T {
    const replay = new Replay(this);
    try {
      return work(replay);
    } finally {
      replay.finish();
    }
  }

  /** Starts from nothing, as a plain context does after a loss. */
  forget(): void {
    this.objects = new Registry();
    this.bindings = new Bindings();
    this.settings = new Settings(this.gl.drawingBufferWidth, this.gl.drawingBufferHeight);
    this.pixelStore = DEFAULT_PIXEL_STORE;
    this.frames.forget();
    this.copier.forget();
    this.latecomers.stop();
    this.rehearsals.forget();
  }
}
