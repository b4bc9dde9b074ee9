// Decides when a READY view takes a poster and sends a checkpoint. At rest it holds no timer.
import { makePoster, type Poster, releasePosters } from '../dom/poster.ts';

/** A view that stands still for this long has settled. */
const TICK_MS = 200;
/** A scene can change while its camera stands still. */
const REFRESH_MS = 1500;
/** A page that cannot be asked for a frame may stop at any one, so its frames are caught as they pass. */
const CATCH_EVERY_MS = 100;
const CATCH_FIRST_FRAMES = 3;
/** Frames that go on for longer are a loop, not a gesture. */
const CATCH_FOR_MS = 10_000;
/** A poster is the one big thing that crosses the bridge. */
const STORE_EVERY_MS = 5000;

export interface Kept {
  canvas(): HTMLCanvasElement;
  /** Camera, selection and the app's state, as text that is equal when they are. */
  fingerprint(): string;
  /** Asks for a frame. Absent where only the page decides when to draw. */
  redraw?(): void;
  /** The colour behind the view, if posters are stored. */
  backdrop(): string | undefined;
  onPoster(image: HTMLImageElement | undefined): void;
  checkpoint(poster: string | undefined): void;
}

export class Keeper {
  readonly #view: Kept;
  #callOffTick: (() => void) | undefined;
  #frame: Promise<ImageBitmap | undefined> | undefined;
  #encoding = false;
  /** The next frame is to be the poster. */
  #wanted = true;
  /** Encodings to go until the frame that was wanted is the poster. */
  #owed = 0;
  /** A frame has been drawn since the last one that was caught. */
  #behind = false;
  #drew = false;
  #hasRested = false;
  #framesSinceRest = 0;
  #busySince = 0;
  #busyMs = 0;
  #caughtAt = 0;
  #encodedAt = Number.NEGATIVE_INFINITY;
  #seen = '';
  #saved = '';
  /** The fingerprint of the last poster that was sent. */
  #posed = '';
  #stored: string | undefined;
  #sent: string | undefined;
  #sentAt = Number.NEGATIVE_INFINITY;
  #disposed = false;

  constructor(view: Kept) {
    this.#view = view;
  }

  get settled(): boolean {
    if (this.#wanted || this.#owed > 0 || this.#saved !== this.#view.fingerprint()) return false;
    // A loop that never rests always has a newer frame than its poster.
    if (this.#busyMs > REFRESH_MS) return true;
    return !this.#encoding && !this.#frame && !(this.#behind && this.#framesSinceRest <= CATCH_FIRST_FRAMES);
  }

  /** Called in the task that drew, while the canvas can still be read. */
  drawn(): void {
    const now = performance.now();
    this.#drew = true;
    this.#behind = true;
    if (this.#framesSinceRest++ === 0) this.#busySince = now;
    this.#busyMs = now - this.#busySince;
    if (this.#wanted || now - this.#caughtAt > this.#catchEveryMs()) this.#catchFrame(now);
    this.#awaitTick();
  }

  /** Sends what there is at once, as when the page hides. */
  save(withPoster = true): void {
    const poster = withPoster && this.#stored !== this.#sent ? this.#stored : undefined;
    this.#saved = this.#view.fingerprint();
    this.#view.checkpoint(poster);
    if (poster) [this.#sent, this.#sentAt] = [poster, performance.now()];
  }

  stop(): void {
    this.#callOffTick?.();
    this.#callOffTick = undefined;
    this.#wanted = true;
    this.#owed = this.#framesSinceRest = 0;
    this.#dropFrame();
  }

  dispose(): void {
    this.#disposed = true;
    this.stop();
    releasePosters(this);
  }

  #catchEveryMs(): number {
    if (this.#view.redraw) return REFRESH_MS;
    if (this.#framesSinceRest <= CATCH_FIRST_FRAMES) return -1;
    return this.#hasRested && this.#busyMs < CATCH_FOR_MS ? CATCH_EVERY_MS : REFRESH_MS;
  }

  #catchFrame(now: number): void {
    const urgent = this.#wanted;
    this.#dropFrame();
    this.#frame = createImageBitmap(this.#view.canvas()).catch(() => undefined);
    this.#caughtAt = now;
    this.#wanted = this.#behind = false;
    if (!urgent) return;
    this.#owed = this.#encoding ? 2 : 1;
    void this.#encode();
  }

  #dropFrame(): void {
    void this.#frame?.then((bitmap) => bitmap?.close());
    this.#frame = undefined;
  }

  /** A tick comes just after an animation frame, so that a slow loop is not taken for one at rest. */
  #awaitTick(): void {
    if (this.#callOffTick) return;
    const timer = setTimeout(() => {
      const frame = requestAnimationFrame(this.#tick);
      this.#callOffTick = () => cancelAnimationFrame(frame);
    }, TICK_MS);
    this.#callOffTick = () => clearTimeout(timer);
  }

  readonly #tick = (): void => {
    this.#callOffTick = undefined;
    const fingerprint = this.#view.fingerprint();
    const moving = fingerprint !== this.#seen;
    const resting = !this.#drew;
    this.#seen = fingerprint;
    this.#drew = false;
    const changed = !moving && fingerprint !== this.#saved;
    if (changed) this.save(false);
    if (resting) [this.#hasRested, this.#framesSinceRest, this.#busyMs] = [true, 0, 0];
    if (this.#behind && (changed || resting) && (this.#view.redraw || !resting)) {
      this.#wanted = true;
      this.#view.redraw?.();
    } else if (resting) {
      this.#wanted = this.#behind = false;
    }
    if (resting || performance.now() - this.#encodedAt > REFRESH_MS) void this.#encode();
    if (moving || !resting) this.#awaitTick();
    else if (!this.#encoding && !this.#wanted && this.#stored !== this.#sent) this.save();
  };

  async #encode(): Promise<void> {
    const frame = this.#frame;
    if (this.#encoding || !frame) return;
    this.#frame = undefined;
    this.#encoding = true;
    this.#encodedAt = performance.now();
    const shown = this.#view.fingerprint();
    const bitmap = await frame;
    let poster: Poster | undefined;
    if (this.#disposed) bitmap?.close();
    else if (bitmap) poster = await makePoster(this, bitmap, this.#view.backdrop());
    this.#encoding = false;
    this.#owed--;
    if (this.#disposed) return;
    this.#view.onPoster(poster?.image);
    this.#stored = poster?.stored ?? this.#stored;
    const atRest = this.#callOffTick === undefined;
    const newPose = shown === this.#saved && shown !== this.#posed;
    const due = atRest || newPose || performance.now() - this.#sentAt > STORE_EVERY_MS;
    if (due && this.#stored !== this.#sent) {
      this.#posed = shown;
      this.save();
    }
    if (atRest || this.#owed > 0) void this.#encode();
  }
}
