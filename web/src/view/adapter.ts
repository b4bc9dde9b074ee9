// The seam between the recovery core and one way of drawing. An adapter has no states of its own.
import type { Epoch } from '../recovery/epoch.ts';
import type { InspectedView } from './inspection.ts';
import type { Cause, Quality, Resources, Step } from './types.ts';

export interface Adapter {
  readonly kind: string;
  /** The native context or device that is held now. */
  readonly context: InspectedView['context'];
  /** Takes a context, or throws a `Setback`. */
  open(epoch: Epoch): void | Promise<void>;
  /** Puts the resources on it. Whatever the app's code returns goes through `epoch.fence`. */
  upload(epoch: Epoch): void | Promise<void>;
  /** Draws a frame. Absent where the app owns the loop: the adapter then calls `host.drawn()` after each frame. */
  draw?(timeMs: number): void;
  /** Asked right after `draw`: the app's hook drew nothing, as one does that caps its frame rate. */
  readonly skippedFrame?: boolean;
  /** Asks the app's own loop for a frame. */
  invalidate?(): void;
  /** The app's own loop has drawn in this very task. */
  justDrew?(): boolean;
  /** Follows an epoch's first frame, and throws unless the whole picture is on a living context. */
  confirm(epoch: Epoch): void | Promise<void>;
  /** True if a context is held and it has died, even before its lost event. */
  dead(): boolean;
  /** Lets go of the context and all its handles. `lost` says that the context went first. */
  quiesce(lost: boolean): void;
  /** Throws the scene away, so that the next epoch makes it again. */
  discard?(): void;
  /** `leaving` says that the whole page goes, so that not even the app's own context need live on. */
  dispose(leaving: boolean): void;

  /** True if the context is the engine's alone, and cannot be given up to another view. */
  readonly pinned?: boolean;
  /** False while giving up the context would lose something. */
  readonly settled?: boolean;
  readonly ledgerBytes?: number;
  resources?(): Resources | undefined;
  saveCamera?(): unknown;
  loadCamera?(camera: unknown): void;
  select?(id: string | null): unknown;
  selectable?(): string[];
}

/** What an adapter may tell the core, or ask of it. */
export interface Host {
  readonly quality: Quality;
  /** The view is to spare the GPU, whichever way it draws. */
  readonly reduced: boolean;
  lost(cause: Cause): void;
  /** Something went wrong outside a step that the core had called. */
  stumble(error: unknown): void;
  /** How this recovery was brought about. */
  mended(step: Step): void;
  /** Says which step of the fallback chain the view is on, and why. Undefined is the top. */
  fallBack(quality: Quality | undefined, cause?: Cause, detail?: string): void;
  drawn(): void;
  /** The frame of this task must not be seen. */
  withheld(): void;
  invalidate(): void;
  drawNow(): void;
  /** Saves the visual state, then calls `adapter.discard`. */
  discardScene(): void;
  retry(): void;
  dispose(): void;
}
