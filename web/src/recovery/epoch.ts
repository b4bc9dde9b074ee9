/** Starts something that calls `done` later, and returns how to cancel it. */
export type Wait = (done: () => void) => () => void;

/** The life of one context. Work begun in it is fenced: a result that comes after its end is dropped. */
export class Epoch {
  readonly #controller = new AbortController();
  readonly #onDrop: () => void;
  readonly signal = this.#controller.signal;
  readonly id: number;

  constructor(id: number, onDrop: () => void) {
    this.id = id;
    this.#onDrop = onDrop;
  }

  get ended(): boolean {
    return this.signal.aborted;
  }

  end(): void {
    this.#controller.abort();
  }

  /** Counts one callback that came too late. */
  drop(): void {
    this.#onDrop();
  }

  /** The result of `work`. If the epoch ends first, the result goes to `discard`, is counted, and this rejects. */
  async fence<T>(work: T | PromiseLike<T>, discard?: (late: T) => void): Promise<T> {
    try {
      const result = await work;
      if (this.ended) discard?.(result);
      this.signal.throwIfAborted();
      return result;
    } finally {
      if (this.ended) this.drop();
    }
  }

  /** Ends with the first of these waits, and the epoch's end cancels it. Nothing comes late, so nothing is counted. */
  async wait(...starts: Wait[]): Promise<void> {
    this.signal.throwIfAborted();
    let finish = (): void => {};
    const finished = new Promise<void>((resolve) => {
      finish = resolve;
    });
    this.signal.addEventListener('abort', finish);
    const cancels = starts.map((start) => start(finish));
    await finished;
    for (const cancel of cancels) cancel();
    this.signal.removeEventListener('abort', finish);
    this.signal.throwIfAborted();
  }
}
