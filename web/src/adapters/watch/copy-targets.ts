// Some engines, <model-viewer> among them, draw on a canvas outside the document and copy each frame to 2D canvases.

import { Stage } from '../../dom/canvas-stack.ts';
import { Keeper } from '../../view/snapshot-scheduler.ts';
import type { State } from '../../view/types.ts';

/** Calls `copied` after each `drawImage` from a canvas to a 2D canvas in the document. */
export function onCopy(copied: (source: HTMLCanvasElement, target: CanvasRenderingContext2D) => void): void {
  const { prototype } = CanvasRenderingContext2D;
  prototype.drawImage = new Proxy(prototype.drawImage, {
    apply(native, target: CanvasRenderingContext2D, args: unknown[]): void {
      Reflect.apply(native, target, args);
      if (args[0] instanceof HTMLCanvasElement && target.canvas.isConnected) copied(args[0], target);
    },
  });
}

/** The 2D canvases through which one WebGL canvas is seen. */
export class Copies {
  readonly #copies = new Map<HTMLCanvasElement, Copy>();
  #outage = false;

  get shown(): boolean {
    return [...this.#copies.keys()].some((canvas) => canvas.isConnected);
  }

  copiedTo(target: CanvasRenderingContext2D): void {
    if (!this.#copies.has(target.canvas)) {
      this.#drop((canvas) => !canvas.isConnected);
      this.#copies.set(target.canvas, new Copy(target));
    }
    if (!this.#outage) this.#copies.get(target.canvas)?.drawn();
  }

  follow(state: State): void {
    if (state === 'RELEASED') this.#drop(() => true);
    const outage = !['LOADING', 'REPLAYING', 'READY', 'RELEASED'].includes(state);
    if (outage === this.#outage) return;
    this.#outage = outage;
    for (const copy of this.#copies.values()) {
      if (outage) copy.cover();
      else copy.repaint();
    }
  }

  #drop(gone: (canvas: HTMLCanvasElement) => boolean): void {
    for (const [canvas, copy] of this.#copies) {
      if (gone(canvas) && this.#copies.delete(canvas)) copy.dispose();
    }
  }
}

/** A crash empties a 2D canvas too, and its engine may not draw to it again. So it gets its last frame back. */
class Copy {
  readonly #target: CanvasRenderingContext2D;
  readonly #stage: Stage;
  readonly #keeper: Keeper;
  #poster: HTMLImageElement | undefined;

  constructor(target: CanvasRenderingContext2D) {
    this.#target = target;
    this.#stage = new Stage(target.canvas);
    this.#keeper = new Keeper({
      canvas: () => target.canvas,
      fingerprint: () => '',
      // A 2D canvas can be read at any time.
      redraw: () => this.drawn(),
      backdrop: () => undefined,
      checkpoint: () => {},
      onPoster: (image) => {
        this.#poster = image ?? this.#poster;
        if (image) this.#stage.setPoster(image);
      },
    });
    target.canvas.addEventListener('contextrestored', this.repaint);
  }

  drawn(): void {
    this.#keeper.drawn();
  }

  cover(): void {
    this.#keeper.stop();
    this.#stage.cover('');
  }

  readonly repaint = (): void => {
    const target = this.#target;
    if (this.#poster) {
      target.save();
      target.resetTransform();
      target.globalAlpha = 1;
      target.globalCompositeOperation = 'copy';
      target.drawImage(this.#poster, 0, 0, target.canvas.width, target.canvas.height);
      target.restore();
    }
    if (!target.isContextLost()) this.#stage.uncover();
  };

  dispose(): void {
    this.#target.canvas.removeEventListener('contextrestored', this.repaint);
    this.#keeper.dispose();
    this.#stage.clear();
  }
}
