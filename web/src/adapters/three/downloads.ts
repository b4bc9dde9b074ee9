// Loads a file, and reads ranges of it again.

import type { Remote } from '../../ledger/index.ts';
import { RestoreError } from '../../ledger/index.ts';

/** A read that a restore waits for ends when this long has passed without this much arriving. */
const STALL = { ms: 10_000, bytes: 64 * 1024 };

/** What a server says of a file. */
interface Identity {
  readonly etag: string | null;
  readonly type: string | null;
}

export interface File extends Identity {
  readonly bytes: ArrayBuffer;
}

/** A whole file, or a range of one. Its identity is as it was at the load, if that was ours. */
export interface Place extends Partial<Identity> {
  readonly url: string;
  readonly start?: number;
  readonly end?: number;
}

/** A build or a restore may be running because the file has changed, so the HTTP cache must not answer unasked. */
async function request<T>(
  url: string,
  init: RequestInit,
  take: (response: Response, identity: Identity) => Promise<T>,
): Promise<T> {
  try {
    const response = await fetch(url, { ...init, cache: 'no-cache' });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    // A proxy that compresses a file marks its tag as weak, and the file is the same.
    const etag = response.headers.get('ETag')?.replace(/^W\//, '') ?? null;
    return await take(response, { etag, type: response.headers.get('Content-Type')?.replace(/;.*/, '') ?? null });
  } catch (error) {
    init.signal?.throwIfAborted();
    if (error instanceof RestoreError) throw error;
    throw new RestoreError('asset-unavailable', `${url} could not be read: ${(error as Error).message}`);
  }
}

export type OnProgress = (event: ProgressEvent) => void;

export function download(url: string, init: RequestInit, onProgress?: OnProgress): Promise<File> {
  return request(url, init, async (response, identity) => {
    const bytes = await (onProgress ? withProgress(response, onProgress) : response).arrayBuffer();
    return { bytes, ...identity };
  });
}

/** The events are those of three.js's FileLoader, down to its header for the size of a compressed file. */
function withProgress({ body, headers }: Response, onProgress: OnProgress): Response {
  const total = Number(headers.get('X-File-Size') ?? headers.get('Content-Length')) || 0;
  let loaded = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller): void {
      loaded += chunk.length;
      controller.enqueue(chunk);
      const event = new ProgressEvent('progress', { lengthComputable: total > 0, loaded, total });
      // By itself, so that an error in it is not taken for one of the network.
      queueMicrotask(() => onProgress(event));
    },
  });
  return new Response(body?.pipeThrough(counter));
}

/** A range that someone waits for. */
interface RangeRequest {
  readonly start: number;
  readonly end: number;
  readonly place: Place;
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
async function readRanges(
  body: ReadableStream<Uint8Array> | null,
  ranges: RangeRequest[],
  onProgress: () => void,
): Promise<void> {
  const reader = body?.getReader();
  const ahead = ranges.toSorted((a, b) => b.start - a.start);
  const open = new Set<RangeRequest>();
  for (let at = 0; ahead.length + open.size > 0; ) {
    const chunk = (await reader?.read())?.value;
    if (!chunk) break;
    const next = at + chunk.length;
    if (Math.floor(next / STALL.bytes) > Math.floor(at / STALL.bytes)) onProgress();
    while (ahead.length && ahead[ahead.length - 1].start < next) open.add(ahead.pop() as RangeRequest);
    for (const range of open) {
      range.pieces.push(chunk.subarray(Math.max(0, range.start - at), range.end - at));
      if (range.end <= next && open.delete(range)) fill(range);
    }
    at = next;
  }
  const rest = [...open, ...ahead];
  if (rest.some(({ end, pieces }) => end < Number.POSITIVE_INFINITY || !pieces.length))
    throw new Error('the answer is too short');
  for (const range of rest) fill(range);
  await reader?.cancel();
}

/** Reads a file again, once for all the ranges that are asked for together. */
export class Rereader {
  private readonly pending = new WeakMap<AbortSignal, Map<string, RangeRequest[]>>();

  constructor(private readonly init: RequestInit) {}

  remoteAt(place: Place): Remote {
    const { url, start = 0, end = Number.POSITIVE_INFINITY } = place;
    return {
      name: url.startsWith('data:') ? 'embedded data' : url,
      range: (offset, length) => this.remoteAt({ ...place, start: start + offset, end: start + offset + length }),
      read: (signal) =>
        new Promise((resolve, reject) =>
          this.requestsFor(url, signal).push({ start, end, place, pieces: [], resolve, reject }),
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
    withDeadline(url, signal, (limited, onProgress) =>
      request(url, { ...this.init, signal: limited }, async ({ body }, identity) => {
        close();
        for (const { place } of ranges) checkIdentity(place, identity);
        await readRanges(body, ranges, onProgress);
      }),
    ).catch((error) => {
      close();
      for (const range of ranges) range.reject(error);
    });
    return ranges;
  }
}

/** A network's sign-in page answers in the asset's place, and says nothing of whether the asset has changed. */
function checkIdentity(loaded: Place, { etag, type }: Identity): void {
  if (loaded.type ? type !== loaded.type : type === 'text/html')
    throw new Error(`the answer is ${type}, and not the asset`);
  if (etag && loaded.etag && etag !== loaded.etag) throw new RestoreError('asset-changed', `${loaded.url} has changed`);
}

async function withDeadline(
  url: string,
  signal: AbortSignal,
  work: (signal: AbortSignal, onProgress: () => void) => Promise<void>,
): Promise<void> {
  const limited = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const renew = (): void => {
    clearTimeout(timer);
    const stalled = new RestoreError(
      'asset-unavailable',
      `${url} could not be read: it stalled for ${STALL.ms / 1000} s`,
    );
    timer = setTimeout(() => limited.abort(stalled), STALL.ms);
  };
  signal.addEventListener('abort', () => limited.abort(signal.reason), { signal: limited.signal });
  renew();
  try {
    await work(limited.signal, renew);
  } finally {
    clearTimeout(timer);
    limited.abort();
  }
}
