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
 * The data of the app's options. Other fields are ignored.
 */
export interface NativeOptions {
  taskIds: Array<string>;
  /**
   * Without it, the origin of `src`.
   */
  origins?: Array<string>;
  /**
   * The folder under rawfile/ that is served as the root of the origin of `src`.
   */
  rawfileDir?: string;
  resumeKey?: string;
  /**
   * 1 without it.
   */
  firstEpoch?: number;
  watch?: boolean;
  /**
   * Allows asking a hung render process to end, which on a phone ends every page of the app.
   */
  terminateHung?: boolean;
  /**
   * With false the page runs as it would without SceneRevive. A bundled one is still served.
   */
  enabled?: boolean;
}

/**
 * An attribute that a Web needs for SceneRevive. The last two are the app's own choice.
 */
export type Hook = "javaScriptOnDocumentStart" | "onControllerAttached" | "onInterceptRequest" | "onLoadIntercept" | "onPageBegin" | "onPageEnd" | "onRefreshAccessedHistory" | "onErrorReceive" | "onHttpErrorReceive" | "onRenderExited" | "onRenderProcessNotResponding" | "onRenderProcessResponding" | "onVisibleAreaChange" | "prepareLoad" | "recreateWeb";

/**
 * One item of `javaScriptOnDocumentStart`: the text of `rawfile` if there is one, or else `text`.
 */
export interface StartScript {
  text: string;
  rawfile?: string;
  scriptRules: Array<string>;
}

/**
 * What stands over the Web component: nothing; the poster while the page comes back; the poster while `canReload`
 * says no; or the poster, plain words and Retry.
 */
export type Cover = "none" | "recovering" | "held" | "failed";

/**
 * One component, and the view in it that reported last.
 */
export interface ViewModel {
  cover: Cover;
  /**
   * Where the poster goes. Without it the view's place is not known.
   */
  posterArea?: Area;
  /**
   * Where the cover's words go, if it has any.
   */
  messageArea?: Area;
  /**
   * The cover hides the whole Web.
   */
  hasBackdrop: boolean;
  /**
   * A document is running under the cover.
   */
  pageAlive: boolean;
  taskId: string;
  state: State;
  cause?: Cause;
  detail?: string;
  /**
   * The view has stood in `state` for 30 visible seconds.
   */
  stuck: boolean;
  /**
   * 0 while there is no document.
   */
  pageEpoch: number;
  contextEpoch: number;
  quality: Quality;
  selected?: string;
  restoreMs?: number;
  leakDelta?: number;
  resources?: Resources;
  lateDrops: number;
  rejected: number;
  strikes: number;
  /**
   * The trail is the `trail` events from this `seq` on. Drop older ones.
   */
  trailFrom: number;
}

/**
 * One line of the log.
 */
export interface TrailEntry {
  seq: number;
  /**
   * Since 1970.
   */
  timeMs: number;
  taskId: string;
  /**
   * Such as READY or DROP_STALE.
   */
  name: string;
  /**
   * Exactly the message in HiLog.
   */
  line: string;
}

export type Outcome = "recovered" | "failed" | "abandoned" | "unverified";

/**
 * One outage of one view, from the fault to its end.
 */
export interface Incident {
  taskId: string;
  /**
   * The view's `sceneKey`, or else the path of the page.
   */
  scene?: string;
  /**
   * The GPU, as the browser names it.
   */
  renderer?: string;
  /**
   * What began the outage.
   */
  cause: Cause;
  /**
   * What came of it, if that had another cause.
   */
  lastCause?: Cause;
  /**
   * What could not be brought back or read, in the page's words.
   */
  resource?: string;
  /**
   * What else was said of the last cause, such as `out-of-memory`.
   */
  detail?: string;
  outcome: Outcome;
  step?: Step;
  /**
   * Visible time only.
   */
  outageMs: number;
  /**
   * How much drawing could not be brought back. Absent when none.
   */
  rolledBackMs?: number;
  quality: Quality;
  injected: boolean;
}

/**
 * The totals of one component, at its release.
 */
export interface Summary {
  incidents: number;
  recovered: number;
  failed: number;
  abandoned: number;
  unverified: number;
  injected: number;
  pages: number;
  deaths: number;
  reloads: number;
  commits: number;
  lateDrops: number;
  rejected: number;
  outageMs: number;
  visibleMs: number;
}

export type ReviveEventKind = "trail" | "incident" | "summary";

/**
 * What `onEvent` gets. `kind` names the one field that is set.
 */
export interface ReviveEvent {
  kind: ReviveEventKind;
  trail?: TrailEntry;
  incident?: Incident;
  summary?: Summary;
}

export type EffectKind = "register" | "prepare-load" | "load" | "script" | "probe" | "ask-reload" | "terminate" | "remove-web" | "add-web" | "poster" | "render" | "event" | "closed" | "timer";

/**
 * Work for the app's side, on the component that `handle` names.
 * - register: register the proxy, with `text` as its `permission`.
 * - prepare-load: call `loadPrepared` with what `prepareLoad` makes of the URL in `text` and of `cause`.
 * - load: `loadUrl(text)`, with the headers that `prepareLoad` gave.
 * - script: `runJavaScript(text)`, and ignore the outcome.
 * - probe: `runJavaScript(text)`, and call `responding` if it resolves.
 * - ask-reload: call `reloadAnswer` with what `canReload` says, or true.
 * - terminate: `terminateRenderProcess()`.
 * - remove-web, add-web: take the Web out of the tree, and put a new one in its place.
 * - poster: the cover's image is now the data URL in `text`, or none if that is empty.
 * - render: draw `view`.
 * - event: give `event` to `onEvent`. Those of kind `trail` are also the trail's new lines.
 * - closed: the handle's last effect. Delete the proxy and forget the handle.
 * - timer: `handle` is 0. Cancel the process's one timer; with `delayMs`, set it to call `tick`.
 */
export interface Effect {
  kind: EffectKind;
  handle: number;
  text: string;
  cause?: Cause;
  delayMs?: number;
  view?: ViewModel;
  event?: ReviveEvent;
}

/**
 * A request of the page, from `onInterceptRequest`.
 */
export interface FileRequest {
  url: string;
  isMainFrame: boolean;
  /**
   * The `Range` header.
   */
  range?: string;
}

/**
 * The first of a request's candidates that exists.
 */
export interface FoundFile {
  path: string;
  size: number;
  /**
   * Its module is a HAP, and the app has no other.
   */
  isInOnlyHap: boolean;
}

/**
 * What a reply's data is: its `reason`, the file as `$rawfile` gives it, or what `copyRange` gives.
 */
export type Body = "reason" | "rawfile" | "copy";

export interface ReplyHeader {
  headerKey: string;
  headerValue: string;
}

export interface Reply {
  status: number;
  reason: string;
  mimeType: string;
  headers: Array<ReplyHeader>;
  body: Body;
  /**
   * The part of the file that is sent.
   */
  start: number;
  length: number;
  /**
   * ArkWeb skips this much of the data that it is given.
   */
  skipped: number;
}

/**
 * What the authority holds. All is 0 once every component is released and the disk has caught up.
 */
export interface Stats {
  components: number;
  documents: number;
  retiredDocuments: number;
  tasks: number;
  checkpointBytes: number;
  trailLines: number;
  deadlines: number;
  /**
   * Reads, writes and deletions of checkpoint files that have not finished.
   */
  diskJobs: number;
}

// After any call but the queries, run all that `takeEffects` returns. A released handle is ignored.

/** Takes `NativeOptions` as JSON and `context.filesDir`, and returns a handle. Throws on a bad option, naming it. */
export const open: (options: string, filesDir: string) => number;
/**
 * `onControllerAttached`. `src` is an https URL, or a path under rawfile/ such as `viewer/index.html?a=1`, whose
 * folder is then served as the root of https://scenerevive.invalid.
 * With '' the app loads the page itself, and must name its `origins`. Throws on a bad `src`.
 */
export const attached: (handle: number, src: string) => void;
/**
 * Releases `handle`, and returns that of a component which shows `src` in the same Web. An empty `resumeKey` is none.
 * Throws on a bad `src`, and then changes nothing.
 */
export const reuse: (handle: number, src: string, resumeKey: string) => number;
/** The app has connected this hook. */
export const hooked: (handle: number, hook: Hook) => void;
/** Logs each hook that a Web needs and has not been given. */
export const checkHooks: (handle: number) => void;
/** The answer to a `prepare-load` effect. */
export const loadPrepared: (handle: number, url: string, hasHeaders: boolean) => void;
/** `onPageBegin`. */
export const pageBegin: (handle: number, url: string) => void;
/** `onPageEnd`. */
export const pageEnd: (handle: number) => void;
/** `onErrorReceive` or `onHttpErrorReceive`, for the main frame only. */
export const loadError: (handle: number, url: string, detail: string) => void;
/** `onRenderExited`, with its `renderExitReason`. */
export const renderExited: (handle: number, reason: number) => void;
/** `onRenderProcessNotResponding`. */
export const notResponding: (handle: number) => void;
/** `onRenderProcessResponding`, or the answer to a probe. */
export const responding: (handle: number) => void;
/** A component starts as visible. */
export const setVisible: (handle: number, visible: boolean) => void;
/** `applicationStateChange`. The app is taken to start in the foreground. */
export const setForeground: (handle: number, inForeground: boolean) => void;
/** `onMemoryLevel`, with any value. */
export const memoryLevel: (handle: number, level: number) => void;
export const retry: (handle: number) => void;
/** What `getUrl()` says. A single-page app comes back at the last address that was told. */
export const currentUrl: (handle: number, url: string) => void;
/** The answer to an `ask-reload` effect. */
export const reloadAnswer: (handle: number, allowed: boolean) => void;
/** Logs `TASK NOTE name=... detail=...`: a line of the app's own, such as a drill's check. */
export const note: (handle: number, name: string, detail: string) => void;
export const release: (handle: number) => void;
/** The timer fired. An early call does no harm. */
export const tick: () => void;

/** The proxy's methods. They return the page's answer and never throw, whatever the page passed as `message`. */
export const hello: (handle: number, frameUrl: string, message: string) => string;
export const report: (handle: number, frameUrl: string, message: string) => string;
export const checkpoint: (handle: number, frameUrl: string, message: string) => string;

/** `Effect[]` as JSON, in order and for all components. Each effect is returned once. */
export const takeEffects: () => string;

/** Query: `ViewModel` as JSON, or `null` for a released handle. */
export const view: (handle: number) => string;
/** Query: `TrailEntry[]` as JSON. */
export const trail: (handle: number) => string;
/** Query: `StartScript[]` as JSON. Throws on a bad `src`. */
export const startScripts: (handle: number, src: string) => string;
/** Query: whether `onLoadIntercept` must stop this navigation of the main frame. */
export const blocksLoad: (handle: number, url: string) => boolean;
/** Query: for a `FileRequest` as JSON, the rawfiles that may answer it as `string[]`, or `null` to let it out. */
export const candidates: (handle: number, request: string) => string;
/** Query: `Reply` as JSON. `file` is a `FoundFile` as JSON, or `null` if no candidate exists. */
export const reply: (handle: number, request: string, file: string) => string;
/** Copies bytes of an open file into a nameless one in `folder`, after `skipped` empty ones. Returns its descriptor. */
export const copyRange: (source: number, start: number, length: number, skipped: number, folder: string) => number;
/** Query: `Stats` as JSON. */
export const stats: () => string;
