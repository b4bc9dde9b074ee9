// Loads a file, and reads stretches of it again.

import type { Remote } from '../../ledger/index.ts';
import { RestoreError } from '../../ledger/index.ts';

export interface File {
  readonly bytes: ArrayBuffer;
  readonly etag: string | null;
}

/** A whole file, or a stretch of one. */
export interface Place {
  readonly url: string;
  /** As it was at the load, if that was ours. */
  readonly etag?: string | null;
  readonly start?: number;
  readonly end?: number;
}

/** A build or a restore may be running because the file has changed, so the HTTP cache must not answer unasked. */
async function request<T>(
  url: string,
  init: RequestInit,
  take: (response: Response, etag: string | null) => Promise<T>,
): Promise<T> {
  try {
    const response = await fetch(url, { ...init, cache: 'no-cache' });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    // A proxy that compresses a file marks its tag as weak, and the file is the same.
    return await take(response, response.headers.get('ETag')?.replace(/^W\//, '') ?? null);
  } catch (error) {
    init.signal?.throwIfAborted();
    if (error instanceof RestoreError) throw error;
    throw new RestoreError('asset-unavailable', `${url} could not be read: ${(error as Error).message}`);
  }
}

export function download(url: string, init: RequestInit): Promise<File> {
  return request(url, init, async (response, etag) => ({ bytes: await response.arrayBuffer(), etag }));
}

/** A stretch that someone waits for. */
interface Order {
  readonly start: number;
  readonly end: number;
  readonly etag: Place['etag'];
  readonly pieces: Uint8Array[];
  resolve(bytes: Uint8Array<ArrayBuffer>): void;
  reject(error: unknown): void;
}

function fill({ pieces, resolve }: Order): void {
  const bytes = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let at = 0;
  for (const piece of pieces.splice(0)) {
    bytes.set(piece, at);
    at += piece.length;
  }
  resolve(bytes);
}

/** Fills each order as its bytes pass, keeps no others, and hangs up after the last. */
async function pump(body: ReadableStream<Uint8Array> | null, orders: Order[]): Promise<void> {
  const reader = body?.getReader();
  const ahead = orders.toSorted((a, b) => b.start - a.start);
  const open = new Set<Order>();
  for (let at = 0; ahead.length + open.size > 0; ) {
    const chunk = (await reader?.read())?.value;
    if (!chunk) break;
    const next = at + chunk.length;
    while (ahead.length && ahead[ahead.length - 1].start < next) open.add(ahead.pop() as Order);
    for (const order of open) {
      order.pieces.push(chunk.subarray(Math.max(0, order.start - at), order.end - at));
      if (order.end <= next && open.delete(order)) fill(order);
    }
    at = next;
  }
  for (const order of [...open, ...ahead]) fill(order);
  await reader?.cancel();
}

/** Reads a file again, once for all the stretches that are asked for together. */
export class Rereader {
  private readonly pending = new WeakMap<AbortSignal, Map<string, Order[]>>();

  constructor(private readonly init: RequestInit) {}

  remoteAt({ url, etag, start = 0, end = Number.POSITIVE_INFINITY }: Place): Remote {
    return {
      name: url.startsWith('data:') ? 'embedded data' : url,
      offset: start,
      stretch: (offset, length) => this.remoteAt({ url, etag, start: start + offset, end: start + offset + length }),
      read: (signal) =>
        new Promise((resolve, reject) =>
          this.ordersFor(url, signal).push({ start, end, etag, pieces: [], resolve, reject }),
        ),
    };
  }

  private ordersFor(url: string, signal: AbortSignal): Order[] {
    const files = this.pending.get(signal) ?? new Map<string, Order[]>();
    const known = files.get(url);
    if (known) return known;
    const orders: Order[] = [];
    const close = (): unknown => files.get(url) === orders && files.delete(url);
    this.pending.set(signal, files.set(url, orders));
    request(url, { ...this.init, signal }, async ({ body }, etag) => {
      close();
      if (!etag || orders.every((order) => !order.etag || order.etag === etag)) return pump(body, orders);
      await body?.cancel();
      throw new RestoreError('asset-changed', `${url} has changed`);
    }).catch((error) => {
      close();
      for (const order of orders) order.reject(error);
    });
    return orders;
  }
}
