/** The folder of the origin's private file system that holds one file for each open page. */
export const FOLDER = 'scenerevive';
export const BLOCK_BYTES = 2 ** 20;
export const TAG_BYTES = 16;

/** Where some bytes lie in the file. `nonce` is never used twice, as AES-GCM demands. */
export interface Extent {
  readonly at: number;
  readonly length: number;
  readonly nonce: number;
}

export type DiskRequest =
  | { kind: 'write'; extents: Extent[]; values: Uint8Array<ArrayBuffer>[]; keep?: boolean[] }
  | { kind: 'read'; extent: Extent }
  | { kind: 'close' };

/** A write sends back the values that it was to `keep`, or all of them if it fails. */
export interface DiskAnswer {
  error?: string;
  values?: Uint8Array<ArrayBuffer>[];
}

// Text, not a function's source: an app's compiler may rewrite a function to call helpers that a worker lacks.
// The key cannot be exported and exists only here, so the file is noise once the page is gone.
// The open handle locks the file. Until then another page's clean-up may remove it, hence the further tries.
// A buffer that is sent to a closed port is freed at once. The collector would first let 100 MB of them gather.
export const DISK_WORKER = `
let folder, name, file, key;
const buffersOf = (values) => values.map(({ buffer }) => buffer);
const free = (buffers) => {
  const { port1, port2 } = new MessageChannel();
  port2.close();
  port1.postMessage(null, buffers);
  port1.close();
};
const open = async (tries) => {
  key ??= await crypto.subtle.generateKey({ name: 'AES-GCM', length: 128 }, false, ['encrypt', 'decrypt']);
  folder = await (await navigator.storage.getDirectory()).getDirectoryHandle('${FOLDER}', { create: true });
  const handle = await folder.getFileHandle((name = crypto.randomUUID()), { create: true });
  file = await handle.createSyncAccessHandle().catch((error) => { if (!tries) throw error; });
  if (!file) await open(tries - 1);
};
const eachBlock = async ({ at, length, nonce }, work) => {
  for (let block = 0, start = 0; start < length; block++, start += ${BLOCK_BYTES}) {
    const cipher = { name: 'AES-GCM', iv: new Uint32Array([nonce, nonce / 2 ** 32, block]) };
    await work(cipher, start, Math.min(start + ${BLOCK_BYTES}, length), { at: at + start + block * ${TAG_BYTES} });
  }
};
const sealed = new Uint8Array(${BLOCK_BYTES + TAG_BYTES});
const kinds = {
  async write({ extents, values, keep }) {
    if (!file) await open(2);
    for (const [index, value] of values.entries()) {
      await eachBlock(extents[index], async (cipher, start, end, place) => {
        const block = await crypto.subtle.encrypt(cipher, key, value.subarray(start, end));
        if (file.write(new Uint8Array(block), place) !== block.byteLength) throw new Error('the disk is full');
        free([block]);
      });
    }
    free(buffersOf(values.filter((_, index) => !keep[index])));
    return { values: values.filter((_, index) => keep[index]) };
  },
  async read({ extent }) {
    const bytes = new Uint8Array(extent.length);
    await eachBlock(extent, async (cipher, start, end, place) => {
      const block = sealed.subarray(0, end - start + ${TAG_BYTES});
      file.read(block, place);
      const plain = await crypto.subtle.decrypt(cipher, key, block);
      bytes.set(new Uint8Array(plain), start);
      free([plain]);
    });
    return { values: [bytes] };
  },
  async close() {
    file?.close();
    await folder?.removeEntry(name);
  },
};
let queue;
onmessage = ({ data }) => {
  queue = Promise.resolve(queue)
    .then(() => kinds[data.kind](data))
    .catch((error) => ({ error: error.name === 'QuotaExceededError' ? 'the disk is full' : error.message, values: data.values }))
    .then((answer = {}) => postMessage(answer, buffersOf(answer.values ?? [])));
};
`.replace(/\n */g, '');
