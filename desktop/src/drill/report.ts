// report.html. Every text that came from a page is escaped.
import { readFileSync } from 'node:fs';
import { escapeHtml } from '../ark/html.ts';
import type { Audit, LogEvent } from './audit.ts';
import { facts, percent } from './format.ts';
import type { Results, SavedRound } from './results.ts';

function verdict(held: boolean): string {
  return held ? '<span class="good">held</span>' : '<span class="bad">failed</span>';
}

function item(ok: boolean, text: string): string {
  return `<li><b class="${ok ? 'good' : 'bad'}">${ok ? '✓' : '✗'}</b> ${escapeHtml(text)}</li>`;
}

function reasons(problems: string[]): string {
  if (problems.length === 0) return '';
  return `<ul class="reasons">${problems.map((problem) => `<li>${escapeHtml(problem)}</li>`).join('')}</ul>`;
}

function figure(file: string | null, caption: string): string {
  if (!file) return '';
  return `<figure><a href="${file}"><img loading="lazy" src="${file}" alt="${caption}"></a><figcaption>${caption}</figcaption></figure>`;
}

/** Each event up to the last READY, as a bar that lasts until the next. */
function timeline(events: LogEvent[]): string {
  const end = events.findLastIndex(({ name }) => name === 'READY');
  const shown = (end < 0 ? events : events.slice(0, end + 1)).filter(({ name }) => !['NOTE', 'HEALTHY'].includes(name));
  if (shown.length === 0) return '';
  const start = shown[0].timeMs;
  const span = Math.max(1, (shown.at(-1)?.timeMs ?? start) - start);
  const share = (ms: number): string => `${((Math.max(0, ms) / span) * 100).toFixed(2)}%`;
  const rows = shown.map(({ name, timeMs, text }, at) => {
    const style = `margin-left:${share(timeMs - start)};width:${share((shown[at + 1]?.timeMs ?? timeMs) - timeMs)}`;
    const bar = `<div class="track" title="${escapeHtml(text)}"><i class="${escapeHtml(name)}" style="${style}"></i></div>`;
    return `<span>${escapeHtml(name)}</span>${bar}<span class="faint">+${Math.round(timeMs - start)} ms</span>`;
  });
  return `<div class="timeline">${rows.join('\n')}</div>`;
}

function changeFigures({ change }: SavedRound): string {
  if (!change) return '';
  return `<div class="pictures">
${figure(change.expected, 'After change(), without SceneRevive')}
${figure(change.actual, 'After the recovery and change()')}
${figure(change.diff, 'Pixels that differ, in red')}
</div>`;
}

function roundSection(round: SavedRound, number: number, log: Audit): string {
  const [first, last] = round.logLines;
  const events = log.events.filter(({ line }) => line >= first && line <= last);
  const outage = round.outage.map((file, at) => figure(file, `Outage ${at + 1}`)).join('');
  return `<section id="round-${number}">
<h2>Round ${number}: ${round.fault} ${verdict(round.held)}</h2>
${reasons(round.problems)}
${round.notes.map((note) => `<p class="faint">Note: ${escapeHtml(note)}.</p>`).join('')}
<dl>${facts(round)
    .map(([label, value]) => `<div><dt>${label}</dt><dd>${escapeHtml(value)}</dd></div>`)
    .join('')}</dl>
<div class="pictures">
${figure(round.before, ['leave', 'crash-in-load'].includes(round.fault) ? 'The first visit' : 'Before the fault')}
${figure(round.after, round.fault === 'leave' ? 'On coming back' : 'After the fault')}
${figure(round.diff, 'Pixels that differ, in red')}
</div>
${changeFigures(round)}
${outage && `<div class="pictures outage">${outage}</div>`}
${timeline(events)}
<ul>
${round.checks.map(({ name, ok, detail }) => item(ok, `${name}: ${detail}`)).join('\n')}
</ul>
<details><summary class="faint">Lines ${first} to ${last} of the log</summary>
<pre>${escapeHtml(events.map(({ text }) => text).join('\n'))}</pre></details>
</section>`;
}

function summaryRow(round: SavedRound, number: number): string {
  const changed = round.difference === null ? '' : percent(round.difference);
  const figures = [round.restoreMs, changed, round.commits, round.lateDrops, round.leakDelta];
  const [reason] = round.problems;
  return `<tr><td><a href="#round-${number}">${number}</a></td><td>${round.fault}</td>
<td class="result">${verdict(round.held)}${reason ? `: ${escapeHtml(reason)}` : ''}</td>
${figures.map((cell) => `<td class="figure">${cell ?? ''}</td>`).join('')}</tr>`;
}

/** Why the drill failed: its first failed round, or else what came after the rounds. */
function drillProblems({ rounds, afterwards, log }: Results): string[] {
  const failed = rounds.findIndex((round) => !round.held);
  if (failed >= 0) return [`Round ${failed + 1}, ${rounds[failed].fault}: ${rounds[failed].problems[0]}`];
  return [
    afterwards?.dragOrbits === false && 'After the last round, a real drag does not orbit',
    afterwards?.clickSelected === null && 'After the last round, a real click selects nothing',
    log.verdict !== 'held' && `The audit of the log is ${log.verdict}: ${log.findings[0] ?? 'it has no finding'}`,
  ].filter((problem) => typeof problem === 'string');
}

export function renderReport(results: Results, log: Audit): string {
  const { input, taskId, seed, held, rounds, afterwards } = results;
  const headings = ['restoreMs', 'Pixels changed', 'Commits', 'Late drops', 'leakDelta'];
  const closing = [
    item(log.verdict === 'held', `Audit of the log: ${log.verdict}`),
    ...log.findings.map((finding) => item(false, finding)),
    afterwards && item(afterwards.dragOrbits, 'Afterwards a real drag orbits'),
    afterwards &&
      item(afterwards.clickSelected !== null, `A real click selects ${afterwards.clickSelected ?? 'nothing'}`),
  ];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>SceneRevive drill: ${escapeHtml(input)}</title>
<style>${readFileSync(new URL('report.css', import.meta.url), 'utf8')}</style>
<h1>${rounds.filter((round) => round.held).length} of ${rounds.length} rounds held${held ? '' : `: the drill ${verdict(false)}`}</h1>
${reasons(drillProblems(results))}
<p class="faint">SceneRevive drill of ${escapeHtml(input)}, task ${escapeHtml(taskId)}, seed ${seed}, on the desktop host.
<a href="drill.json">drill.json</a>, <a href="hilog.txt">hilog.txt</a></p>
<section>
<table><tr><th>Round</th><th>Fault</th><th>Result</th>${headings.map((heading) => `<th class="figure">${heading}</th>`).join('')}</tr>
${rounds.map((round, index) => summaryRow(round, index + 1)).join('\n')}
</table>
<ul>${closing.join('\n')}</ul>
</section>
${rounds.map((round, index) => roundSection(round, index + 1, log)).join('\n')}
</html>
`;
}
