import type { AppState, Frameloop, View, ViewOptions } from '../../view/types.ts';

/** Either a box that the view fills with a canvas of its own, or the app's canvas, whose size stays the app's job. */
export type Placement = { container: HTMLElement; canvas?: never } | { canvas: HTMLCanvasElement; container?: never };

export interface RawOptions<Saved = unknown, Pose = unknown> extends ViewOptions<Saved> {
  frameloop?: Frameloop;
  maxPixelRatio?: number;
  /** The page's budget for copies kept in memory. */
  budgetBytes?: number;
  /** The app's camera as JSON, for the checkpoint. It is loaded when a dead page is loaded again. */
  camera?: AppState<Pose>;
  /** Shows a selection. It runs again at each recovery, so it must not act on it. */
  select?(id: string | null): unknown;
  /** The ids that the drill may select. */
  selectable?(): string[];
}

export interface RawView extends View {
  /** Holds the view's place and takes its input, whatever is lost and whichever backend draws. */
  readonly canvas: HTMLCanvasElement;
  /** Frees one resource and runs its factory again before the next frame, with those that need it. */
  remake(name: string): void;
}
