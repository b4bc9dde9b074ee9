import type { InspectedView } from '../view/inspection.ts';

/** Faults that a page can cause by itself. Each one loses the real context. */
export const PAGE_FAULTS = [
  'lose',
  'lose-in-parse',
  'lose-in-upload',
  'lose-in-select',
  'never-restored',
  'evicted',
] as const;
export type PageFault = (typeof PAGE_FAULTS)[number];

/** What the page holds right now, counted at the browser's own API. */
export interface Census {
  /** WebGL contexts that are not lost. */
  contexts: number;
  /** Buffers, textures, programs and so on that exist on those contexts. */
  glObjects: number;
  /** Listeners on the window, the document, canvases and the elements around them. */
  listeners: number;
  /** Canvases in the document. */
  canvases: number;
  /** Animation frames that a frame has asked for, and that have not run yet. */
  frameLoops: number;
}

export interface ViewStatus {
  taskId: string | null;
  state: string;
  contextEpoch: number;
  frames: number;
  selected: string | null;
  camera: unknown;
}

export interface Check {
  name: 'event-came' | 'old-loop-stopped' | 'old-resources-zero' | 'new-context' | 'one-commit';
  ok: boolean;
  /** What was counted, such as "0 of 412 objects left". */
  detail: string;
}

/** What the page saw between `begin` and `finish`. */
export interface RoundEvidence {
  before: ViewStatus;
  after: ViewStatus;
  checks: Check[];
  /** READY commits of the round's last epoch. */
  commits: number;
  leakDelta: number;
  /** What grew, such as "texture +1". Empty when `leakDelta` is 0. */
  leaks: string[];
}

/** Without a `taskId`, a method acts on the view of the page's first canvas. */
export interface Testing {
  census(): Census;
  /** Draw calls on living contexts since the document began. */
  drawCalls(): number;
  view(taskId?: string): InspectedView | undefined;
  /** Null until a view has registered. */
  status(taskId?: string): ViewStatus | null;
  /** Stops or resumes animation in every view, later ones too, so that two pictures can be compared. */
  pause(paused: boolean): void;
  /** Moves the held clock on by `ms`, and further if the page needs that to draw. Resolves once it has drawn, or will not. */
  advance(ms: number, taskId?: string): Promise<void>;
  /** Moves the camera and selects another object. The same seed gives the same move. */
  vary(seed: number, taskId?: string): void;
  /** Resolves once the view is READY, has drawn, and has no read-back, poster or checkpoint due. */
  settle(taskId?: string, timeoutMs?: number): Promise<ViewStatus>;
  /** Starts a round. Call it before any fault that the page survives, a GPU crash included. */
  begin(taskId?: string): void;
  /** Resolves once the fault has struck. It rejects if the fault's moment never comes. */
  inject(fault: PageFault, taskId?: string): Promise<void>;
  /** Waits for READY in a later epoch than at `begin`, then judges the round. */
  finish(taskId?: string, timeoutMs?: number): Promise<RoundEvidence>;
}

declare global {
  /** Present once `scenerevive/testing` has been imported or injected. */
  var sceneReviveTesting: Testing | undefined;
}
