import type { Color, DataArrayTexture, Scene, Texture } from 'three';
import { beforeCall, type NodeRenderer } from './node-renderer.ts';
import { label, watchReleasedData } from './released-data.ts';

const SAMPLE_SIDE = 64;

/**
 * Follows what only the GPU holds of one build's scene. Nothing is kept: a target that is cleared and drawn again
 * before a new device reads it needs no copy, and any other use of what the last device held is reported.
 */
export class DeviceContent {
  readonly #current: () => NodeRenderer;
  readonly #onCanvasDrawn: () => void;
  /** For each texture that the GPU wrote, and for the canvas, the device that has its content. */
  readonly #writtenOn = new WeakMap<object, number>();
  /** The version that was uploaded of each texture whose image is a canvas or a bitmap. */
  readonly #uploads = new WeakMap<Texture, number>();
  /** The source that each canvas was last uploaded as. */
  readonly #sources = new WeakMap<object, object>();
  #device = 0;
  /** A compute shader has run. Nothing says which buffers it wrote. */
  computed = false;
  /** Names the first thing that was used without its content. */
  lost: string | undefined;

  /** Its listeners on the renderer carry over to the next one, as its settings do. */
  constructor(current: () => NodeRenderer, onCanvasDrawn: () => void) {
    this.#current = current;
    this.#onCanvasDrawn = onCanvasDrawn;
    const renderer = current();
    const listeners: Record<string, (...args: never[]) => void> = {
      render: ({ background }: Scene) => {
        const { autoClear, autoClearColor } = current();
        this.#drawn(autoClearColor && (autoClear || (background as Color)?.isColor));
      },
      clear: (colour = true) => colour && this.#drawn(true),
      compute: () => {
        this.computed = true;
      },
      copyFramebufferToTexture: (target: Texture) => this.#written(target, true),
      copyTextureToTexture: (_: Texture, target: Texture, region?: object) => this.#written(target, !region),
    };
    for (const [name, listener] of Object.entries(listeners)) beforeCall(renderer, name, listener, current);
    this.#watchUploads(renderer);
  }

  /** The current renderer is a new one, on a new device. */
  nextDevice(): void {
    this.#device++;
    this.#watchUploads(this.#current());
  }

  #watchUploads(renderer: NodeRenderer): void {
    watchReleasedData(renderer, (detail) => this.#report(detail));
    beforeCall(renderer.backend, 'createTexture', (texture: Texture) => {
      const name = label('texture', texture);
      if (this.#isStale(texture)) this.#report(`${name} was drawn on the lost device`);
      if (this.#device > 0 && this.#lostItsImage(texture)) this.#report(`the canvas or bitmap of ${name} is gone`);
      // Only these layers would go up.
      if (this.#device > 0) (texture as DataArrayTexture).clearLayerUpdates?.();
    });
    beforeCall(renderer.backend, 'updateTexture', (texture: Texture) => {
      const { image, source } = texture as Texture<object>;
      if (!isCanvas(image) && !(image instanceof ImageBitmap)) return;
      this.#uploads.set(texture, source.version);
      if (isCanvas(image)) this.#sources.set(image, source);
    });
  }

  /** A crash empties a canvas, and a bitmap that was made of one. An app may also draw many textures on one canvas. */
  #lostItsImage(texture: Texture): boolean {
    const { image, source } = texture as Texture<CanvasImageSource & { width: number }>;
    if (this.#uploads.get(texture) !== source.version || !image?.width) return false;
    return (this.#sources.get(image) ?? source) !== source || isBlank(image);
  }

  #drawn(cleared: boolean): void {
    const target = this.#current().getRenderTarget();
    if (target) {
      for (const texture of [...target.textures, target.depthTexture]) {
        if (texture) this.#written(texture, cleared && !target.scissorTest);
      }
      return;
    }
    this.#written(this, cleared);
    if (this.#isStale(this)) this.#report('the picture builds on the frames before it');
    this.#onCanvasDrawn();
  }

  #written(target: object, whole: boolean): void {
    if (whole || !this.#isStale(target)) this.#writtenOn.set(target, this.#device);
  }

  #isStale(target: object): boolean {
    return (this.#writtenOn.get(target) ?? this.#device) < this.#device;
  }

  #report(detail: string): void {
    this.lost ??= detail;
  }
}

function isCanvas(image: unknown): boolean {
  return image instanceof HTMLCanvasElement || image instanceof OffscreenCanvas;
}

function isBlank(image: CanvasImageSource): boolean {
  const canvas = new OffscreenCanvas(SAMPLE_SIDE, SAMPLE_SIDE);
  const context = canvas.getContext('2d', { willReadFrequently: true }) as OffscreenCanvasRenderingContext2D;
  context.drawImage(image, 0, 0, SAMPLE_SIDE, SAMPLE_SIDE);
  // An opaque canvas comes back black.
  const pixels = new Uint32Array(context.getImageData(0, 0, SAMPLE_SIDE, SAMPLE_SIDE).data.buffer);
  return pixels.every((pixel) => pixel === pixels[0] && (pixel & 0xffffff) === 0);
}
