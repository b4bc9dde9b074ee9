import { contestant, PLAIN } from './contestants.ts';
import { CRASH, type Jank } from './jank.ts';
import type { Recovery } from './recovery.ts';
import type { Results } from './results.ts';
import { type Comparison, compare, type Series } from './series.ts';
import { withSpread } from './statistics.ts';
import { judge } from './targets.ts';
import type { Trimmed } from './trim.ts';
import type { WorkloadCost } from './workloads.ts';

/** Markdown as docs/performance.md has it. No rows give no table. */
function table(header: string[], rows: string[][]): string[] {
  const line = (row: string[]): string => `| ${row.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length > 0 ? [[line(header), `${'|---'.repeat(header.length)}|`, ...rows.map(line)].join('\n')] : [];
}

/** A row for each condition, and a column for each contestant that has something to show. */
function byCondition<Measured extends object>(
  title: string,
  comparisons: Comparison<Measured>[],
  cell: (series: Series<Measured>, comparison: Comparison<Measured>) => string,
): string[] {
  const names = [
    ...new Set(
      comparisons
        .flatMap((it) => it.series.filter((series) => series.flaw || cell(series, it)))
        .map(({ name }) => name),
    ),
  ];
  const rows = comparisons.map((comparison) => [
    comparison.condition,
    ...names
      .map((name) => comparison.find(name))
      .map((series) => (series ? (series.flaw ?? cell(series, comparison)) : '')),
  ]);
  return names.length > 0 ? table([title, ...names.map((name) => contestant(name).label)], rows) : [];
}

function signed(value: number): string {
  return Math.round(value) < 0 ? value.toFixed(0) : `+${Math.abs(value).toFixed(0)}`;
}

/** "Context + upload + frame", for the contestants that say when each begins. */
function phases(series: Series<Recovery>): string {
  const [context, upload] = [series.median('contextMs'), series.median('uploadMs')];
  if (Number.isNaN(context)) return '';
  return [context, upload, series.median('recoveryMs') - context - upload].map((ms) => ms.toFixed(0)).join(' + ');
}

function loadCost(series: Series<Recovery>): string {
  return `${series.median('firstFrameMs').toFixed(0)} ms, ${series.median('heldMb').toFixed(0)} MB`;
}

function blanks(series: Series<Jank>): string {
  return `${withSpread(series.samples('blankFrames'))}, for ${series.median('blankMs').toFixed(0)} ms`;
}

/** The plain page's own figures, and for the others how far they lie from those. */
function workloadCost(series: Series<WorkloadCost>, comparison: Comparison<WorkloadCost>): string {
  const task = `task ${series.median('longestTaskMs').toFixed(0)} ms`;
  if (series.name === PLAIN) return `${series.median('frameMs').toFixed(2)} ms; ${task}`;
  const [held, peak] = (['heldMb', 'peakMb'] as const).map((it) => signed(series.median(it) - comparison.plain(it)));
  return `${(series.median('frameMs') / comparison.plain('frameMs')).toFixed(2)}x; ${held} MB, peak ${peak}; ${task}`;
}

function trimmed(series: Series<Trimmed>): string {
  const times = (['backMs', 'afterCrashMs'] as const).map((it) => `; ${series.median(it).toFixed(0)} ms`);
  return `${withSpread(series.samples('heldMb'))} MB${series.name === PLAIN ? '' : times.join('')}`;
}

export function formatReport(results: Results): string {
  const { machine, jank = [], frames = [], workloads = [], hosted = [], drills = [], bundles = {} } = results;
  const [plainSoaked, oursSoaked] = results.soak ?? [[], []];
  const recoveries = compare(results.recovery ?? []);
  // The trace ends before the fault, so the trials of both faults are samples of one figure.
  const beforeFault = compare(jank.map((trial) => ({ ...trial, condition: 'From the first frame to rest' })));
  const hostedRows = [
    ['A cold load to READY', withSpread(hosted.map((trial) => trial.coldLoadMs))],
    ['SIGKILL to the poster', withSpread(hosted.flatMap((trial) => trial.posterMs ?? [])) || 'no poster'],
    ['SIGKILL to READY', withSpread(hosted.map((trial) => trial.reloadMs))],
  ];
  const sections = [
    machine,
    ...table(
      ['What', 'Target', 'Result', 'Verdict'],
      judge(results).map(({ what, target, result, met }) => [what, target, result, met ? 'met' : '**missed**']),
    ),
    ...byCondition('Back after a GPU crash, ms', recoveries, (series) => withSpread(series.samples('recoveryMs'))),
    ...byCondition('Context + upload + frame, ms', recoveries, phases),
    ...byCondition('First frame, and memory at rest', recoveries, loadCost),
    ...byCondition('Blank frames after', compare(jank), blanks),
    ...byCondition('No frame at all, ms', compare(jank.filter(({ condition }) => condition === CRASH)), (series) =>
      withSpread(series.samples('noFrameMs')),
    ),
    ...byCondition('Longest pause between frames once it is back, ms', compare(jank), (series) =>
      withSpread(series.samples('longestPauseMs')),
    ),
    ...byCondition('Longest task, ms', beforeFault, (series) => withSpread(series.samples('longestTaskMs'))),
    ...byCondition(
      'Main-thread time of a frame',
      compare(frames),
      (series) => `${series.median('frameMs').toFixed(2)} ms; ${withSpread(series.samples('ratio'), 2)}`,
    ),
    ...byCondition('Time of a frame; extra memory; longest task', compare(workloads), workloadCost),
    ...table(
      ['Minute', 'Plain pages, MB', 'Under attach, MB', 'Disk, MB', 'Frames of the slowest page'],
      oursSoaked.map(({ heldMb, diskMb, frames }, at) =>
        [at + 1, plainSoaked[at].heldMb, heldMb, diskMb, frames].map((it) => it.toFixed(0)),
      ),
    ),
    ...byCondition('Held while hidden; back after a trim; after a crash', compare(results.trim ?? []), trimmed),
    ...table(['The demo viewer in the desktop host', 'ms'], hosted.length > 0 ? hostedRows : []),
    ...table(
      ['The drill, start to report', 'Rounds', 'Seconds'],
      drills.map(({ scene, rounds, seconds }) => [scene, `${rounds}`, seconds.toFixed(1)]),
    ),
    ...table(
      ['Minified and gzipped', 'KB'],
      Object.entries(bundles).map(([entry, bytes]) => [`scenerevive/${entry}`, (bytes / 1000).toFixed(1)]),
    ),
  ];
  return `${sections.join('\n\n')}\n`;
}
