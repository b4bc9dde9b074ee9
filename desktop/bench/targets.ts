import type { Recovery } from './recovery.ts';
import type { Results } from './results.ts';
import { type Comparison, compare, fastestPeer, type Series } from './series.ts';
import { median } from './statistics.ts';
import type { WorkloadCost } from './workloads.ts';

export interface Verdict {
  what: string;
  target: string;
  result: string;
  met: boolean;
}

/** One contestant's figure. With a flaw it misses the target, whatever the figure. */
interface Figure {
  name?: string;
  value: number;
  flaw?: string | null;
}

const SOONER = 2;
const FRAME_RATIO = 1.05;
const WORST_FRAME_RATIO = 1.25;
const HELD_MB = 64;
const PEAK_MB = 96;
const ADDED_TASK_MS = 8;
const TRIMMED_SHARE = 0.25;
const BUNDLE_KB = 50;
const DIGITS = { x: 2, ' MB': 0, ' ms': 0, ' KB': 1, '': 0 };

type Unit = keyof typeof DIGITS;

/** No verdict where the run lacks the figures, as when the plain page was not among the contestants. */
function verdict(what: string, bound: 'at least' | 'at most', limit: number, unit: Unit, all: Figure[]): Verdict[] {
  const figures = all.filter(({ value, flaw }) => flaw || !Number.isNaN(value));
  if (figures.length === 0) return [];
  const results = figures.map(({ name, value, flaw }) => [name, flaw ?? value.toFixed(DIGITS[unit]) + unit]);
  return [
    {
      what,
      target: `${bound} ${limit}${unit}`,
      result: results.map((parts) => parts.join(' ').trim()).join(', '),
      met: figures.every(({ value, flaw }) => !flaw && (bound === 'at most' ? value <= limit : value >= limit)),
    },
  ];
}

/** One figure for each of our contestants: its values under all the conditions, summed up. The worst by default. */
function ours<Measured extends object>(
  comparisons: Comparison<Measured>[],
  value: (series: Series<Measured>, comparison: Comparison<Measured>) => number,
  summary = (values: number[]): number => Math.max(...values),
): Figure[] {
  const all = comparisons.flatMap((it) => it.ours.map((series) => ({ series, value: value(series, it) })));
  return [...new Set(all.map(({ series }) => series.name))].map((name) => {
    const own = all.filter(({ series }) => series.name === name);
    const flaw = own.find(({ series }) => series.flaw)?.series.flaw;
    return { name, value: summary(own.map((it) => it.value)), flaw };
  });
}

function added<Measured extends object>(comparisons: Comparison<Measured>[], figure: keyof Measured): Figure[] {
  return ours(comparisons, (series, comparison) => series.median(figure) - comparison.plain(figure));
}

/** Each target that this run has the figures for. */
export function judge({
  recovery = [],
  jank = [],
  frames = [],
  workloads = [],
  trim = [],
  hosted = [],
  bundles,
}: Results): Verdict[] {
  const [recoveries, janks] = [compare(recovery), compare(jank)];
  const mostBlanks = (series: Series<{ blankFrames: number }>): number => Math.max(...series.samples('blankFrames'));
  const reload = median(hosted.map((trial) => trial.coldLoadMs)) / median(hosted.map((trial) => trial.reloadMs));
  const activity = hosted.map(({ atRest }) => atRest.frames + atRest.timers + atRest.bridgeCalls);
  return [
    ...recoveries.flatMap(judgeSpeed),
    ...verdict('Sooner after render-kill than a cold load', 'at least', SOONER, 'x', [
      { value: reload, flaw: hosted.every((trial) => trial.samePicture) ? null : 'wrong picture' },
    ]),
    ...verdict('Blank frames in an outage', 'at most', 0, '', ours(janks, mostBlanks)),
    ...verdict(
      'Still scene: time of a frame',
      'at most',
      FRAME_RATIO,
      'x',
      ours(compare(frames), (it) => it.median('ratio')),
    ),
    ...verdict('Still scene: extra memory', 'at most', HELD_MB, ' MB', added(recoveries, 'heldMb')),
    ...verdict(
      'Still scene: added to the longest task',
      'at most',
      ADDED_TASK_MS,
      ' ms',
      added(janks, 'longestTaskMs'),
    ),
    ...judgeWorkloads(compare(workloads)),
    ...verdict(
      "Trimmed: memory, against the plain page's",
      'at most',
      TRIMMED_SHARE,
      'x',
      ours(compare(trim), (series, it) => series.median('heldMb') / it.plain('heldMb')),
    ),
    ...verdict(
      'Trimmed: time to come back, against that after a crash',
      'at most',
      1,
      'x',
      ours(compare(trim), (series) => series.median('backMs') / series.median('afterCrashMs')),
    ),
    ...verdict('At rest: frames, timers and bridge calls', 'at most', 0, '', [
      { value: hosted.length > 0 ? Math.max(...activity) : Number.NaN },
    ]),
    ...verdict('scenerevive/three, gzipped', 'at most', BUNDLE_KB, ' KB', [
      { value: (bundles?.three ?? Number.NaN) / 1000 },
    ]),
  ];
}

/** At the room's size the picture must be back twice as soon as by the fastest peer, and in any scene no later. */
function judgeSpeed(comparison: Comparison<Recovery>): Verdict[] {
  const { condition } = comparison;
  const peerMs = fastestPeer(comparison)?.median('recoveryMs') ?? Number.NaN;
  const figures = ours([comparison], (series) => peerMs / series.median('recoveryMs'));
  const least = /^room(\+env)? on /.test(condition) ? SOONER : 1;
  return verdict(`Sooner than the fastest peer: ${condition}`, 'at least', least, 'x', figures);
}

function judgeWorkloads(all: Comparison<WorkloadCost>[]): Verdict[] {
  const ratio = (series: Series<WorkloadCost>, it: Comparison<WorkloadCost>): number =>
    series.median('frameMs') / it.plain('frameMs');
  return [
    ...verdict('Workloads: time of a frame, median', 'at most', FRAME_RATIO, 'x', ours(all, ratio, median)),
    ...verdict('Workloads: time of a frame, worst', 'at most', WORST_FRAME_RATIO, 'x', ours(all, ratio)),
    ...verdict('Workloads: extra memory, worst', 'at most', HELD_MB, ' MB', added(all, 'heldMb')),
    ...verdict('Workloads: extra memory at the peak, worst', 'at most', PEAK_MB, ' MB', added(all, 'peakMb')),
    ...verdict(
      'Workloads: added to the longest task, worst',
      'at most',
      ADDED_TASK_MS,
      ' ms',
      added(all, 'longestTaskMs'),
    ),
  ];
}
