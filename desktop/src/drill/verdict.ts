// What a round yields, and the rules by which it holds.
import { isDeepStrictEqual } from 'node:util';
import type { Check } from '../../../web/src/testing/api.ts';
import type { Resources } from '../ark/index.ts';
import { isBlank, isSame } from '../pictures.ts';
import type { Fault } from './faults.ts';
import { percent } from './format.ts';
import type { Liveness } from './liveness.ts';
import type { OutageShot } from './outage.ts';
import type { Snapshot } from './page-state.ts';

export interface RoundResult {
  fault: Fault;
  held: boolean;
  /** Why it did not hold. */
  problems: string[];
  /** What this page kept the drill from judging in full. */
  notes: string[];
  state: string;
  /** The states that the authority logged, in order. */
  states: string[];
  epochs: { from: number; to: number };
  commits: number;
  restoreMs: number | null;
  lateDrops: number;
  leakDelta: number | null;
  selected: string | null;
  camera: unknown;
  quality?: string;
  resources?: Resources;
  /** The share of pixels that differ. */
  difference: number | null;
  live: Liveness['live'];
  checks: Check[];
}

export interface PlayedRound extends RoundResult {
  pictures: {
    before: Buffer;
    after?: Buffer;
    outage: OutageShot[];
    /** Present if the page's `change()` gave a wrong picture. */
    change?: { expected: Buffer; actual: Buffer };
  };
}

interface Comparison {
  expected: Snapshot;
  after: Snapshot;
  /** The share of pixels that may differ. */
  tolerance: number;
  /** The view's quality before the fault. */
  quality?: string;
  /** Why the page was loaded again, where it should not have been. */
  reloadCause?: string;
  /** False for a page that recovers by its own code. */
  hasPoster: boolean;
}

const CAMERA_TOLERANCE = 1e-6;

function sameCamera(first: unknown, second: unknown): boolean {
  if (typeof first === 'number' && typeof second === 'number') {
    return Math.abs(first - second) <= CAMERA_TOLERANCE * Math.max(1, Math.abs(first));
  }
  if (!(first instanceof Object && second instanceof Object)) return isDeepStrictEqual(first, second);
  return Object.keys({ ...first, ...second }).every((key) =>
    sameCamera(Reflect.get(first, key), Reflect.get(second, key)),
  );
}

/** What is wrong with a round whose view came back. What a user would notice comes first. */
export function problemsOf(round: PlayedRound, comparison: Comparison): string[] {
  const { expected, after, tolerance, quality, reloadCause, hasPoster } = comparison;
  const { fault, checks, commits, leakDelta, pictures } = round;
  const changed = round.difference ?? 1;
  const [selectedBefore, selected] = [expected.view?.selected, after.view?.selected];
  // The last screenshots may be of the picture that came back, which has its own check.
  const grey = pictures.outage.filter(({ png, showsPicture }) => !showsPicture && !isSame(png, after.picture)).length;
  return [
    changed > tolerance && `${percent(changed)} of the pixels changed`,
    isBlank(after.picture) && 'the picture is blank',
    reloadCause && `the page was loaded again (${reloadCause})`,
    // Damped controls end near where a gesture began, not on it.
    fault !== 'crash-in-gesture' && !sameCamera(expected.view?.camera, after.view?.camera) && 'the camera moved',
    selectedBefore !== selected && `the selection went from ${selectedBefore} to ${selected}`,
    round.quality !== quality && `quality fell to ${round.quality}`,
    hasPoster && grey > 0 && `${grey} of ${pictures.outage.length} screenshots of the outage do not show the poster`,
    ...checks.map(({ name, ok, detail }) => !ok && `${name}: ${detail}`),
    commits !== 1 && `the authority committed READY ${commits} times`,
    leakDelta !== null && leakDelta !== 0 && `leakDelta is ${leakDelta}`,
  ].filter((problem) => typeof problem === 'string');
}
