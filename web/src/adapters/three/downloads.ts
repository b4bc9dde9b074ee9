// Loads a file, and reads ranges of it again.

import type { Remote } from '../../ledger/index.ts';
import { RestoreError } from '../../ledger/index.ts';

export interface File {
  readonly bytes: ArrayBuffer;
  readonly etag: string | null;
}

/** A whole file, or a range of one. */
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

/** A range that someone waits for. */
interface RangeRequest {
  readonly start: number;
  readonly end: number;
  readonly etag: Place['etag'];
  readonly pieces: Uint8Array[];
  resolve(bytes: Uint8Array<ArrayBuffer>): void;
  reject(error: unknown): void;
}

function fill({ pieces, resolve }: RangeRequest): void {
  const bytes = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let at = 0;
  for (const piece of pieces.splice(0)) {
    bytes.set(piece, at);
    at += piece.length;
  }
  resolve(bytes);
}

/** Fills each range as its bytes pass, keeps no others, and hangs up after the last. */
async function readRanges(body: ReadableStream<Uint8Array> | null, ranges: RangeRequest[]): Promise<void> {
  const reader = body?.getReader();
  const ahead = ranges.toSorted((a, b) => b.start - a.start);
  const open = new Set<RangeRequest>();
  for (let at = 0; ahead.length + open.size > 0; ) {
    const chunk = (await reader?.read())?.value;
    if (!chunk) break;
    const next = at + chunk.length;
    while (ahead.length && ahead[ahead.length - 1].start < next) open.add(ahead.pop() as RangeRequest);
    for (const range of open) {
      range.pieces.push(chunk.subarray(Math.max(0, range.start - at), range.end - at));
      if (range.end <= next && open.delete(range)) fill(range);
    }
    at = next;
  }
  for (const range of [...open, ...ahead]) fill(range);
  await reader?.cancel();
}

/** Reads a file again, once for all the ranges that are asked for together. */
export class Rereader {
  private readonly pending = new WeakMap<AbortSignal, Map<string, RangeRequest[]>>();

  constructor(private readonly init: RequestInit) {}

  remoteAt({ url, etag, start = 0, end = Number.POSITIVE_INFINITY }: Place): Remote {
    return {
      name: url.startsWith('data:') ? 'embedded data' : url,
      offset: start,
      range: (offset, length) => this.remoteAt({ url, etag, start: start + offset, end: start + offset + length }),
      read: (signal) =>
        new Promise((resolve, reject) =>
          this.requestsFor(url, signal).push({ start, end, etag, pieces: [], resolve, reject }),
        ),
    };
  }

  private requestsFor(url: string, signal: AbortSignal): RangeRequest[] {
    const files = this.pending.get(signal) ?? new Map<string, RangeRequest[]>();
    const known = files.get(url);
    if (known) return known;
    const ranges: RangeRequest[] = [];
    const close = (): unknown => files.get(url) === ranges && files.delete(url);
    this.pending.set(signal, files.set(url, ranges));
    request(url, { ...this.init, signal }, async ({ body }, etag) => {
      close();
      if (!etag || ranges.every((range) => !range.etag || range.etag === etag)) return readRanges(body, ranges);
      await body?.cancel();
      throw new RestoreError('asset-changed', `${url} has changed`);
    }).catch((error) => {
      close();
      for (const range of ranges) range.reject(error);
    });
    return ranges;
  }
}
