/** A poster is the one big thing that crosses the bridge. */
const POSTER_EVERY_MS = 5000;

interface CheckpointSource {
  fingerprint(): string;
  sendCheckpoint(poster: string | undefined): void;
}

function afterCamera(fingerprint: string): string | undefined {
  return fingerprint.split('\n')[1];
}

/** Knows what the authority has been sent, so that each poster crosses the bridge at most once. */
export class CheckpointSender {
  readonly #source: CheckpointSource;
  #sentFingerprint = '';
  /** The newest poster, as a data URL. */
  #poster: string | undefined;
  #sentPoster: string | undefined;
  #sentPosterAt = Number.NEGATIVE_INFINITY;
  #sentPosterFingerprint = '';

  constructor(source: CheckpointSource) {
    this.#source = source;
  }

  /** The last checkpoint was of this visual state. */
  isCurrent(fingerprint: string): boolean {
    return fingerprint === this.#sentFingerprint;
  }

  sendWithoutPoster(): void {
    this.#send(undefined);
  }

  /** With the newest poster, unless the authority has it. */
  send(): void {
    this.#send(this.#posterIsNew ? this.#poster : undefined);
  }

  sendIfPosterIsNew(): void {
    if (this.#posterIsNew) this.send();
  }

  /** Sends a poster at once if the view is idle or it is the first of the saved visual state, and otherwise seldom. */
  offerPoster(poster: string | undefined, fingerprint: string, idle: boolean): void {
    this.#poster = poster ?? this.#poster;
    const firstOfThisState = this.isCurrent(fingerprint) && fingerprint !== this.#sentPosterFingerprint;
    const due = idle || firstOfThisState || performance.now() - this.#sentPosterAt > POSTER_EVERY_MS;
    if (due && this.#posterIsNew) {
      this.#sentPosterFingerprint = fingerprint;
      this.send();
    } else if (afterCamera(fingerprint) !== afterCamera(this.#sentFingerprint)) {
      // A camera that turns by itself never comes to rest, and what the user has chosen must not wait for that.
      this.sendWithoutPoster();
    }
  }

  get #posterIsNew(): boolean {
    return this.#poster !== this.#sentPoster;
  }

  #send(poster: string | undefined): void {
    this.#sentFingerprint = this.#source.fingerprint();
    this.#source.sendCheckpoint(poster);
    if (!poster) return;
    this.#sentPoster = poster;
    this.#sentPosterAt = performance.now();
  }
}
