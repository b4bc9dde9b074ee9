import type { Droppable } from '../budget.ts';
import { loadedFiles, Origin } from './files.ts';
import { isBlank, type Source } from './source.ts';

type Decode = (file: Blob) => Promise<ImageBitmap>;

const kept = new WeakMap<ImageBitmap, KeptBitmap>();

export function keptBitmap(bitmap: ImageBitmap): KeptBitmap {
  const found = kept.get(bitmap) ?? new KeptBitmap(bitmap);
  kept.set(bitmap, found);
  return found;
}

/**
 * An ImageBitmap that may be closed by the app or dropped by the budget. It comes back from the cheapest thing left:
 * the bitmap itself, its file, or the file's URL.
 */
export class KeptBitmap implements Source, Droppable {
  /** Bitmaps made from a canvas or a video live on the GPU, and those from a worker may. */
  fragile = true;
  file: Blob | null = null;
  decoder: Decode | null = null;
  origin: Origin | null = null;
  /** The budget has closed the app's bitmap. */
  dropped = false;
  /** The engine has uploaded it while it was dropped. */
  missed = false;
  private misses = 0;
  loans = 0;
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
    return !this.dropped && this.original.width > 0;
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
      if (this.open && (this.loans || !this.rereadable)) this.own = structuredClone(original, { transfer: [original] });
      ImageBitmap.prototype.close.call(original);
    };
    Object.defineProperty(original, 'close', { value: close, configurable: true, writable: true });
  }

  whole(): boolean {
    const { image } = this;
    return image ? !(this.fragile && isBlank(image, this.width, this.height)) : this.rereadable;
  }

  /** Notes what its file is, so that one read from the URL later can be told from a changed one. */
  async fingerprint(): Promise<void> {
    const { file } = this;
    const lookalike = file && loadedFiles.get(file.size);
    if (lookalike) this.origin ??= new Origin(lookalike, false);
    if (file && this.origin) this.origin.note(new Uint8Array(await file.arrayBuffer()));
  }

  /** An app that closes its bitmaps does so right after the upload. One that is still open needs no file. */
  settle(): void {
    if (this.open) this.file = null;
  }

  async prepare(signal: AbortSignal): Promise<void> {
    await this.origin?.prove(signal);
  }

  dropDecoded(): void {
    if (!this.origin?.reliable || !this.open) return;
    // The engine reads the size when it uploads a texture again.
    Object.defineProperties(this.original, { width: { value: this.width }, height: { value: this.height } });
    this.dropped = true;
    ImageBitmap.prototype.close.call(this.original);
  }

  dropBytes(): void {
    if (this.origin?.reliable) this.file = null;
  }

  get absent(): boolean {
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
    if (this.missed) this.misses++;
    this.missed = false;
    // What is missed twice may be uploaded all the time, as the pages of a flip book are.
    if (!this.rereadable || this.misses > 1) return;
    this.own?.close();
    this.own = null;
  }
}

/** Only the call that makes a bitmap shows whether it will survive the GPU, and from what it can be made again. */
function noteOrigins(create: (...args: unknown[]) => Promise<ImageBitmap>): typeof createImageBitmap {
  return async function createImageBitmap(...args: unknown[]): Promise<ImageBitmap> {
    const [from, ...options] = args;
    const bitmap = await create(...args);
    const record = keptBitmap(bitmap);
    record.fragile =
      from instanceof ImageBitmap
        ? keptBitmap(from).fragile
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

if (globalThis.document) globalThis.createImageBitmap = noteOrigins(createImageBitmap.bind(globalThis) as never);
