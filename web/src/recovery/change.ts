import type { Cause, State, Step } from '../generated/wire.ts';

/** Where a view stands, and why. Listeners and the authority hear the same. */
export interface Change {
  state: State;
  epoch: number;
  cause?: Cause;
  /** Free text, such as the resource that could not be brought back. */
  detail?: string;
  /** With READY: from the lost event to the frame that the GPU has finished. */
  restoreMs?: number;
  /** With READY: how much drawing could not be brought back. Absent when none. */
  rolledBackMs?: number;
  /** With READY: how the view was recovered. */
  step?: Step;
  /** With READY: `build` ran again. */
  rebuilt?: boolean;
  /** With READY, after a reload or a new build: whether the frame has the camera that was saved. */
  cameraKept?: boolean;
  /** The ended epoch that a dropped callback belonged to. */
  callbackEpoch?: number;
}

/** What READY says about the recovery that it ends. */
export type Outcome = Pick<Change, 'step' | 'rebuilt' | 'cameraKept' | 'rolledBackMs' | 'detail'>;
