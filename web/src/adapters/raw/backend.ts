// One step of a raw view's fallback chain: WebGPU, WebGL 2 or Canvas 2D.
import type { CanvasStack } from '../../dom/canvas-stack.ts';
import type { Quality } from '../../generated/wire.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import type { AdapterHost, NativeContext } from '../../view/adapter.ts';
import type { LedgerContext } from '../ledger-context.ts';
import type { Interceptors } from './interceptors.ts';
import type { Entry } from './table.ts';

/** What a backend knows of its view. */
export interface BackendHost {
  view: AdapterHost;
  /** False for a view that recovers nothing, and so keeps nothing. */
  enabled: boolean;
  canvases: CanvasStack;
  /** Follows each run of calls that has drawn to the canvas. */
  canvasDrawn(): void;
  /** The app's `draw` has never left out a frame. */
  drawsOnRequest(): boolean;
}

/** The GPU objects that one run of a factory made. */
export interface FactoryObjects {
  /** Called when the factory has returned or thrown. */
  end?(result: unknown): void;
  /** Called when the whole table has. Says what is wrong with the objects, if anything. */
  validate(): string | undefined | Promise<string | undefined>;
  free(): void;
}

export interface Backend<Api = unknown> {
  /** What the view's quality is called when it has fallen back to this backend. */
  readonly quality: Quality;
  readonly context: NativeContext | null;
  readonly entries: Entry<Api>[];
  /** Present where the table's results outlive a context, until `discard`. */
  readonly gpu?: LedgerContext;
  /** Takes a context, or throws a `RecoveryError` that says why there is none. */
  open(epoch: Epoch, host: BackendHost): Api | Promise<Api>;
  /** Follows one factory. `onSizeRead` is called if it asks the context for the size of the canvas. */
  trackFactory?(api: Api, interceptors: Interceptors, onSizeRead: () => void): FactoryObjects | undefined;
  resized?(api: Api): void;
  /** False if the app's `draw` has left the canvas alone. */
  draw(api: Api, made: object, timeMs: number): boolean;
  /** Follows an epoch's first frame, and throws unless it is whole. If that takes a wait, `drawAgain` ends it. */
  verifyFrame?(drawAgain: () => void): void | Promise<void>;
  contextIsDead(): boolean;
  quiesce(lost: boolean): void;
  discard?(): void;
  dispose?(): void;
}

/** Canvases that have given a context. A WebGL backend that comes to one of them draws on a replacement. */
export const usedCanvases = new WeakSet<HTMLCanvasElement>();

/** A context for a backend that is not WebGL: on the original canvas, unless that has another kind of context. */
export function takeContext<Context>(
  canvases: CanvasStack,
  open: (canvas: HTMLCanvasElement) => Context | null,
): Context | null {
  const { original } = canvases;
  const context = open(original);
  if (context) {
    usedCanvases.add(original);
    return context;
  }
  canvases.setReplacement(document.createElement('canvas'));
  return open(canvases.current);
}

export function checkDraw(draw: unknown, name: string): void {
  if (typeof draw !== 'function') throw new TypeError(`SceneRevive: \`${name}\` must be a function`);
}
