// The seam through which `scenerevive/testing` sees views, even from a bundle of its own.
import type { Quality, Resources, State } from '../generated/wire.ts';
import type { Change } from '../recovery/change.ts';
import type { NativeContext } from './adapter.ts';

/** A view as tests see it. Every property is read live. */
export interface InspectedView {
  readonly kind: string;
  /** Null for a view that names none and has been given none. */
  readonly taskId: string | null;
  readonly state: State;
  readonly epoch: number;
  readonly quality: Quality;
  readonly lateDrops: number;
  /** The canvas that takes input and holds the view's place in the layout. */
  readonly originalCanvas: HTMLCanvasElement;
  /** The canvas that shows the picture: the original, or a replacement over it. */
  readonly canvas: HTMLCanvasElement;
  /** The native context or device. Null while the view holds none. */
  readonly context: NativeContext | null;
  /** Frames drawn on a live context since the view began. */
  readonly frames: number;
  readonly resources: Resources | undefined;
  /** Bytes that the ledger holds. */
  readonly ledgerBytes: number;
  /** No read-back, poster or checkpoint is due. */
  readonly settled: boolean;
  readonly posterShown: boolean;
  /** JSON; for three.js a `CameraPose`. Undefined if the view has no camera. Setting it draws again. */
  camera: unknown;
  readonly selected: string | null;
  select(id: string | null): void;
  selectable(): string[];
  /** Starts an epoch that runs `build` again. False if the view has none. */
  rebuild(): boolean;
  /** Holds `timeMs` still; frames go on. */
  pause(paused: boolean): void;
  invalidate(): void;
  retry(): void;
  /** Hears each report, even one that leaves state and epoch as they are. Returns the undo. */
  observe(listener: (change: Change) => void): () => void;
}

export interface Inspector {
  /** Called before the view's first state. Its last is RELEASED. */
  register(view: InspectedView): void;
  /** Asked just before READY and RELEASED are reported. */
  leakDelta?(view: InspectedView): number | undefined;
  /** Asked just before LOST and READY are reported. Injected losses do not count as repeated ones. */
  injected?(view: InspectedView): boolean | undefined;
  /** A test has begun a round, so even a real crash says nothing of how heavy the scene is. */
  expectsLoss?(view: InspectedView): boolean;
}

export const INSPECTOR = Symbol.for('scenerevive.inspector');

export function inspector(): Inspector | undefined {
  return (globalThis as { [INSPECTOR]?: Inspector })[INSPECTOR];
}
