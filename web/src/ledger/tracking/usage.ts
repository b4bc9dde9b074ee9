import { WriteRate } from './write-rate.ts';

/** A token bucket of draws that may be recorded into one target. Recording costs about as much as a draw. */
const TOKENS_MAX = 1024;
const TOKENS_PER_MS = 1;
/** What is drawn on top of an earlier frame's picture is the user's work, and is never drawn again. */
const TOKENS_PER_FRAME = { replacing: 4, accumulating: 256 };
/** A transient target that is not drawn in every frame may be the scratch of a bake, so a few draws are recorded. */
const SCRATCH_TOKENS = 32;
/** A texture that nothing reads yet may be a bake in progress, so it must be replaced this often to be transient. */
const UNREAD_REPLACEMENTS = 8;
/** Replaced this often at a steady rate, at most so many frames apart, it can be expected to be replaced again. */
const PERIODS_MIN = { drawn: 4, uploaded: 2 };
const PERIOD_MAX = 120;
/** A log that no copy can shorten would hold on to all that it read, and take as long to replay as it took to draw. */
const UNREADABLE_FRAMES_MAX = 30;

/** How the app uses a subresource from frame to frame, which decides what is worth keeping of it. */
export class Usage {
  /** The GPU has written it. */
  drawn = false;
  /** It is a depth renderbuffer of WebGL 1, of which there can be no copy. */
  unreadable = false;
  tokens = TOKENS_MAX;
  readonly writes = new WriteRate();
  /** The frames that have replaced all of it from the CPU. */
  readonly uploads = new WriteRate();
  replacedAt = 0;

  /** The frames that have built on what an earlier frame left in it. */
  private readonly accumulating = new WriteRate();
  private accumulatedFrames = 0;
  private replacedFrame = -1;
  private replacements = 0;
  /** The frames between the last two replacements, and how many in a row have kept that rate. */
  private period = 0;
  private periods = 0;
  /** Read in the frame that replaced it. */
  private consumed = false;
  /** Uploaded to, or used in a frame that had not replaced it. */
  private persistent = false;

  constructor(private readonly isTexture: boolean) {}

  /** Every frame that needs it has first drawn it anew, so allocating it is enough. */
  get transient(): boolean {
    return !this.persistent && this.replacements >= (this.consumed || !this.isTexture ? 2 : UNREAD_REPLACEMENTS);
  }

  /** It has yet to show whether it is transient. */
  get undecided(): boolean {
    return !this.persistent && this.replacements > 0;
  }

  /** It builds on itself in every frame, so an older copy will do. */
  continuousAt(frame: number): boolean {
    return this.writes.busyAt(frame) && this.accumulating.busyAt(frame);
  }

  /** Too many frames have built on it for its log to go on, so what the log gives will have to do. */
  get outgrewLog(): boolean {
    return this.unreadable && this.accumulatedFrames > UNREADABLE_FRAMES_MAX;
  }

  /** It is replaced every few frames, as a throttled shadow map or a chart is. */
  periodicAt(frame: number): boolean {
    const periods = this.uploads.frame === this.replacedFrame ? PERIODS_MIN.uploaded : PERIODS_MIN.drawn;
    return this.periods >= periods && this.period > 1 && frame - this.replacedFrame <= 2 * this.period;
  }

  /** The app can be expected to replace it again soon. */
  recurringAt(frame: number): boolean {
    return this.uploads.busyAt(frame) || this.periodicAt(frame);
  }

  /** The frame by which periodic content must have been drawn anew. */
  deadlineFrom(frame: number): number {
    return frame + 4 * Math.max(this.period, 2);
  }

  /** Notes a write of any kind. */
  written(frame: number, now: number, outage: boolean): void {
    if (this.writes.frame === frame) return;
    this.writes.note(frame, now);
    const earned = TOKENS_PER_FRAME[this.accumulating.frame === frame ? 'accumulating' : 'replacing'];
    // What is drawn with no context exists nowhere but in its recipe.
    if (outage) this.tokens = Infinity;
    else if (this.transient) this.tokens = SCRATCH_TOKENS * Number(!this.writes.busyAt(frame));
    else this.tokens = Math.min(TOKENS_MAX, this.tokens + earned + this.writes.gapMs * TOKENS_PER_MS);
  }

  /** Notes that all of it is replaced. */
  replaced(frame: number, now: number): void {
    this.replacedAt = now;
    this.accumulatedFrames = 0;
    const gap = frame - this.replacedFrame;
    if (gap) {
      this.replacements++;
      this.periods = gap <= Math.min(2 * this.period, PERIOD_MAX) ? this.periods + 1 : 0;
      this.period = gap;
    }
    this.replacedFrame = frame;
  }

  /** Notes that its content is used: `sampled` by a shader or a copy, else by drawing on top of it. */
  used(frame: number, now: number, sampled: boolean): void {
    if (this.replacedFrame === frame) {
      this.consumed ||= sampled;
    } else if (this.drawn && (sampled || this.writes.frame !== frame)) {
      this.persistent = true;
      if (this.accumulating.frame !== frame) this.accumulatedFrames++;
      this.accumulating.note(frame, now);
    }
  }

  /** What the app uploads is meant to last, whatever the subresource was used for before. */
  uploaded(): void {
    this.persistent = true;
  }

  uploadedWhole(frame: number, now: number): void {
    this.uploaded();
    this.uploads.note(frame, now);
    this.replaced(frame, now);
  }
}
