// Generated from native/core by `npm run types`. Do not edit.

/**
 * Within a context epoch a view only moves down this list, and may skip.
 */
export type State = "LOADING" | "LOST" | "QUIESCED" | "BLOCKED" | "RESTORING" | "REPLAYING" | "READY" | "FAILED" | "RELEASED";

/**
 * Best first.
 */
export type Quality = "full" | "reduced" | "webgl2" | "canvas2d" | "poster";

/**
 * The step that ended an incident.
 */
export type Step = "fresh-canvas" | "in-place" | "rebuild" | "fallback" | "reload";

/**
 * Why a view is not READY.
 */
export type Cause = "context-lost" | "device-lost" | "evicted" | "no-context" | "context-budget" | "hidden" | "webgl-unavailable" | "never-restored" | "uncovered-context" | "poorer-context" | "software-renderer" | "ledger-doubt" | "build-error" | "draw-error" | "asset-changed" | "asset-unavailable" | "repeated-loss" | "retry" | "remount" | "render-exited" | "hung" | "crash-loop" | "load-error" | "app-killed";

/**
 * Why a bridge call was refused.
 */
export type Reason = "released" | "foreign-origin" | "foreign-task" | "not-a-string" | "bad-text" | "too-large" | "too-deep" | "bad-json" | "bad-field" | "bad-protocol" | "no-hello" | "stale-page" | "unknown-page" | "stale-epoch" | "stale-state" | "epoch-ahead" | "not-ready" | "internal";

export interface Resources {
  objects: number;
  materials: number;
  textures: number;
  targets: number;
  bytes: number;
}

/**
 * A rectangle, in fractions of the Web component's width and height. It may lie outside.
 */
export interface Area {
  x: number;
  y: number;
  width: number;
  height: number;
}

/**
 * How much a view shows. The view that resumes it keeps its poster until it has as much again.
 */
export interface Content {
  objects: number;
  textures: number;
  vertices: number;
}

/**
 * The visual state of one view, as it is stored and handed back.
 */
export interface Checkpoint {
  camera?: unknown;
  selected: string | null;
  timeMs?: number;
  state?: unknown;
  poster?: string;
  content?: Content;
}

export interface Hello {
  protocol: number;
  /**
   * Without it the view gets the app's first task id that no view of this document holds.
   */
  taskId?: string;
  /**
   * Random, and shared by all views of one document.
   */
  documentId: string;
  /**
   * The document is in a frame. Its views join those of the page around it.
   */
  subframe?: boolean;
  /**
   * A checkpoint is replayed only under the key that it was taken with.
   */
  sceneKey?: string;
}

export interface Report {
  taskId: string;
  /**
   * Left out only in the short form, by a page that never says `hello`.
   */
  pageEpoch?: number;
  contextEpoch: number;
  state: State;
  cause?: Cause;
  /**
   * Free text, such as the resource that failed.
   */
  detail?: string;
  restoreMs?: number;
  /**
   * With READY: how much drawing could not be brought back.
   */
  rolledBackMs?: number;
  /**
   * Free text: content that can no longer be kept, and why.
   */
  uncovered?: string;
  /**
   * Null clears the selection.
   */
  selected?: string | null;
  /**
   * All the callbacks that this view has dropped so far.
   */
  lateDrops?: number;
  /**
   * The epoch of the callback that was just dropped.
   */
  callbackEpoch?: number;
  leakDelta?: number;
  quality?: Quality;
  resources?: Resources;
  rebuilt?: boolean;
  /**
   * With READY, where a saved camera was put back: whether the frame was drawn with it.
   */
  cameraKept?: boolean;
  injected?: boolean;
  step?: Step;
  /**
   * Where the view is, for the app's cover.
   */
  area?: Area;
  /**
   * The name of the GPU that the view began on, for its incidents.
   */
  renderer?: string;
}

export interface CheckpointCall {
  taskId: string;
  pageEpoch: number;
  camera?: unknown;
  /**
   * Null clears the selection; without it the last reported one is kept.
   */
  selected?: string | null;
  timeMs?: number;
  state?: unknown;
  /**
   * A `data:image/jpeg;base64,` URL. Without it the last poster is kept.
   */
  poster?: string;
  content?: Content;
  /**
   * Free text: why `camera` or `state` is not the newest. One of them that is left out is then kept.
   */
  unsaved?: string;
  area?: Area;
}

export interface Welcome {
  accepted: true;
  taskId: string;
  pageEpoch: number;
  /**
   * The view goes on at this epoch.
   */
  contextEpoch: number;
  /**
   * The best quality that the view may use.
   */
  quality: Quality;
  /**
   * The last document died, and this one takes its place.
   */
  resumed: boolean;
  checkpoint?: Checkpoint;
}

export interface Acceptance {
  accepted: true;
  pageEpoch: number;
  contextEpoch: number;
}

/**
 * The epochs are the current ones, or 0 where the caller may not know them.
 */
export interface Refusal {
  accepted: false;
  reason: Reason;
  /**
   * For people; its wording may change.
   */
  detail?: string;
  pageEpoch: number;
  contextEpoch: number;
}

export type HelloAnswer = Welcome | Refusal;
export type Answer = Acceptance | Refusal;

/** In order. Within a context epoch a view never moves back. */
export const STATES: readonly State[] = ["LOADING", "LOST", "QUIESCED", "BLOCKED", "RESTORING", "REPLAYING", "READY", "FAILED", "RELEASED"];
/** After FAILED with one of these, the app loads the page again. */
export const RELOAD_CAUSES: readonly Cause[] = ["never-restored", "uncovered-context"];
/** The causes that count as a death of the page. */
export const DEATH_CAUSES: readonly Cause[] = ["never-restored", "uncovered-context", "render-exited", "hung", "app-killed"];
/** What `hello` must name. */
export const PROTOCOL = 1;
/** A `hello` or a report, as UTF-8. */
export const REPORT_MAX_BYTES = 4096;
/** A checkpoint's `camera`, as UTF-8. */
export const CAMERA_MAX_BYTES = 4096;
/** A checkpoint's `state`, as UTF-8. */
export const STATE_MAX_BYTES = 16384;
/** A poster's whole data URL. */
export const POSTER_MAX_BYTES = 98304;
/** The largest JPEG whose data URL fits POSTER_MAX_BYTES. */
export const POSTER_JPEG_MAX_BYTES = 73710;
/** READY for this long clears a page's strikes in the app. */
export const HEALTHY_MS = 30000;
