/** Written in this many frames running, something counts as changing all the time. */
const BUSY_FRAMES = 8;
/** Ping-pong targets are written in every other frame. */
const FRAME_GAP = 2;
/** Writes further apart than this are the user's doing, however few frames lie between them. */
const PAUSE_MS = 1000;

/** When and how often something is written. */
export class WriteRate {
  frame = -1;
  at = -Infinity;
  /** The time between the last two frames that wrote it. */
  gapMs = Infinity;
  /** When the present run of frames began. */
  since = 0;
  private streak = 0;

  note(frame: number, now: number): void {
    if (frame === this.frame) return;
    this.gapMs = now - this.at;
    this.streak = frame - this.frame <= FRAME_GAP && this.gapMs < PAUSE_MS ? this.streak + 1 : 1;
    if (this.streak === 1) this.since = now;
    this.frame = frame;
    this.at = now;
  }

  busyAt(frame: number): boolean {
    return this.streak >= BUSY_FRAMES && frame - this.frame <= FRAME_GAP;
  }
}
