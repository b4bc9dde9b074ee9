import { GL } from '../gl.ts';
import type { Store } from '../objects/texture.ts';
import { BYTES, type Transfer, transferOf } from './formats.ts';
import { Pace } from './pace.ts';
import { covers, type Rect, type Write } from './write.ts';

export type Aspect = 'colour' | 'depth' | 'stencil';

/** Each aspect's bit in the mask of a clear or a blit. */
export const ASPECT_BITS: Record<Aspect, number> = {
  colour: GL.COLOR_BUFFER_BIT,
  depth: GL.DEPTH_BUFFER_BIT,
  stencil: GL.STENCIL_BUFFER_BIT,
};

export interface Shape {
  readonly level: number;
  /** The layer, or the face of a cube. */
  readonly layer: number;
  readonly width: number;
  readonly height: number;
  readonly internalFormat: number;
  readonly samples: number;
  readonly aspect: Aspect;
}

/** Stands in `missing` for a late texture. Unlike what is lost, a restore brings that back. */
export const LATE = 'a late texture';

/** What two inputs lack together. */
export function worseOf(one: string | null, other: string | null): string | null {
  return one === LATE ? (other ?? one) : (one ?? other);
}

/** Draws that a surface may have recorded in a burst, and what it earns back. Recording costs about 10 µs a draw. */
const CREDIT_MAX = 1024;
const CREDIT_PER_FRAME = 4;
const CREDIT_PER_MS = 0.25;
/** A transient surface that is not drawn in every frame may be the scratch of a bake, so a few draws are recorded. */
const SCRATCH_CREDIT = 32;
/** A texture that nothing reads yet may be a bake in progress, so it must be wiped this often to be transient. */
const UNREAD_WIPES = 8;
/** Wiped this often at a steady pace, at most so many frames apart, a surface can be expected to be wiped again. */
const RENEWALS = 4;
const PERIOD_MAX = 120;

/** One 2D image of a texture, a renderbuffer or the canvas: how it is used, and what brings its content back. */
export class Surface implements Shape, Rect {
  readonly x = 0;
  readonly y = 0;
  declare readonly level: number;
  declare readonly layer: number;
  declare readonly width: number;
  declare readonly height: number;
  declare readonly internalFormat: number;
  declare readonly samples: number;
  declare readonly aspect: Aspect;

  /** The first, without which no other level is complete, and the latest. */
  allocations: readonly Write[];
  /** The steps after the allocation. */
  history: readonly Write[] = [];
  /** The GPU holds something newer than `history` gives. */
  behind = false;
  /** The newest copy, to fall back on while the surface is busy and behind. */
  lastCopy: Write | null = null;
  /** Names what was lost, if the surface's content is not what the app left there. */
  missing: string | null = null;
  /** Its content is not on this context yet, and goes up only if something turns out to need it. */
  deferred = false;
  /** The GPU has written it. */
  drawn = false;
  /** Its content comes from a running video or canvas, so a copy is of use only once that stops. */
  streamed = false;
  credit = CREDIT_MAX;
  readonly pace = new Pace();
  /** The frames that have replaced all of it with an image from the DOM. */
  readonly stream = new Pace();

  /** The frames that have built on what an earlier frame left in it. */
  private readonly carrying = new Pace();
  private wipedFrame = -1;
  private wipes = 0;
  /** The frames between the last two wipes, and how many wipes running have kept the pace. */
  private period = 0;
  private renewals = 0;
  /** The last frame in which an older copy may stand in for its content. */
  private dueFrame = Infinity;
  /** Read in the frame that wiped it. */
  private consumed = false;
  /** Read, or drawn over, in a frame that had not wiped it. */
  private carried = false;

  /** `store` is null for the canvas. */
  constructor(
    readonly store: Store | null,
    shape: Shape,
    allocation: Write | null,
  ) {
    Object.assign(this, shape);
    this.allocations = allocation ? [allocation] : [];
  }

  get label(): string {
    return this.store?.label ?? 'the drawing buffer';
  }

  get recipe(): readonly Write[] {
    return [...this.allocations, ...this.history];
  }

  get transfer(): Transfer | undefined {
    return this.aspect === 'colour' ? transferOf(this.internalFormat) : BYTES;
  }

  /** Every frame that needs it has first drawn it anew, so allocating it is enough. */
  get transient(): boolean {
    if (this.carried) return false;
    return this.wipes >= (this.consumed || this.store?.kind !== 'Texture' ? 2 : UNREAD_WIPES);
  }

  /** It has yet to show whether it is transient. */
  get undecided(): boolean {
    return !this.carried && this.wipes > 0;
  }

  /** It builds on itself in every frame, or is replaced in every frame, so an older copy will do. */
  flowingAt(frame: number): boolean {
    return this.stream.busyAt(frame) || (this.pace.busyAt(frame) && this.carrying.busyAt(frame));
  }

  /** It is drawn anew every few frames, as a throttled shadow map or reflection is. */
  renewedAt(frame: number): boolean {
    return this.renewals >= RENEWALS && this.period > 1 && frame - this.wipedFrame <= 2 * this.period;
  }

  /** Notes that it holds an older copy, which counts as lost content unless the app soon draws it anew. */
  awaitRenewal(frame: number): void {
    this.dueFrame = frame + 4 * this.period;
  }

  /** Notes a write of any kind. */
  touch(frame: number, now: number, outage: boolean): void {
    if (this.pace.frame === frame) return;
    const pause = now - this.pace.at;
    this.pace.note(frame, now);
    this.credit = this.transient
      ? SCRATCH_CREDIT * Number(outage || !this.pace.busyAt(frame))
      : Math.min(CREDIT_MAX, this.credit + CREDIT_PER_FRAME + pause * CREDIT_PER_MS);
  }

  /** Notes that the GPU replaces all of it. */
  wipe(frame: number): void {
    const gap = frame - this.wipedFrame;
    if (gap) {
      this.wipes++;
      this.renewals = gap <= Math.min(2 * this.period, PERIOD_MAX) ? this.renewals + 1 : 0;
      this.period = gap;
    }
    this.wipedFrame = frame;
    this.forget();
  }

  /** Notes that its content is used: `sampled` by a shader or a copy, else by drawing on top of it. */
  use(frame: number, now: number, sampled: boolean): void {
    if (frame > this.dueFrame) this.lose();
    if (this.wipedFrame === frame) {
      this.consumed ||= sampled;
    } else if (this.drawn && (sampled || this.pace.frame !== frame)) {
      this.carried = true;
      this.carrying.note(frame, now);
    }
  }

  /** Notes an upload from the CPU, and drops the uploads that it hides. */
  upload(write: Write, rect: Rect): void {
    if (covers(rect, this)) {
      this.forget();
      this.lastCopy = null;
    }
    // What the app uploads is meant to last, whatever the surface was used for before.
    this.carried = true;
    this.history = [...this.history.filter((old) => !old.rect || !covers(rect, old.rect)), write];
  }

  /** Notes that it has new storage of the same shape. */
  reallocate(allocation: Write): void {
    this.allocations = [this.allocations[0], allocation];
    this.lastCopy = null;
    this.forget();
  }

  /** Notes that its content went with a context. */
  lose(): void {
    const missing = worseOf(this.missing, this.label);
    this.forget();
    this.missing = missing;
    if (this.store) this.store.watched = true;
  }

  private forget(): void {
    this.history = [];
    this.behind = this.deferred = this.streamed = false;
    this.missing = null;
    this.dueFrame = Infinity;
  }
}
