import { contestant } from './contestants.ts';
import type { Results } from './results.ts';
import { fastestPeer, type Standing, standings } from './standings.ts';
import { median, withSpread } from './statistics.ts';
import { judge } from './targets.ts';

/** Markdown that also lines up in a terminal. */
function table(title: string, header: string[], rows: string[][]): string {
  const cells = [header, ...rows].map((row) => row.map((cell) => cell.replaceAll('|', '\\|')));
  const widths = header.map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  const line = (row: string[]): string => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  return [
    `## ${title}`,
    '',
    line(cells[0]),
    line(widths.map((width) => '-'.repeat(width))),
    ...cells.slice(1).map(line),
  ].join('\n');
}

function recoveryTable(scene: string, field: Standing[]): string {
  const peer = fastestPeer(field);
  const rows = field.map((standing) => {
    const { label } = contestant(standing.name);
    const comparable = peer && !standing.flaw;
    return [
      label,
      withSpread(standing.samples('recoveryMs')),
      comparable ? `${(peer.median('recoveryMs') / standing.median('recoveryMs')).toFixed(2)}x` : '',
      standing.flaw ?? 'same',
      withSpread(standing.samples('firstFrameMs')),
      withSpread(standing.samples('memoryBytes').map((bytes) => bytes / 1e6)),
    ];
  });
  return table(
    `After a GPU crash: ${scene}`,
    ['Contestant', 'Back in, ms', 'Sooner', 'Picture', 'First frame, ms', 'Memory, MB'],
    rows,
  );
}

function phaseTable(scenes: Map<string, Standing[]>): string[] {
  const rows = [...scenes].flatMap(([scene, field]) =>
    field
      .filter((standing) => standing.samples('contextMs').length > 0)
      .map((standing) => {
        const frameMs = standing.measured.map((it) => it.recoveryMs - (it.contextMs ?? 0) - (it.uploadMs ?? 0));
        const phases = [standing.samples('contextMs'), standing.samples('uploadMs'), frameMs];
        return [scene, standing.name, ...phases.map((samples) => median(samples).toFixed(0))];
      }),
  );
  return rows.length > 0
    ? [table('Where the time goes, ms', ['Scene', 'Contestant', 'Context', 'Upload', 'Frame'], rows)]
    : [];
}

export function formatReport(results: Results): string {
  const { machine, recovery = [], frames, hosted, drills, bundles } = results;
  const sections = [
    machine,
    'Each figure is a median, with the least and the most in brackets. "Sooner" is against the fastest peer.',
  ];
  const scenes = standings(recovery);
  sections.push(...[...scenes].map(([scene, field]) => recoveryTable(scene, field)), ...phaseTable(scenes));
  if (frames) {
    const rows = frames.map((cost) => [
      String(cost.objects),
      contestant(cost.contestant).label,
      withSpread(cost.frameMs, 2),
      withSpread(cost.ratios, 3),
    ]);
    sections.push(table('Main-thread time of a frame', ['Objects', 'Contestant', 'ms', 'Against plain'], rows));
  }
  if (hosted) {
    const rows = [
      ['Cold load to READY', withSpread(hosted.map((trial) => trial.coldLoadMs))],
      ['SIGKILL to the poster', withSpread(hosted.flatMap((trial) => trial.posterMs ?? [])) || 'no poster'],
      ['SIGKILL to READY', withSpread(hosted.map((trial) => trial.reloadMs))],
    ];
    sections.push(table('The demo viewer in the desktop host', ['What', 'ms'], rows));
  }
  if (drills) {
    const rows = drills.map(({ scene, rounds, seconds }) => [scene, `${rounds}`, seconds.toFixed(1)]);
    sections.push(table('The drill, start to report', ['Scene', 'Rounds', 'Seconds'], rows));
  }
  if (bundles) {
    const rows = Object.entries(bundles).map(([entry, bytes]) => [`scenerevive/${entry}`, (bytes / 1000).toFixed(1)]);
    sections.push(table('Size, minified and gzipped', ['Entry', 'KB'], rows));
  }
  const verdicts = judge(results).map(({ what, target, result, met }) => [
    what,
    target,
    result,
    met ? 'met' : 'MISSED',
  ]);
  if (verdicts.length > 0) sections.push(table('Targets', ['What', 'Target', 'Result', 'Verdict'], verdicts));
  return `${sections.join('\n\n')}\n`;
}
