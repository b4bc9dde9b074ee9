// Arrays whose bytes have gone to disk serve for the next copies. Fresh memory costs several times what the copy does.
const POOL_BYTES = 8 * 2 ** 20;
/** Smaller arrays are not worth the way back from the worker. */
const ARRAY_MIN_BYTES = 2 ** 12;
const KEPT_MS = 1000;

/** By length. A length is listed once it has been asked for. */
const pool = new Map<number, ArrayBuffer[]>();
let pooledBytes = 0;
let timer: ReturnType<typeof setTimeout> | undefined;

function empty(): void {
  pool.clear();
  pooledBytes = 0;
  timer = undefined;
}

/** An array that may hold anything. */
export function takeArray(length: number): Uint8Array<ArrayBuffer> {
  const buffer = pool.get(length)?.pop();
  if (buffer) pooledBytes -= length;
  else if (timer !== undefined && length >= ARRAY_MIN_BYTES) pool.set(length, []);
  return buffer ? new Uint8Array(buffer) : new Uint8Array(length);
}

export function copyOf(source: Uint8Array): Uint8Array<ArrayBuffer> {
  const copy = takeArray(source.length);
  copy.set(source);
  return copy;
}

/** Which of the arrays that are about to be written should come back. */
export function worthKeeping(arrays: readonly Uint8Array[]): boolean[] {
  clearTimeout(timer);
  timer = setTimeout(empty, KEPT_MS);
  let room = POOL_BYTES - pooledBytes;
  return arrays.map(({ buffer: { byteLength } }) => {
    const keeps = pool.has(byteLength) && byteLength <= room;
    if (keeps) room -= byteLength;
    return keeps;
  });
}

export function giveBack(buffer: ArrayBuffer): void {
  const { byteLength } = buffer;
  if (pooledBytes + byteLength <= POOL_BYTES && pool.get(byteLength)?.push(buffer)) pooledBytes += byteLength;
}
