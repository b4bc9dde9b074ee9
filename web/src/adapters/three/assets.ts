import type { LoadingManager, Texture } from 'three';
import type { GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { loadedArrays, loadedFiles, type Remote, setBitmapOrigin } from '../../ledger/index.ts';
import { download, type File, type OnProgress, type Place, Rereader } from './downloads.ts';

/** Loads files so that a page with no disk can drop what the ledger keeps of them, and read them again. */
export interface Assets {
  /** As `loader.loadAsync`: the loader's manager hears of the load, and `onProgress` of its bytes. */
  gltf(loader: GLTFLoader, url: string, onProgress?: OnProgress): Promise<GLTF>;
  bytes(url: string, onProgress?: OnProgress): Promise<ArrayBuffer>;
  /** The size of all that was loaded this way. */
  readonly loadedBytes: number;
}

const GLB_JSON_LENGTH_AT = 12;
const GLB_HEADERS_BYTES = 28;

/** Tells the ledger where in which file a glTF's images and vertex data lie. */
async function markContents(
  { parser }: GLTF,
  main: Place & File,
  resolve: (uri: string) => string,
  rereader: Rereader,
): Promise<void> {
  const { textures, images, accessors = [], bufferViews, buffers } = parser.json;

  function placeOfView(index: number): Place {
    const { buffer, byteOffset = 0, byteLength } = bufferViews[index];
    const { uri } = buffers[buffer];
    const start =
      byteOffset + (uri ? 0 : GLB_HEADERS_BYTES + new DataView(main.bytes).getUint32(GLB_JSON_LENGTH_AT, true));
    return {
      ...(uri ? { url: resolve(uri) } : { url: main.url, etag: main.etag, type: main.type }),
      start,
      end: start + byteLength,
    };
  }

  for (const [object, { textures: index } = {}] of parser.associations) {
    const bitmap: unknown = (object as Texture).image;
    if (index === undefined || !(bitmap instanceof ImageBitmap)) continue;
    const { extensions, source } = textures[index];
    const image = images[(extensions?.EXT_texture_webp ?? extensions?.EXT_texture_avif)?.source ?? source];
    const place = image.uri === undefined ? placeOfView(image.bufferView) : { url: resolve(image.uri) };
    setBitmapOrigin(bitmap, rereader.remoteAt(place));
  }
  for (const index of new Set<number | undefined>(accessors.map((it: { bufferView?: number }) => it.bufferView))) {
    // A compressed view is not in the file as it is uploaded.
    if (index === undefined || bufferViews[index].extensions) continue;
    loadedArrays.set(await parser.getDependency('bufferView', index), rereader.remoteAt(placeOfView(index)));
  }
}

function sizeOfExternalFiles({ parser }: GLTF): number {
  const buffers: { uri?: string; byteLength: number }[] = parser.json.buffers ?? [];
  return buffers.reduce((sum, { uri, byteLength }) => sum + (uri && !uri.startsWith('data:') ? byteLength : 0), 0);
}

function markFile(url: string, { bytes, etag, type }: File, signal: AbortSignal): void {
  const remote = new Rereader({}).remoteAt({ url, etag, type });
  loadedArrays.set(bytes, remote);
  loadedFiles.set(bytes.byteLength, remote);
  forgetOnAbort(bytes.byteLength, remote, signal);
}

// A function of its own, so that the listener does not keep the loaded file alive.
function forgetOnAbort(size: number, remote: Remote, signal: AbortSignal): void {
  signal.addEventListener('abort', () => loadedFiles.get(size) === remote && loadedFiles.delete(size), { once: true });
}

/** `signal` ends what is still loading. */
export function createAssets(signal: AbortSignal): Assets {
  let loadedBytes = 0;

  async function load(url: string, init: RequestInit, onProgress?: OnProgress): Promise<File> {
    const file = await download(url, { ...init, signal }, onProgress);
    loadedBytes += file.bytes.byteLength;
    return file;
  }

  return {
    get loadedBytes(): number {
      return loadedBytes;
    },
    async bytes(url, onProgress): Promise<ArrayBuffer> {
      const file = await load(url, {}, onProgress);
      markFile(url, file, signal);
      return file.bytes;
    },
    async gltf(loader, path, onProgress): Promise<GLTF> {
      const { manager } = loader;
      const url = manager.resolveURL(loader.path + path);
      const init: RequestInit = {
        headers: loader.requestHeader,
        credentials: loader.withCredentials ? 'include' : 'same-origin',
      };
      const folder = loader.resourcePath || (loader.path + path).replace(/[?#].*/, '').replace(/[^/]*$/, '') || './';
      // As in GLTFLoader, the model and its download are an item each, so a bar moves before the parsing.
      return asItem(manager, path, signal, async () => {
        const file = await asItem(manager, url, signal, () => load(url, init, onProgress));
        const gltf = await loader.parseAsync(file.bytes, folder);
        loadedBytes += sizeOfExternalFiles(gltf);
        const resolve = (uri: string): string => manager.resolveURL(/^(\w+:|\/)/.test(uri) ? uri : folder + uri);
        await markContents(gltf, { url, ...file }, resolve, new Rereader(init));
        return gltf;
      });
    },
  };
}

/** A load that ends with its build is no error to show: the next build starts it again. */
async function asItem<T>(
  manager: LoadingManager,
  url: string,
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T> {
  manager.itemStart(url);
  try {
    return await work();
  } catch (error) {
    if (!signal.aborted) manager.itemError(url);
    throw error;
  } finally {
    manager.itemEnd(url);
  }
}
