import { escapeHtml } from '../src/ark/html.ts';
import { contestant } from './contestants.ts';
import type { Recovery } from './recovery.ts';
import { compare, type Series } from './series.ts';
import type { Trial } from './trials.ts';

const WIDTH = 760;
const BARS_LEFT = 180;
const BARS_WIDTH = 440;
const ROW = 22;
const COLOURS = { ours: '#0b7bd6', baseline: '#8fc1ec', raw: '#0b7bd6', peer: '#98a0a8', limit: '#d5d9dd' };

/** One group of bars a scene and driver, each group to its own scale. A whisker spans the least and the most. */
export function drawChart(trials: Trial<Recovery>[]): string {
  const marks = [
    '<text x="16" y="28" font-size="16" font-weight="600">From a real GPU crash to the same picture</text>',
  ];
  let y = 36;
  for (const { condition, series } of compare(trials.filter((trial) => contestant(trial.contestant).role !== 'raw'))) {
    const timed = series
      .filter((it) => it.samples('recoveryMs').length > 0)
      .sort((a, b) => a.median('recoveryMs') - b.median('recoveryMs'));
    const scale = BARS_WIDTH / Math.max(...timed.flatMap((it) => it.samples('recoveryMs')));
    y += ROW * 1.3;
    marks.push(`<text x="16" y="${y.toFixed(1)}" font-weight="600">${escapeHtml(condition)}</text>`);
    for (const it of timed) {
      y += ROW;
      marks.push(`<g transform="translate(${BARS_LEFT} ${y.toFixed(1)})">${bar(it, scale)}</g>`);
    }
  }
  const height = Math.ceil(y + ROW);
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" font-family="sans-serif" font-size="13" fill="#20242a">
<title>Recovery time after a GPU crash, by contestant</title>
<rect width="100%" height="100%" fill="#fff"/>
${marks.join('\n')}
</svg>
`;
}

function bar(series: Series<Recovery>, scale: number): string {
  const { label, role } = contestant(series.name);
  const times = series.samples('recoveryMs');
  const middle = series.median('recoveryMs');
  const [least, length, most] = [Math.min(...times), middle, Math.max(...times)].map((ms) => Math.round(ms * scale));
  return [
    `<text x="-8" text-anchor="end">${label}</text>`,
    `<rect y="-12" width="${length}" height="15" fill="${COLOURS[role]}"/>`,
    `<path d="M${least} -4.5H${most}" stroke="#20242a"/>`,
    `<text x="${most + 6}">${(middle / 1000).toFixed(2)} s${series.flaw ? ', wrong picture' : ''}</text>`,
  ].join('');
}
