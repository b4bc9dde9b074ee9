// Decides when a READY view captures a frame for its poster, and when it sends a checkpoint.
import { CheckpointSender } from './checkpoint-sender.ts';
import { PosterQueue } from './poster-queue.ts';

/** A view that draws nothing for this long is at rest. */
const TICK_MS = 200;
/** A scene can change while its camera stands still. */
const REFRESH_MS = 1500;
/** A page that cannot be asked for a frame may stop at any one, so its frames are captured as they pass. */
const CAPTURE_EVERY_MS = 100;
const CAPTURE_FIRST_FRAMES = 3;
/** Frames that go on for longer are a loop, not a gesture. */
const GESTURE_MAX_MS = 10_000;

/**
 * | From      | On                                   | To      |
 * |-----------|--------------------------------------|---------|
 * | any       | a frame                              | drawing |
 * | drawing   | a tick                               | waiting |
 * | waiting   | a tick, with the visual state moving | waiting |
 * | waiting   | a tick, with the visual state still  | idle    |
 * | any       | `stop`                               | idle    |
 *
 * A tick is pending in every state but `idle`, so a view at rest holds no timer.
 */
type Activity = 'idle' | 'drawing' | 'waiting';

/**
 * How the last captured frame compares with the canvas.
 *
 * | From     | On                                                           | To        |
 * |----------|--------------------------------------------------------------|-----------|
 * | any      | a frame that is captured, as each is while `requested`       | current   |
 * | any      | a frame that is not                                          | outdated  |
 * | outdated | a tick at rest or at a new visual state, if a frame can come | requested |
 * | any      | a tick at rest, if the frame is kept or cannot be asked for  | current   |
 * | any      | `stop`                                                       | requested |
 */
type Capture = 'current' | 'outdated' | 'requested';

/** The frames since the view was last at rest. */
interface Burst {
  frames: number;
  startedAt: number;
  durationMs: number;
}

export interface SnapshotSource {
  canvas(): HTMLCanvasElement;
  /** The visual state, as text that is equal when the state is. */
  fingerprint(): string;
  /** Absent where only the page decides when to draw. */
  requestFrame?(): void;
  /** Has the last frame of a page at rest on the canvas again. False if that frame is not known. */
  repeatFrame?(): boolean;
  /** The colour behind the view, if posters are stored. */
  backdrop(): string | undefined;
  /** Undefined for a frame that gave no poster. */
  onPoster(image: HTMLImageElement | undefined): void;
  sendCheckpoint(poster: string | undefined): void;
}

export class SnapshotScheduler {
  readonly #source: SnapshotSource;
  readonly #posters: PosterQueue;
  readonly #checkpoints: CheckpointSender;
  #activity: Activity = 'idle';
  #capture: Capture = 'requested';
  #burst: Burst | undefined;
  #everRested = false;
  #fingerprintAtTick = '';
  #cancelTick: (() => void) | undefined;

  constructor(source: SnapshotSource) {
    this.#source = source;
    this.#checkpoints = new CheckpointSender(source);
    this.#posters = new PosterQueue(source, (poster, fingerprint) => {
      source.onPoster(poster?.image);
      const idle = this.#activity === 'idle';
      this.#checkpoints.offerPoster(poster?.stored, fingerprint, idle);
      if (idle || this.#posters.urgent) this.#posters.encode();
    });
  }

  /** No poster or checkpoint is due. */
  get settled(): boolean {
    if (this.#capture === 'requested' || this.#posters.urgent) return false;
    if (!this.#checkpoints.isCurrent(this.#source.fingerprint())) return false;
    const { frames = 0, durationMs = 0 } = this.#burst ?? {};
    // A loop that never rests always has a newer frame than its poster.
    if (durationMs > REFRESH_MS) return true;
    return this.#posters.empty && !(this.#capture === 'outdated' && frames <= CAPTURE_FIRST_FRAMES);
  }

  /** Called in the task that drew, while the canvas can still be read. */
  frameDrawn(): void {
    const now = performance.now();
    const { frames = 0, startedAt = now } = this.#burst ?? {};
    this.#burst = { frames: frames + 1, startedAt, durationMs: now - startedAt };
    const requested = this.#capture === 'requested';
    const due = requested || now - this.#posters.capturedAt > this.#captureIntervalMs(this.#burst);
    this.#capture = due ? 'current' : 'outdated';
    if (due) this.#posters.capture(requested);
    this.#scheduleTick();
    this.#activity = 'drawing';
  }

  /** Sends what there is at once, as when the page hides. */
  flush(): void {
    this.#checkpoints.send();
  }

  stop(): void {
    this.#cancelTick?.();
    this.#activity = 'idle';
    this.#capture = 'requested';
    this.#burst = undefined;
    this.#posters.dropWaiting();
  }

  dispose(): void {
    this.stop();
    this.#posters.dispose();
  }

  #captureIntervalMs({ frames, durationMs }: Burst): number {
    if (this.#source.requestFrame || this.#source.repeatFrame) return REFRESH_MS;
    if (frames <= CAPTURE_FIRST_FRAMES) return Number.NEGATIVE_INFINITY;
    return this.#everRested && durationMs < GESTURE_MAX_MS ? CAPTURE_EVERY_MS : REFRESH_MS;
  }

  /** A tick comes just after an animation frame, so that a slow loop is not taken for one at rest. */
  #scheduleTick(): void {
    if (this.#activity !== 'idle') return;
    this.#activity = 'waiting';
    const timer = setTimeout(() => {
      const frame = requestAnimationFrame(() => this.#tick());
      this.#cancelTick = () => cancelAnimationFrame(frame);
    }, TICK_MS);
    this.#cancelTick = () => clearTimeout(timer);
  }

  #tick(): void {
    const atRest = this.#activity === 'waiting';
    this.#activity = 'idle';
    const fingerprint = this.#source.fingerprint();
    const moving = fingerprint !== this.#fingerprintAtTick;
    this.#fingerprintAtTick = fingerprint;
    const newVisualState = !moving && !this.#checkpoints.isCurrent(fingerprint);
    if (newVisualState) this.#checkpoints.sendWithoutPoster();
    if (atRest) {
      this.#everRested = true;
      this.#burst = undefined;
    }
    if (atRest || newVisualState) this.#requestCapture(atRest);
    if (atRest || performance.now() - this.#posters.encodedAt > REFRESH_MS) this.#posters.encode();
    if (moving || !atRest) this.#scheduleTick();
    else if (!this.#posters.encoding && this.#capture !== 'requested') this.#checkpoints.sendIfPosterIsNew();
  }

  #requestCapture(atRest: boolean): void {
    // A hook that draws only what has changed leaves a request unanswered.
    const repeated = atRest && this.#capture !== 'current' && this.#source.repeatFrame?.();
    if (repeated) this.#posters.capture(true);
    if (repeated || (atRest && !this.#source.requestFrame)) this.#capture = 'current';
    if (this.#capture === 'current') return;
    this.#capture = 'requested';
    this.#source.requestFrame?.();
  }
}
