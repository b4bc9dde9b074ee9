// One way of drawing in a view's chain: WebGPU, WebGL 2 or Canvas 2D.

import type { Stage } from '../../dom/canvas-stack.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import type { Adapter, Host } from '../../view/adapter.ts';
import type { Quality, Step } from '../../view/types.ts';
import type { Taps } from './interceptors.ts';
import type { Entry } from './table.ts';

/** What a way knows of its view. */
export interface Site {
  host: Host;
  stage: Stage;
  /** The canvas is the app's, and is restored in place where that can be done. */
  ownCanvas: boolean;
  /** True while an async factory is at work. */
  busy(): boolean;
  mended(step: Step): void;
}

/** What one run of a factory did to the context. */
export interface Footprint {
  /** Called when the factory has returned or thrown. */
  end?(result: unknown): void;
  /** Called when the whole table has. Says what is wrong with the factory's work, if anything. */
  fault(): string | undefined | Promise<string | undefined>;
  free(): void;
}

export interface Way<Api = unknown> {
  /** What the view's quality is called when it has fallen to this way. */
  readonly quality: Quality;
  readonly context: Adapter['context'];
  readonly entries: Entry<Api>[];
  /** Takes a context, or throws a `Setback` that says why there is none. */
  open(epoch: Epoch, site: Site): Api | Promise<Api>;
  /** Follows one factory. `sized` is called if it asks the context for the size of the canvas. */
  follow?(api: Api, taps: Taps, sized: () => void): Footprint;
  resized?(api: Api): void;
  draw(api: Api, made: object, timeMs: number): void;
  /** Has `frame` draw an epoch's first frame, and ends in a task that drew it. Throws unless it is whole. */
  prove(frame: () => void): void | Promise<void>;
  dead(): boolean;
  quiesce(lost: boolean): void;
  dispose?(): void;
}

/** A canvas keeps the kind of context that it first gave, so later ways draw on a fresh one over it. */
export const usedCanvases = new WeakSet<HTMLCanvasElement>();

/** A canvas for a way that is not WebGL: the view's first while that is unused. */
export function takeContext<Context>(
  stage: Stage,
  open: (canvas: HTMLCanvasElement) => Context | null,
): Context | null {
  const { surface } = stage;
  const context = usedCanvases.has(surface) ? null : open(surface);
  if (context) {
    usedCanvases.add(surface);
    return context;
  }
  stage.setFresh(document.createElement('canvas'));
  return open(stage.canvas);
}

export function checkDraw(draw: unknown, name: string): void {
  if (typeof draw !== 'function') throw new TypeError(`SceneRevive: \`${name}\` must be a function`);
}
