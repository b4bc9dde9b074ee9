export const FIRST_FRAME_MARK = 'first-frame';

type Triple = [number, number, number];

/** What every contestant is asked to show. */
export interface Job {
  model: string;
  /** A Radiance file, to be baked into an environment map. Without it, one directional light and some ambient light. */
  hdr: string | null;
  width: number;
  height: number;
  camera: { position: Triple; target: Triple; fov: number; near: number; far: number };
  /** Upload every texture at the start, in sight or not, as after the user has been all round the scene. */
  preload: boolean;
}

/** What a contestant's page measured across one loss. */
export interface Outage {
  /** From the lost event to the first finished frame that matches the one before. If none does, to the first frame. */
  recoveryMs: number;
  /** Within 0.1% of pixels. */
  samePicture: boolean;
  /** For SceneRevive: from the lost event to RESTORING, when it has a context, and from there to REPLAYING. */
  contextMs: number | null;
  uploadMs: number | null;
}

/** The page's side of a trial, as `window.bench`. */
export interface Stopwatch {
  /** From the page's navigation to its first finished frame. */
  firstFrameMs: Promise<number>;
  /** Resolves once background work is done. */
  rest(): Promise<void>;
  outage: Promise<Outage>;
  /** Draws `count` frames, one an animation frame, with the camera moving. */
  spin(count: number): Promise<void>;
  /** Draws in that way for `ms`, and gives the longest time between two frames. */
  longestPause(ms: number): Promise<number>;
}

declare global {
  /** Set by the benchmark at document start. */
  var job: Job;
  var bench: Stopwatch;
}
