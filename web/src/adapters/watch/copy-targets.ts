// Some engines, <model-viewer> among them, draw on a canvas outside the document and copy each frame to 2D canvases.

import { CanvasStack } from '../../dom/canvas-stack.ts';
import { SnapshotScheduler } from '../../view/snapshot-scheduler.ts';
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
export class CopyTargets {
  readonly #targets = new Map<HTMLCanvasElement, CopyTarget>();
  #outage = false;

  get shown(): boolean {
    return [...this.#targets.keys()].some((canvas) => canvas.isConnected);
  }

  copiedTo(target: CanvasRenderingContext2D): void {
    if (!this.#targets.has(target.canvas)) {
      this.#drop((canvas) => !canvas.isConnected);
      this.#targets.set(target.canvas, new CopyTarget(target));
    }
    if (!this.#outage) this.#targets.get(target.canvas)?.frameDrawn();
  }

  onState(state: State): void {
    if (state === 'RELEASED') this.#drop(() => true);
    const outage = !['LOADING', 'REPLAYING', 'READY', 'RELEASED'].includes(state);
    if (outage === this.#outage) return;
    this.#outage = outage;
    for (const target of this.#targets.values()) {
      if (outage) target.showPoster();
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
  readonly #context: CanvasRenderingContext2D;
  readonly #canvases: CanvasStack;
  readonly #snapshots: SnapshotScheduler;
  #poster: HTMLImageElement | undefined;

  constructor(context: CanvasRenderingContext2D) {
    this.#context = context;
    this.#canvases = new CanvasStack(context.canvas);
    this.#snapshots = new SnapshotScheduler({
      canvas: () => context.canvas,
      fingerprint: () => '',
      // A 2D canvas can be read at any time.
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

  showPoster(): void {
    this.#snapshots.stop();
    this.#canvases.showPoster();
  }

  readonly repaint = (): void => {
    const context = this.#context;
    if (this.#poster) {
      context.save();
      context.resetTransform();
      context.globalAlpha = 1;
      context.globalCompositeOperation = 'copy';
      context.drawImage(this.#poster, 0, 0, context.canvas.width, context.canvas.height);
      context.restore();
    }
    if (!context.isContextLost()) this.#canvases.hidePoster();
  };

  dispose(): void {
    this.#context.canvas.removeEventListener('contextrestored', this.repaint);
    this.#snapshots.dispose();
    this.#canvases.clear();
  }
}
