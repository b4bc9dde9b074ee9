import { parseArgs } from 'node:util';
import { fromUser } from '../src/paths.ts';
import { CONTESTANTS, type ContestantName } from './contestants.ts';

const SUITES = ['recovery', 'frames', 'hosted', 'drill', 'size'] as const;
const ALL_CONTESTANTS = Object.keys(CONTESTANTS) as ContestantName[];
const ROUNDS_MAX = 100;

const QUICK = { suites: 'recovery,size', scenes: 'room,room+env', contestants: 'revive,handler,playcanvas,babylon' };
const FULL = {
  suites: SUITES.join(),
  scenes: 'small,small+env,room,room+env,room+near,room10,room10+env,room10+near',
  contestants: ALL_CONTESTANTS.join(),
};

export const USAGE = `npm run bench -- [--full] [--suites a,b] [--scenes a,b] [--contestants a,b] [--rounds N] [--out DIR]
  --full         every suite, built-in scene and contestant
  --suites       ${SUITES.join(', ')} (default: ${QUICK.suites})
  --scenes       small, room, room10, boxesN or a glTF file; add +env for an environment map,
                 or to a room +near, for a close-up once all of it has been uploaded (default: ${QUICK.scenes})
  --contestants  ${ALL_CONTESTANTS.join(', ')} (default: ${QUICK.contestants})
  --rounds       trials of each (default: 3)
  --out          where results.md, results.json, recovery.svg and the pictures go (default: out/bench)
SCENEREVIVE_GPU=1 draws on the machine's GPU in place of SwiftShader.`;

export interface Options {
  help: boolean;
  suites: (typeof SUITES)[number][];
  scenes: string[];
  contestants: ContestantName[];
  rounds: number;
  out: string;
}

export function parseOptions(args: string[]): Options {
  const text = { type: 'string' } as const;
  const flag = { type: 'boolean', default: false } as const;
  const { values } = parseArgs({
    args,
    options: { help: flag, full: flag, suites: text, scenes: text, contestants: text, rounds: text, out: text },
  });
  const chosen = { ...(values.full ? FULL : QUICK), rounds: '3', out: 'out/bench', ...values };
  const rounds = Number(chosen.rounds);
  if (!Number.isInteger(rounds) || rounds < 1 || rounds > ROUNDS_MAX)
    throw new Error(`--rounds must be 1 to ${ROUNDS_MAX}`);
  return {
    help: values.help,
    suites: pick('suite', chosen.suites, SUITES),
    scenes: chosen.scenes.split(','),
    contestants: pick('contestant', chosen.contestants, ALL_CONTESTANTS),
    rounds,
    out: fromUser(chosen.out),
  };
}

function pick<Name extends string>(what: string, list: string, known: readonly Name[]): Name[] {
  const names = list.split(',') as Name[];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`unknown ${what} "${unknown}": use ${known.join(', ')}`);
  return [...new Set(names)];
}
