/** Data that the ledger keeps, or keeps alive, so that it can be uploaded again. */
export interface Retained {
  /** What it takes in memory now. */
  readonly bytes: number;
  /** It can change or die unseen, so the texture must be read back. */
  readonly volatile?: boolean;
  /** It is the app's own source, which may show something later than what was uploaded. */
  readonly approximate?: boolean;
  /** It cannot be uploaded until `download` and then `load` have run. */
  readonly evicted?: boolean;
  /** Other data from which it can be made again. */
  readonly source?: Retained | null;
  /** While it has any, it must not be evicted. */
  pins?: number;
  /** False if it can no longer give what was uploaded. */
  intact(): boolean;
  download?(signal: AbortSignal): Promise<void>;
  /** Reads it from disk, or decodes it. */
  load?(): Promise<void>;
  /** Drops what those two brought. */
  release?(): void;
  /** A read-back has taken its place in one upload. An image gives its memory back then, ahead of the collector. */
  copied?(): void;
}

/** An image that was uploaded from the DOM. */
export interface RetainedImage extends Retained {
  /** Null while it is evicted, or once it is gone. */
  readonly image: TexImageSource | null;
}

/** Like `Promise.all`, but leaves nothing running when it rejects. */
export async function allEnded(jobs: readonly unknown[]): Promise<void> {
  const failure = (await Promise.allSettled(jobs)).find((job) => job.status === 'rejected');
  if (failure) throw failure.reason;
}

/** Brings data back into memory, or keeps it there, until `release`. */
export class Pin {
  readonly #data: readonly Retained[];

  constructor(data: readonly Retained[]) {
    this.#data = data;
    for (const one of data) one.pins = (one.pins ?? 0) + 1;
  }

  download(signal: AbortSignal): Promise<void> {
    return allEnded(this.#data.map((one) => one.evicted && one.download?.(signal)));
  }

  load(): Promise<void> {
    return allEnded(this.#data.map((one) => one.evicted && one.load?.()));
  }

  release(): void {
    for (const one of this.#data) {
      one.pins = (one.pins ?? 1) - 1;
      if (!one.pins) one.release?.();
    }
  }
}

/** Data that only saves time, and so is dropped first and never written to disk. */
export interface Cache extends Retained {
  clear(): void;
}

/** One holder of memory: a ledger, or a view's posters. */
export interface Account {
  /** Which objects it lists is fixed by the call, though they may be gone through later. It may repeat one. */
  retained(): Iterable<Retained | null>;
  /** Says that something could not be kept, and why. */
  uncovered?(detail: string): void;
}

export function totalBytes(data: Iterable<Retained | null>): number {
  let sum = 0;
  for (const one of new Set(data)) sum += one?.bytes ?? 0;
  return sum;
}
