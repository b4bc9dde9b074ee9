// Some engines, <model-viewer> among them, draw on a canvas outside the document and copy each frame to others.

import { holdAnimationFrames } from '../../dom/animation-frames.ts';
import { CanvasStack } from '../../dom/canvas-stack.ts';
import type { AnyCanvas } from '../../gpu/guard-registry.ts';
import { SnapshotScheduler } from '../../view/snapshot-scheduler.ts';
import type { State } from '../../view/types.ts';
import { afterCall } from './after-call.ts';

export type CopyContext = CanvasRenderingContext2D | ImageBitmapRenderingContext;

/** Taken at the start, so that our own repainting is not heard as the page's. */
const showBitmap = globalThis.ImageBitmapRenderingContext?.prototype.transferFromImageBitmap;

/** Calls `copied` when a canvas in the document is given a canvas's picture, or shows a bitmap of unknown source. */
export function onCopy(copied: (source: object | undefined, target: CopyContext) => void): void {
  const sources = new WeakMap<object, AnyCanvas>();
  afterCall(OffscreenCanvas.prototype, 'transferToImageBitmap', (canvas, _, bitmap) => sources.set(bitmap, canvas));
  afterCall(CanvasRenderingContext2D.prototype, 'drawImage', (target, [image]) => {
    const source = 'getContext' in image ? image : sources.get(image);
    if (source && target.canvas.isConnected) copied(source, target);
  });
  afterCall(ImageBitmapRenderingContext.prototype, 'transferFromImageBitmap', (target, [bitmap]) => {
    if (bitmap && (target.canvas as HTMLCanvasElement).isConnected) copied(sources.get(bitmap), target);
  });
}

/** The canvases through which one WebGL canvas is seen. */
export class CopyTargets {
  readonly #targets = new Map<HTMLCanvasElement, CopyTarget>();
  #outage = false;

  get shown(): boolean {
    return [...this.#targets.keys()].some((canvas) => canvas.isConnected);
  }

  copiedTo(target: CopyContext, source: AnyCanvas): void {
    const canvas = target.canvas as HTMLCanvasElement;
    if (!this.#targets.has(canvas)) {
      this.#drop((other) => !other.isConnected);
      this.#targets.set(canvas, new CopyTarget(target, source));
    }
    if (!this.#outage) this.#targets.get(canvas)?.frameDrawn();
  }

  onState(state: State): void {
    if (state === 'RELEASED') this.#drop(() => true);
    const outage = !['LOADING', 'REPLAYING', 'READY', 'RELEASED'].includes(state);
    if (outage === this.#outage) return;
    this.#outage = outage;
    for (const target of this.#targets.values()) {
      if (outage) target.showPoster(state === 'LOST');
      else target.repaint();
    }
  }

  #drop(gone: (canvas: HTMLCanvasElement) => boolean): void {
    for (const [canvas, target] of this.#targets) {
      if (gone(canvas) && this.#targets.delete(canvas)) target.dispose();
    }
  }
}

/** A crash empties a 2D canvas too, and its engine may not draw to it again. So it gets its last frame back. */
class CopyTarget {
  readonly #context: CopyContext;
  readonly #source: AnyCanvas;
  readonly #canvases: CanvasStack;
  readonly #snapshots: SnapshotScheduler;
  #poster: HTMLImageElement | undefined;
  #releaseFrames: (() => void) | undefined;

  constructor(context: CopyContext, source: AnyCanvas) {
    const canvas = context.canvas as HTMLCanvasElement;
    this.#context = context;
    this.#source = source;
    this.#canvases = new CanvasStack(canvas);
    this.#snapshots = new SnapshotScheduler({
      canvas: () => canvas,
      fingerprint: () => '',
      // It can be read at any time.
      requestFrame: () => this.frameDrawn(),
      backdrop: () => undefined,
      sendCheckpoint: () => {},
      onPoster: (image) => {
        this.#poster = image ?? this.#poster;
        if (image) this.#canvases.setPoster(image);
      },
    });
    context.canvas.addEventListener('contextrestored', this.repaint);
  }

  frameDrawn(): void {
    this.#snapshots.frameDrawn();
  }

  /** After a loss, a frame that is copied before the canvas is back would be painted over by an older one. */
  showPoster(lost: boolean): void {
    if (lost) this.#releaseFrames ??= holdAnimationFrames();
    this.#snapshots.stop();
    this.#canvases.showPoster();
  }

  readonly repaint = (): void => {
    const context = this.#context;
    if (!('drawImage' in context)) return void this.#repaintBitmap(context).finally(this.#uncover);
    if (this.#poster) {
      context.save();
      context.resetTransform();
      context.globalAlpha = 1;
      context.globalCompositeOperation = 'copy';
      context.drawImage(this.#poster, 0, 0, context.canvas.width, context.canvas.height);
      context.restore();
    }
    if (!context.isContextLost()) this.#uncover();
  };

  dispose(): void {
    this.#context.canvas.removeEventListener('contextrestored', this.repaint);
    this.#snapshots.dispose();
    this.#releaseFrames?.();
    this.#canvases.clear();
  }

  async #repaintBitmap(context: ImageBitmapRenderingContext): Promise<void> {
    const size = { resizeWidth: this.#source.width, resizeHeight: this.#source.height };
    const bitmap = this.#poster && (await createImageBitmap(this.#poster, size).catch(() => undefined));
    if (bitmap) showBitmap.call(context, bitmap);
  }

  readonly #uncover = (): void => {
    this.#canvases.hidePoster();
    this.#releaseFrames?.();
    this.#releaseFrames = undefined;
  };
}
