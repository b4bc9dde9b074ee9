import { giveBack, worthKeeping } from './array-pool.ts';
import {
  BLOCK_BYTES,
  DISK_WORKER,
  type DiskAnswer,
  type DiskRequest,
  type Extent,
  FOLDER,
  TAG_BYTES,
} from './disk-worker.ts';

export type { Extent };

/** Deletes what pages that have gone left behind. The file of a page that is still open is locked, and stays. */
export async function removeAbandonedFiles(): Promise<void> {
  try {
    const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle(FOLDER);
    for await (const name of (folder as unknown as { keys(): AsyncIterable<string> }).keys())
      await folder.removeEntry(name).catch(() => {});
  } catch {
    // There is no storage, or no page has used it.
  }
}

/** Room is handed out in four sizes to each power of two, so that what is freed fits what comes next. */
function slotFor(length: number): number {
  const sealed = length + Math.ceil(length / BLOCK_BYTES) * TAG_BYTES;
  const step = 2 ** Math.max(4, Math.floor(Math.log2(sealed)) - 2);
  return Math.ceil(sealed / step) * step;
}

/** One encrypted file in the origin's private file system. A worker does all reading and writing, in order. */
export class Disk {
  #worker: Worker | null = null;
  /** Why the worker cannot run, if it cannot. */
  #refusal: string | null = null;
  readonly #waiting: ((answer: DiskAnswer) => void)[] = [];
  readonly #freeSlots = new Map<number, number[]>();
  #end = 0;
  #nonces = 0;

  /** Starts the worker. An array that is handed to one that never runs would be lost, so this comes first. */
  async open(): Promise<string | undefined> {
    if (!isSecureContext) return 'the page is not a secure context';
    if (this.#worker || this.#refusal) return this.#refusal ?? undefined;
    return (await this.#ask({ kind: 'write', extents: [], values: [] })).error;
  }

  /** Takes the arrays' buffers away. On an error the answer has the values, and nothing is stored. */
  async write(values: Uint8Array<ArrayBuffer>[]): Promise<DiskAnswer & { extents: Extent[] }> {
    const extents = values.map((value) => this.#allocate(value.length));
    const buffers = values.map(({ buffer }) => buffer);
    const answer = await this.#ask({ kind: 'write', extents, values, keep: worthKeeping(values) }, buffers);
    if (answer.error) for (const extent of extents) this.free(extent);
    else for (const { buffer } of answer.values ?? []) giveBack(buffer);
    return { ...answer, extents };
  }

  /** Null if the file is gone or damaged. */
  async read(extent: Extent): Promise<Uint8Array<ArrayBuffer> | null> {
    return (await this.#ask({ kind: 'read', extent })).values?.[0] ?? null;
  }

  free({ at, length }: Extent): void {
    const slot = slotFor(length);
    if (!this.#freeSlots.get(slot)?.push(at)) this.#freeSlots.set(slot, [at]);
  }

  /** Deletes the file. */
  async close(): Promise<void> {
    if (this.#worker) await this.#ask({ kind: 'close' });
    this.#worker?.terminate();
  }

  #allocate(length: number): Extent {
    const slot = slotFor(length);
    const at = this.#freeSlots.get(slot)?.pop() ?? this.#end;
    this.#end = Math.max(this.#end, at + slot);
    return { at, length, nonce: this.#nonces++ };
  }

  #ask(request: DiskRequest, transfer: ArrayBuffer[] = []): Promise<DiskAnswer> {
    return new Promise((resolve) => {
      this.#waiting.push(resolve);
      try {
        this.#worker ??= this.#startWorker();
        this.#worker.postMessage(request, transfer);
      } catch {
        this.#refuse();
      }
    });
  }

  #startWorker(): Worker {
    const url = URL.createObjectURL(new Blob([DISK_WORKER], { type: 'text/javascript' }));
    const worker = new Worker(url);
    URL.revokeObjectURL(url);
    worker.onmessage = ({ data }: MessageEvent<DiskAnswer>): void => this.#waiting.shift()?.(data);
    worker.onerror = (): void => this.#refuse();
    return worker;
  }

  #refuse(): void {
    this.#worker = null;
    this.#refusal = 'the page\'s Content-Security-Policy does not allow "worker-src blob:"';
    for (const resolve of this.#waiting.splice(0)) resolve({ error: this.#refusal });
  }
}
