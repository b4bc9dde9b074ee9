// What stands in for a canvas or a video from its upload until its texture has been read back.
import { createBitmap, DISABLED_BY_APP, isBlank, pixelsOf } from './bitmaps.ts';
import { budget } from './budget.ts';
import type { RetainedImage } from './retained.ts';

/** By then the GPU has drawn the source, and a crash has been noticed. */
const MOVE_DELAY_MS = 100;

/**
 * WebGL canvases whose colour counts where alpha is zero, which a snapshot would drop. Asking a canvas for its context
 * could give it one, so the call is watched.
 */
export const unpremultiplied = new WeakSet<object>();

for (const { prototype } of [globalThis.HTMLCanvasElement, globalThis.OffscreenCanvas].filter(Boolean)) {
  if (DISABLED_BY_APP) break;
  prototype.getContext = new Proxy(prototype.getContext, {
    apply(getContext, canvas: object, args: [string, WebGLContextAttributes?]): unknown {
      if (args[1]?.premultipliedAlpha === false) unpremultiplied.add(canvas);
      return Reflect.apply(getContext, canvas, args);
    },
  }) as never;
}

export interface SourceAtUpload {
  readonly image: TexImageSource;
  readonly width: number;
  readonly height: number;
  /** The unpack state, which WebGL applies to the source but would not apply to a bitmap of it. */
  readonly options: ImageBitmapOptions;
  /** No read-back can take the upload's place. */
  readonly unreadable: boolean;
  /** The app replaces this texture all the time. */
  readonly recurring: boolean;
  /** It replaces all of one subresource. */
  readonly whole: boolean;
  /** Whether the context that took the upload has been lost since. */
  contextLost(): boolean;
  /** The GPU is already gone, so a blank source is what the app meant to upload. */
  readonly inOutage: boolean;
}

/** By source. An app that draws many textures on one canvas leaves only the last of them there. */
const latestUploads = new WeakMap<object, number>();
let uploads = 0;

/** Says whether the upload before this one had the same source. */
export function noteUpload(image: TexImageSource): boolean {
  const again = latestUploads.get(image) === uploads;
  latestUploads.set(image, ++uploads);
  return again;
}

/** The GPU process keeps a second image for each canvas that has had a snapshot, so only so many are taken. */
const CANVAS_SNAPSHOTS = { burstBytes: 12 * 2 ** 20, bytesPerMs: 1000 };
let spentUntil = 0;

export function affordsCanvasSnapshot(bytes: number): boolean {
  const { burstBytes, bytesPerMs } = CANVAS_SNAPSHOTS;
  const now = performance.now();
  if ((spentUntil - now) * bytesPerMs > burstBytes) return false;
  spentUntil = Math.max(spentUntil, now) + Math.min(bytes, burstBytes) / bytesPerMs;
  return true;
}

function survived(image: TexImageSource, { width, height, inOutage }: Omit<SourceAtUpload, 'image'>): boolean {
  return inOutage || image instanceof ImageData || !isBlank(image, width, height);
}

/** The source as it was. The browser shares its pixels until the app draws again, so taking it waits for nothing. */
export class Snapshot implements RetainedImage {
  volatile = true;
  readonly bytes: number;
  pins = 0;
  image: ImageBitmap | null = null;
  readonly #facts: Omit<SourceAtUpload, 'image'>;
  readonly #taking: Promise<void>;
  /** Undefined until the browser has answered, and null if it refused. */
  #taken: ImageBitmap | null | undefined;

  /** Call after `noteUpload`. */
  constructor({ image, ...facts }: SourceAtUpload) {
    this.#facts = facts;
    this.bytes = facts.width * facts.height * 4;
    budget().allocated(this.bytes);
    const exact = image instanceof ImageData;
    const keep = (bitmap: ImageBitmap | null): void => {
      this.#taken = bitmap;
    };
    const { colorSpaceConversion } = facts.options;
    this.#taking = createBitmap(image, { colorSpaceConversion, premultiplyAlpha: exact ? 'none' : 'default' }).then(
      keep,
      () => keep(null),
    );
    if (!facts.unreadable) return;
    const upload = uploads;
    if (exact) this.volatile = false;
    else
      setTimeout(
        () => (!facts.recurring || latestUploads.get(image) === upload) && this.#moveToMemory(),
        MOVE_DELAY_MS,
      );
  }

  get evicted(): boolean {
    return !this.image && this.#taken !== null;
  }

  intact(): boolean {
    const taken = this.#taken;
    return taken === undefined || (taken !== null && (!this.volatile || survived(taken, this.#facts)));
  }

  async load(): Promise<void> {
    await this.#taking;
    const image = this.#taken && (await createBitmap(this.#taken, this.#facts.options).catch(() => null));
    if (image) this.image ??= image;
    else this.#taken = null;
  }

  release(): void {
    this.image?.close();
    this.image = null;
  }

  copied(): void {
    if (this.pins) return;
    this.#taken?.close();
    this.#taken = null;
  }

  /** For a texture that cannot be read back, the snapshot itself must get off the GPU. */
  async #moveToMemory(): Promise<void> {
    await this.#taking;
    const taken = this.#taken;
    const pixels = taken && pixelsOf(taken, taken.width, taken.height);
    if (!pixels) return;
    if (!pixels.data.some(Boolean)) {
      await new Promise((resolve) => setTimeout(resolve, MOVE_DELAY_MS));
      if (this.#facts.contextLost()) return;
    }
    this.#taken = await createBitmap(pixels, { premultiplyAlpha: 'none' });
    this.volatile = false;
  }
}

/** By video. A decoder has few frames to lend, so only the last is held. */
const heldFrames = new WeakMap<object, VideoFrame>();

/** The picture that a video shows now, if that is in memory. It is shared, and not copied. */
function holdFrame(video: HTMLVideoElement): VideoFrame | null {
  heldFrames.get(video)?.close();
  if (video.readyState < video.HAVE_CURRENT_DATA || !globalThis.VideoFrame) return null;
  const frame = new VideoFrame(video);
  heldFrames.set(video, frame);
  if (!frame.format) frame.close();
  return frame;
}

/** The app's own source, where a snapshot would cost too much or be wrong. Call after `noteUpload`. */
export class LiveSource implements RetainedImage {
  readonly volatile = true;
  readonly bytes = 0;
  readonly #source: SourceAtUpload;
  readonly #frame: VideoFrame | null;
  readonly #upload = uploads;

  constructor(source: SourceAtUpload) {
    this.#source = source;
    this.#frame = 'videoWidth' in source.image ? holdFrame(source.image) : null;
  }

  get image(): TexImageSource {
    const frame = this.#frame;
    return frame?.format && survived(frame, this.#source) ? frame : this.#source.image;
  }

  /** A bitmap and a frame never change. */
  get approximate(): boolean {
    return !('close' in this.image);
  }

  copied(): void {
    this.#frame?.close();
  }

  intact(): boolean {
    const { image } = this;
    const { width, height } = this.#source;
    if ('videoWidth' in image) return image.readyState >= image.HAVE_CURRENT_DATA;
    if ('displayWidth' in image) return image.displayWidth > 0;
    const unchanged = latestUploads.get(image) === this.#upload && image.width === width && image.height === height;
    return unchanged && survived(image, this.#source);
  }
}
