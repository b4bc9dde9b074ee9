/** Data that the ledger keeps, or keeps alive, so that it can be uploaded again. */
export interface Retained {
  readonly bytes: number;
  /** It can change or die unseen, so the texture must be read back. */
  readonly volatile?: boolean;
  /** It is not in memory, and `read` and then `decode` bring it back. */
  readonly evicted?: boolean;
  /** While it has any, it must not be evicted. */
  pins?: number;
  read?(signal: AbortSignal): Promise<void>;
  decode?(): Promise<void>;
  /** Drops what those two brought. */
  release?(): void;
}

/** An image that was uploaded from the DOM. */
export interface RetainedImage extends Retained {
  /** Null while it is evicted, or once it is gone. */
  readonly image: TexImageSource | null;
  /** False if it can no longer give what was uploaded. */
  intact(): boolean;
}

/** Like `Promise.all`, but leaves nothing running when it rejects. */
export async function allEnded(jobs: readonly unknown[]): Promise<void> {
  const failure = (await Promise.allSettled(jobs)).find((job) => job.status === 'rejected');
  if (failure) throw failure.reason;
}

/** Brings data back into memory, or keeps it there, until `release`. */
export class Pin {
  constructor(private readonly data: readonly Retained[]) {
    for (const one of data) one.pins = (one.pins ?? 0) + 1;
  }

  read(signal: AbortSignal): Promise<void> {
    return allEnded(this.data.map((one) => one.evicted && one.read?.(signal)));
  }

  decode(): Promise<void> {
    return allEnded(this.data.map((one) => one.evicted && one.decode?.()));
  }

  release(): void {
    for (const one of this.data) {
      one.pins = (one.pins ?? 1) - 1;
      if (!one.pins) one.release?.();
    }
  }
}
