import { createHash } from 'node:crypto';
import type { Memory } from './app.ts';
import type { Fault } from './faults.ts';

export interface Phase {
  title: string;
  faults: Fault[];
  /** No page or app death frees everything in it, so its memory must not grow. */
  flat: boolean;
}

const IN_ONE_DOCUMENT: Fault[] = [
  'lose',
  'lose-hidden',
  'lose-in-parse',
  'lose-in-upload',
  'lose-in-select',
  'gpu-crash',
  'crash-in-gesture',
  'crash-in-change',
  'evicted',
];
const ENDING_THE_DOCUMENT: Fault[] = ['never-restored', 'render-kill', 'app-kill', 'leave', 'crash-in-load'];
const SHARE_WITH_DEATHS = 0.2;

/** How much a figure may rise from the first half of a phase to the second: the compiler's and allocator's slack. */
const SLACK = { jsHeapBytes: 512 * 1024, nativeBytes: 8 * 1024 * 1024, listeners: 0, canvases: 0 };

/** Each fault equally often, in an order that the seed decides. */
function shuffled(faults: Fault[], count: number, seed: number): Fault[] {
  const rank = (at: number): string => createHash('sha1').update(`${seed}/${at}`).digest('hex');
  return Array.from({ length: count }, (_, at) => ({ fault: faults[at % faults.length], rank: rank(at) }))
    .sort((first, second) => (first.rank < second.rank ? -1 : 1))
    .map(({ fault }) => fault);
}

export function phases(rounds: number, exits: number, seed: number): Phase[] {
  const withDeaths = Math.round(rounds * SHARE_WITH_DEATHS);
  return [
    {
      title: 'all-faults',
      faults: shuffled([...IN_ONE_DOCUMENT, ...ENDING_THE_DOCUMENT], withDeaths, seed),
      flat: false,
    },
    { title: 'one-document', faults: shuffled(IN_ONE_DOCUMENT, rounds - withDeaths, seed), flat: true },
    { title: 'page-exits', faults: Array<Fault>(exits).fill('leave'), flat: true },
  ];
}

/** What grew. It compares the least of each half, since noise only ever adds, and leaves out the first sample as warm-up. */
export function growths(samples: Memory[]): string[] {
  const warm = samples.slice(1);
  const halves = [warm.slice(0, warm.length >> 1), warm.slice(warm.length >> 1)];
  if (halves[0].length === 0) return [];
  return (Object.keys(SLACK) as (keyof typeof SLACK)[]).flatMap((figure) => {
    const [early, late] = halves.map((half) => Math.min(...half.map((sample) => sample[figure])));
    return late - early > SLACK[figure] ? [`${figure} grew from ${early} to ${late}`] : [];
  });
}
