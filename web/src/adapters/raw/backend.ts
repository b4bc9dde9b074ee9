// One step of a raw view's fallback chain: WebGPU, WebGL 2 or Canvas 2D.
import type { CanvasStack } from '../../dom/canvas-stack.ts';
import type { Quality } from '../../generated/wire.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import type { AdapterHost, NativeContext } from '../../view/adapter.ts';
import type { Interceptors } from './interceptors.ts';
import type { Entry } from './table.ts';

/** What a backend knows of its view. */
export interface BackendHost extends Pick<AdapterHost, 'contextLost' | 'recordStep' | 'setFallback' | 'dispose'> {
  canvases: CanvasStack;
  /** The canvas is then restored in place where that can be done. */
  appOwnsCanvas: boolean;
  /** True while an async factory is at work. */
  busy(): boolean;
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
  /** Takes a context, or throws a `RecoveryError` that says why there is none. */
  open(epoch: Epoch, host: BackendHost): Api | Promise<Api>;
  /** Follows one factory. `onSizeRead` is called if it asks the context for the size of the canvas. */
  trackFactory?(api: Api, interceptors: Interceptors, onSizeRead: () => void): FactoryObjects;
  resized?(api: Api): void;
  draw(api: Api, made: object, timeMs: number): void;
  /** Has `frame` draw an epoch's first frame, and ends in a task that drew it. Throws unless it is whole. */
  drawVerified(frame: () => void): void | Promise<void>;
  contextIsDead(): boolean;
  quiesce(lost: boolean): void;
  dispose?(): void;
}

/** A canvas keeps the kind of context that it first gave, so later backends draw on a replacement. */
export const usedCanvases = new WeakSet<HTMLCanvasElement>();

/** A context for a backend that is not WebGL: on the original canvas while that is unused. */
export function takeContext<Context>(
  canvases: CanvasStack,
  open: (canvas: HTMLCanvasElement) => Context | null,
): Context | null {
  const { original } = canvases;
  const context = usedCanvases.has(original) ? null : open(original);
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
