// The seam between a view and one kind of drawing code. An adapter has no states of its own.
import type { Cause, Content, Quality, Resources, Step } from '../generated/wire.ts';
import type { Epoch } from '../recovery/epoch.ts';

export type NativeContext = WebGLRenderingContext | WebGL2RenderingContext | GPUDevice;

/** How an adapter gets a context, fills it and lets it go. */
export interface ContextHooks {
  /** The context or device that is held now. */
  readonly context: NativeContext | null;
  /** True if the context is the engine's alone, so that the view takes no place in the pool. */
  readonly engineOwnsContext?: boolean;
  /** How much drawing the last restore could not bring back, of what the app has not drawn anew since. Call it once, for READY. */
  reportRollback?(): number | undefined;
  /** Takes a context, or throws a `RecoveryError`. */
  open(epoch: Epoch): void | Promise<void>;
  /** Puts the resources on it. Whatever the app's code returns goes through `epoch.fence`. */
  upload(epoch: Epoch): void | Promise<void>;
  /** True if a context is held and it has died, even before its lost event. */
  contextIsDead(): boolean;
  /** Lets go of the context and all its handles. `lost` says that the context went first. */
  quiesce(lost: boolean): void;
  /** The view has failed, and will not mend its loss. */
  failed?(cause: Cause | undefined): void;
  /** Throws the scene away, so that the next epoch makes it again. */
  discard?(): void;
}

/** How an adapter draws, or follows the app's drawing. */
export interface FrameHooks {
  /** Draws a frame. Absent where the app owns the loop: the adapter then calls `host.frameDrawn()` after each frame. */
  draw?(timeMs: number): void;
  /** Asked right after `draw`: the app's hook drew nothing, as one does that caps its frame rate. */
  readonly skippedFrame?: boolean;
  /** The view is READY, but between its replacement and its original, so what is drawn now reaches neither. */
  readonly moving?: boolean;
  /** Asks the app's own loop for a frame. */
  invalidate?(): void;
  /** The app's own loop has drawn in this very task. */
  justDrew?(): boolean;
  /** Has the app's last frame on the canvas, to be read in this task. False if that frame is not known. */
  repeatFrame?(): boolean;
  /** Follows an epoch's first frame, and throws unless the whole picture is on a living context. */
  verifyFrame(epoch: Epoch): void | Promise<void>;
  /** False while giving up the context would lose something. */
  readonly settled?: boolean;
}

/** How an adapter reads and sets the camera and the selection. */
export interface SceneHooks {
  saveCamera?(): unknown;
  loadCamera?(camera: unknown): unknown;
  select?(id: string | null): unknown;
  selectable?(): string[];
  /** How much the scene shows. Present where the app fills the scene in its own time. */
  content?: () => Content;
}

/** How an adapter gives memory back while its view is hidden. */
export interface TrimHooks {
  /** Copies what only the GPU holds. True if, in the task in which it resolves, the whole view can be brought back. */
  backUp(signal: AbortSignal): Promise<boolean>;
  /** Moves what is kept for the restore out of memory. */
  evict(): Promise<void>;
}

export interface Adapter extends ContextHooks, FrameHooks, SceneHooks {
  readonly kind: string;
  readonly ledgerBytes?: number;
  /** Absent where nothing knows whether the content would come back. Such a view keeps its context. */
  readonly trimHooks?: TrimHooks;
  resources?(): Resources | undefined;
  /** `pageLeaving` says that not even the app's own context need live on. */
  dispose(pageLeaving: boolean): void;
}

/** What an adapter may tell its view, or ask of it. The app never sees it. */
export interface AdapterHost {
  readonly quality: Quality;
  /** The view is to spare the GPU, whichever backend draws it. */
  readonly reduced: boolean;
  contextLost(cause: Cause): void;
  /** Takes an error from outside the hooks that the view calls. */
  reportError(error: unknown): void;
  /** Notes how this recovery was brought about, for READY to say. */
  recordStep(step: Step): void;
  /** Notes what this context's picture may not have exactly, for READY's `detail`. */
  recordInexact(detail: string | undefined): void;
  /** Logs that some content can no longer be kept. */
  reportUncovered(detail: string): void;
  /** Says which step of the fallback chain the view is on, and why. Undefined is the top. */
  setFallback(quality: Quality | undefined, cause?: Cause, detail?: string): void;
  /** Calls `listener` each time the view becomes READY. Returns the undo. */
  onReady(listener: () => void): () => void;
  /** The canvas has gone blank, ahead of the lost event. */
  showPoster(): void;
  frameDrawn(): void;
  invalidate(): void;
  drawNow(): void;
  /** Saves the visual state, then calls `adapter.discard`. */
  discardScene(): void;
  retry(): void;
  dispose(): void;
}
