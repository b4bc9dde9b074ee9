import { budget } from './budget.ts';
import { Evictable } from './evictable.ts';
import { loadedFiles, Origin, type Remote } from './origin.ts';
import type { RetainedImage } from './retained.ts';

type Decode = (file: Blob) => Promise<ImageBitmap>;

/** An encoded image. A Blob lies in the browser's process, which on a phone is the app. */
class RetainedFile extends Evictable<Blob> {
  readonly #type: string;

  constructor(file: Blob) {
    super(file, file.size);
    this.#type = file.type;
    const sameSize = loadedFiles.get(file.size);
    if (sameSize) this.origin = new Origin(sameSize);
  }

  protected wrap(bytes: Uint8Array<ArrayBuffer>): Blob {
    return new Blob([bytes], { type: this.#type });
  }
}

const records = new WeakMap<ImageBitmap, RetainedBitmap>();
const files = new WeakMap<Blob, RetainedFile>();

export function retainedBitmap(bitmap: ImageBitmap): RetainedBitmap {
  const found = records.get(bitmap) ?? new RetainedBitmap(bitmap);
  records.set(bitmap, found);
  return found;
}

/** Notes where the file that a bitmap was decoded from can be read again. */
export function setBitmapOrigin(bitmap: ImageBitmap, remote: Remote): void {
  const { source } = retainedBitmap(bitmap);
  if (source) source.origin = new Origin(remote);
}

export function pixelsOf(image: CanvasImageSource, width: number, height: number): ImageData | undefined {
  const pen = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
  pen?.drawImage(image, 0, 0, width, height);
  return pen?.getImageData(0, 0, width, height);
}

/** What died with the GPU reads as transparent. */
export function isBlank(image: CanvasImageSource, width: number, height: number): boolean {
  const pixels = pixelsOf(image, width, height);
  return !pixels || new Int32Array(pixels.data.buffer).every((pixel) => pixel === 0);
}

/**
 * An ImageBitmap of the app's. If it has a file, only that is kept, and the bitmap is used for as long as the app
 * keeps it open. If it has none, it is kept until its texture has been read back.
 */
export class RetainedBitmap implements RetainedImage {
  /** Bitmaps made from a canvas or a video live on the GPU, and those from a worker may. */
  onGpu = true;
  source: RetainedFile | null = null;
  decode: Decode | null = null;
  readonly #original: WeakRef<ImageBitmap>;
  readonly #width: number;
  readonly #height: number;
  /** The app's bitmap, while nothing else could give its pixels in time. */
  #held: ImageBitmap | null = null;
  /** Ours alone: taken over when the app closed a held bitmap, or decoded for one replay. */
  #own: ImageBitmap | null = null;
  #pins = 0;
  /** The uploads that no read-back has replaced. */
  #uploads = 0;

  constructor(original: ImageBitmap) {
    this.#original = new WeakRef(original);
    this.#width = original.width;
    this.#height = original.height;
  }

  get volatile(): boolean {
    return !this.source?.intact();
  }

  get image(): ImageBitmap | null {
    const original = this.#original.deref();
    return original?.width ? original : this.#own;
  }

  get bytes(): number {
    return this.#own || this.#held?.width ? this.#width * this.#height * 4 : 0;
  }

  get evicted(): boolean {
    return !this.image && !this.volatile;
  }

  get pins(): number {
    return this.#pins;
  }

  set pins(count: number) {
    if (this.source) this.source.pins += count - this.#pins;
    this.#pins = count;
    if (count) this.#hold();
  }

  /** Call at each upload. */
  uploaded(): void {
    const { source } = this;
    this.#uploads++;
    if (source) source.usedAt = performance.now();
    if (this.volatile) this.#hold();
    budget().allocated(this.bytes + (source?.bytes ?? 0));
  }

  copied(): void {
    if (--this.#uploads || this.#pins) return;
    this.#own?.close();
    this.#own = this.#held = null;
  }

  intact(): boolean {
    const { image } = this;
    return image ? !(this.onGpu && isBlank(image, this.#width, this.#height)) : !this.volatile;
  }

  async download(signal: AbortSignal): Promise<void> {
    await this.source?.download(signal);
  }

  async load(): Promise<void> {
    const { source, decode } = this;
    await source?.load();
    if (!source?.value || !decode) return;
    // A file of the user's may have been moved since it was decoded.
    const bitmap = await decode(source.value).catch(() => null);
    if (!bitmap) this.source = null;
    else if (this.#own) bitmap.close();
    else this.#own = bitmap;
  }

  release(): void {
    if (this.volatile) return;
    if (!this.source?.pins) this.source?.release();
    this.#own?.close();
    this.#own = this.#held = null;
  }

  /** Call just before the app's bitmap is closed. If it is held, its pixels move to one of ours. */
  closing(original: ImageBitmap): void {
    if (this.#held && original.width) this.#own = structuredClone(original, { transfer: [original] });
  }

  #hold(): void {
    this.#held = this.#original.deref() ?? null;
    if (this.#held) Object.defineProperty(this.#held, 'close', { value: close, configurable: true, writable: true });
  }
}

/** To the app the bitmap is closed all the same. Only the recipes keep its record, however long the app keeps it. */
function close(this: ImageBitmap): void {
  records.get(this)?.closing(this);
  records.delete(this);
  ImageBitmap.prototype.close.call(this);
}

/** Only the call that makes a bitmap shows whether it will survive the GPU, and from what it can be made again. */
function noteOrigins(create: (...args: unknown[]) => Promise<ImageBitmap>): typeof createImageBitmap {
  return async function createImageBitmap(...args: unknown[]): Promise<ImageBitmap> {
    const [from, ...options] = args;
    const bitmap = await create(...args);
    const record = retainedBitmap(bitmap);
    record.onGpu =
      from instanceof ImageBitmap
        ? retainedBitmap(from).onGpu
        : !(from instanceof Blob || from instanceof ImageData || 'naturalWidth' in (from as object));
    if (from instanceof Blob) {
      const known = files.get(from);
      record.source = known?.intact() ? known : new RetainedFile(from);
      files.set(from, record.source);
      record.decode = decoderFor(
        create,
        options.map((option) => (option instanceof Object ? { ...option } : option)),
      );
    }
    return bitmap;
  };
}

// A function of its own, so that the decoder does not keep the file alive.
function decoderFor(create: (...args: unknown[]) => Promise<ImageBitmap>, options: unknown[]): Decode {
  return (file) => create(file, ...options);
}

/** The app's `enabled: false`, under which the browser's functions stay as they are. */
export const DISABLED_BY_APP = Reflect.get(globalThis, Symbol.for('scenerevive.disabled')) === true;

/** The browser's own, for the bitmaps that the ledger makes. */
export const createBitmap = globalThis.createImageBitmap?.bind(globalThis);
if (!DISABLED_BY_APP && createBitmap) globalThis.createImageBitmap = noteOrigins(createBitmap as never);
