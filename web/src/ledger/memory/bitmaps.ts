import type { Evictable } from './budget.ts';
import { loadedFiles, Origin } from './origin.ts';
import type { RetainedImage } from './retained.ts';
import { isBlank } from './snapshot.ts';

type Decode = (file: Blob) => Promise<ImageBitmap>;

const records = new WeakMap<ImageBitmap, RetainedBitmap>();

export function retainedBitmap(bitmap: ImageBitmap): RetainedBitmap {
  const found = records.get(bitmap) ?? new RetainedBitmap(bitmap);
  records.set(bitmap, found);
  return found;
}

/**
 * An ImageBitmap that the app may close. It comes back from the cheapest thing left: the bitmap itself, its file, or
 * the file's URL.
 */
export class RetainedBitmap implements RetainedImage, Evictable {
  /** Bitmaps made from a canvas or a video live on the GPU, and those from a worker may. */
  volatile = true;
  file: Blob | null = null;
  decoder: Decode | null = null;
  origin: Origin | null = null;
  pins = 0;
  readonly width: number;
  readonly height: number;
  /** Ours alone: taken over when the app closed its bitmap, or decoded for one replay. */
  private own: ImageBitmap | null = null;
  private reread: Blob | null = null;

  constructor(private readonly original: ImageBitmap) {
    this.width = original.width;
    this.height = original.height;
  }

  private get open(): boolean {
    return this.original.width > 0;
  }

  private get rereadable(): boolean {
    return this.file !== null || Boolean(this.origin?.reliable);
  }

  get image(): ImageBitmap | null {
    return this.open ? this.original : this.own;
  }

  get bytes(): number {
    return this.image ? this.width * this.height * 4 : (this.file?.size ?? 0);
  }

  /** From now on, closing the bitmap does not lose its pixels. To the app it is closed all the same. */
  outliveClosing(): void {
    const { original } = this;
    const close = (): void => {
      if (this.open && (this.pins || !this.rereadable)) this.own = structuredClone(original, { transfer: [original] });
      ImageBitmap.prototype.close.call(original);
    };
    Object.defineProperty(original, 'close', { value: close, configurable: true, writable: true });
  }

  intact(): boolean {
    const { image } = this;
    return image ? !(this.volatile && isBlank(image, this.width, this.height)) : this.rereadable;
  }

  /** Notes what its file is, so that one read from the URL later can be told from a changed one. */
  async fingerprint(): Promise<void> {
    const { file } = this;
    const sameSize = file && loadedFiles.get(file.size);
    if (sameSize) this.origin ??= new Origin(sameSize, false);
    if (file && this.origin) this.origin.note(new Uint8Array(await file.arrayBuffer()));
  }

  /** An app that closes its bitmaps does so right after the upload. One that is still open needs no file. */
  dropFileIfOpen(): void {
    if (this.open) this.file = null;
  }

  async verifyOrigin(signal: AbortSignal): Promise<void> {
    await this.origin?.verify(signal);
  }

  evict(): void {
    if (this.origin?.reliable) this.file = null;
  }

  get evicted(): boolean {
    return !this.image && this.rereadable;
  }

  async read(signal: AbortSignal): Promise<void> {
    this.reread ??= this.file ?? new Blob([await (this.origin as Origin).read(signal)]);
  }

  async decode(): Promise<void> {
    if (!this.reread) return;
    const bitmap = await (this.decoder as Decode)(this.reread);
    if (this.own) bitmap.close();
    else this.own = bitmap;
  }

  release(): void {
    this.reread = null;
    if (!this.rereadable) return;
    this.own?.close();
    this.own = null;
  }
}

/** Only the call that makes a bitmap shows whether it will survive the GPU, and from what it can be made again. */
function noteOrigins(create: (...args: unknown[]) => Promise<ImageBitmap>): typeof createImageBitmap {
  return async function createImageBitmap(...args: unknown[]): Promise<ImageBitmap> {
    const [from, ...options] = args;
    const bitmap = await create(...args);
    const record = retainedBitmap(bitmap);
    record.volatile =
      from instanceof ImageBitmap
        ? retainedBitmap(from).volatile
        : ![Blob, ImageData, HTMLImageElement].some((kind) => from instanceof kind);
    if (from instanceof Blob) {
      record.file = from;
      record.decoder = decoderFor(create, structuredClone(options));
    }
    return bitmap;
  };
}

// A function of its own, so that the decoder does not keep the file alive.
function decoderFor(create: (...args: unknown[]) => Promise<ImageBitmap>, options: unknown[]): Decode {
  return (file) => create(file, ...options);
}

if ('createImageBitmap' in globalThis) {
  globalThis.createImageBitmap = noteOrigins(createImageBitmap.bind(globalThis) as never);
}
