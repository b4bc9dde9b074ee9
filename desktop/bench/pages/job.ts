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
  budgetBytes?: number;
}

/** What a contestant's page measured across one GPU crash. */
export interface Outage {
  /** From the lost event to the first finished frame that matches the one before. If none does, to the first frame. */
  recoveryMs: number;
  exact: boolean;
  /** Animation frames after the lost event in which neither a poster nor the picture was shown. */
  blankFrames: number;
  /** For SceneRevive: from the lost event to RESTORING, when it has a context, and from there to REPLAYING. */
  contextMs: number | null;
  uploadMs: number | null;
}

/** The page's side of a trial, as `window.bench`. */
export interface Trial {
  /** From the page's navigation to its first finished frame. */
  firstFrameMs: Promise<number>;
  /** Resolves once background work is done, with the longest script in any frame of 50 ms or more since the first. */
  rest(): Promise<number>;
  outage: Promise<Outage>;
  /** Draws `count` frames, one an animation frame, with the camera moving. */
  spin(count: number): Promise<void>;
}

declare global {
  /** Set by the benchmark at document start. */
  var job: Job;
  var bench: Trial;
}
