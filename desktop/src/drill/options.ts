import { parseArgs } from 'node:util';
import type { Size } from '../arkweb/tab.ts';
import { fromUser } from '../paths.ts';
import { BadInput, firstLine } from './bad-input.ts';
import { defaultFaults, FAULTS, type Fault } from './faults.ts';

const MAX_ROUNDS = 10_000;
const MAX_SEED = 2 ** 32 - 1;
const SIDE_PIXELS = { least: 64, most: 4096 };

export const USAGE = `Usage: npm start -- [INPUT] [--rounds N] [--faults a,b] [--act FILE] [--allow-reload] [--seed S] [--task ID]
                    [--size WxH] [--out DIR]
       npx scenerevive-drill [INPUT] ...   (where the package is installed)

  INPUT     a .glb or .gltf, a scene module, or a folder with an index.html (default: the demo room)
  --rounds  how many rounds; they take the faults in turn (default: one for each fault)
  --faults  any of ${FAULTS.join(', ')}
            (default: the first ${defaultFaults('runtime', true).length}, or those of them that suit the page)
  --act     a module whose default export runs in the page before the first fault, as a user's actions
  --allow-reload  lets a page come back from a lost context by being loaded again
  --seed    decides the camera moves, the selections and the moments of faults (default: 1)
  --task    the view's task id (default: GL-0814)
  --size    the Web component's size in pixels
  --out     where report.html, drill.json and hilog.txt go (default: out/drill)

Exit code: 0 if every round holds, 1 if one fails, 2 on bad input.`;

export interface DrillOptions {
  /** An absolute path. Without it, the demo room. */
  input?: string;
  faults?: Fault[];
  rounds?: number;
  /** An absolute path. */
  act?: string;
  allowReload: boolean;
  seed: number;
  taskId: string;
  size?: Size;
  out: string;
}

export function wholeNumber(flag: string, text: string, least: number, most: number): number {
  const value = Number(text);
  if (/^\d+$/.test(text) && value >= least && value <= most) return value;
  throw new BadInput(`${flag} takes a whole number from ${least} to ${most}, not ${JSON.stringify(text)}`);
}

function readFaults(text: string): Fault[] {
  const names = text.split(/[\s,，]+/).filter(Boolean);
  if (names.length === 0) throw new BadInput(`--faults names no fault; the faults are ${FAULTS.join(', ')}`);
  return names.map((name) => {
    const fault = FAULTS.find((known) => known === name.toLowerCase());
    if (!fault) throw new BadInput(`there is no fault ${JSON.stringify(name)}; the faults are ${FAULTS.join(', ')}`);
    return fault;
  });
}

function readSize(text: string): Size {
  const sides = text.split(/[x×]/i);
  if (sides.length !== 2) throw new BadInput(`--size takes WIDTHxHEIGHT, such as 640x480, not ${JSON.stringify(text)}`);
  const [width, height] = sides.map((side) => wholeNumber('--size', side, SIDE_PIXELS.least, SIDE_PIXELS.most));
  return { width, height };
}

/** Runs a `parseArgs` call, and turns its complaint about a flag into bad input. */
export function parseFlags<T>(parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw new BadInput(firstLine(error).split('. ')[0]);
  }
}

/** The fault of each round. */
export function schedule({ faults, rounds }: DrillOptions, defaults: Fault[]): Fault[] {
  const inTurn = faults ?? defaults;
  return Array.from({ length: rounds ?? inTurn.length }, (_, round) => inTurn[round % inTurn.length]);
}

export function readOptions(args: string[]): DrillOptions | 'help' {
  const { values, positionals } = parseFlags(() =>
    parseArgs({
      args,
      allowPositionals: true,
      options: {
        rounds: { type: 'string' },
        faults: { type: 'string' },
        act: { type: 'string' },
        'allow-reload': { type: 'boolean', default: false },
        seed: { type: 'string', default: '1' },
        task: { type: 'string', default: 'GL-0814' },
        size: { type: 'string' },
        out: { type: 'string', default: 'out/drill' },
        help: { type: 'boolean', short: 'h' },
      },
    }),
  );
  if (values.help) return 'help';
  if (positionals.length > 1) {
    throw new BadInput(`the drill takes one input, but got ${positionals.join(' | ')}; quote a path that has spaces`);
  }
  if (positionals[0] === '' || values.out === '' || values.act === '') throw new BadInput('a path is empty');
  return {
    input: positionals[0] && fromUser(positionals[0]),
    faults: values.faults === undefined ? undefined : readFaults(values.faults),
    rounds: values.rounds === undefined ? undefined : wholeNumber('--rounds', values.rounds, 1, MAX_ROUNDS),
    act: values.act && fromUser(values.act),
    allowReload: values['allow-reload'],
    seed: wholeNumber('--seed', values.seed, 0, MAX_SEED),
    taskId: values.task,
    size: values.size === undefined ? undefined : readSize(values.size),
    out: fromUser(values.out),
  };
}
