import { makePoster, type Poster, releasePosters } from '../dom/poster.ts';

interface PosterSource {
  canvas(): HTMLCanvasElement;
  fingerprint(): string;
  backdrop(): string | undefined;
}

interface CapturedFrame {
  bitmap: Promise<ImageBitmap | undefined>;
  /** It is encoded as soon as the encoder is free, and the view is not settled until then. */
  urgent: boolean;
}

/** `fingerprint` is the visual state at the time the encoding began. */
type OnEncoded = (poster: Poster | undefined, fingerprint: string) => void;

/** Turns captured frames into posters. One is encoded at a time, and only the newest waits. */
export class PosterQueue {
  readonly #source: PosterSource;
  readonly #onEncoded: OnEncoded;
  #waiting: CapturedFrame | undefined;
  #encoding: CapturedFrame | undefined;
  #disposed = false;
  capturedAt = 0;
  encodedAt = Number.NEGATIVE_INFINITY;

  constructor(source: PosterSource, onEncoded: OnEncoded) {
    this.#source = source;
    this.#onEncoded = onEncoded;
  }

  get encoding(): boolean {
    return this.#encoding !== undefined;
  }

  get empty(): boolean {
    return !this.#encoding && !this.#waiting;
  }

  get urgent(): boolean {
    return Boolean(this.#waiting?.urgent || this.#encoding?.urgent);
  }

  /** Copies the canvas. The copy takes the place of a waiting one, and its urgency. */
  capture(urgent: boolean): void {
    const replacesUrgent = this.#waiting?.urgent ?? false;
    this.dropWaiting();
    const bitmap = createImageBitmap(this.#source.canvas()).catch(() => undefined);
    this.#waiting = { bitmap, urgent: urgent || replacesUrgent };
    this.capturedAt = performance.now();
    if (urgent) this.encode();
  }

  /** Starts on the waiting frame, if there is one and the encoder is free. */
  encode(): void {
    const frame = this.#waiting;
    if (this.#encoding || !frame) return;
    this.#waiting = undefined;
    this.#encoding = frame;
    this.encodedAt = performance.now();
    void this.#finish(frame, this.#source.fingerprint());
  }

  dropWaiting(): void {
    void this.#waiting?.bitmap.then((bitmap) => bitmap?.close());
    this.#waiting = undefined;
  }

  dispose(): void {
    this.#disposed = true;
    this.dropWaiting();
    releasePosters(this);
  }

  async #finish(frame: CapturedFrame, fingerprint: string): Promise<void> {
    const bitmap = await frame.bitmap;
    let poster: Poster | undefined;
    if (this.#disposed) bitmap?.close();
    else if (bitmap) poster = await makePoster(this, bitmap, this.#source.backdrop());
    this.#encoding = undefined;
    if (!this.#disposed) this.#onEncoded(poster, fingerprint);
  }
}
