import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { type Driver, driverOf } from '../src/browser-command.ts';
import { fromUser } from '../src/paths.ts';
import { CONTESTANTS, type ContestantName, contestant } from './contestants.ts';
import { WORKLOADS, type WorkloadName } from './pages/workloads/kinds.ts';

export const DRIVERS: Record<Driver, string> = { mesa: 'Mesa', swiftshader: 'SwiftShader', gpu: 'the GPU' };

const SUITES = ['recovery', 'jank', 'frames', 'workloads', 'soak', 'trim', 'hosted', 'drill', 'size'] as const;
const ALL_DRIVERS = Object.keys(DRIVERS) as Driver[];
const ALL_WORKLOADS = Object.keys(WORKLOADS) as WorkloadName[];
const ALL_CONTESTANTS = (Object.keys(CONTESTANTS) as ContestantName[]).filter(
  (name) => contestant(name).role !== 'baseline',
);
const ROUNDS_MAX = 100;

const QUICK = { suites: 'recovery,size', scenes: 'room,room+env', contestants: 'revive,attach,watch,fresh' };
const FULL = {
  suites: SUITES.join(),
  scenes: 'room,room+env,room+near,small,small+env,room10,room10+env,room10+near',
  contestants: ALL_CONTESTANTS.join(),
};

export const USAGE = `npm run bench -- [options]
  --full             every suite, built-in scene and contestant
  --suites a,b       ${SUITES.join(', ')} (default: ${QUICK.suites})
  --drivers a,b      ${ALL_DRIVERS.join(', ')}; recovery runs on each, and the other suites on the first
                     (default: mesa, or what SCENEREVIVE_GPU says)
  --scenes a,b       small, room, room10, boxesN or a glTF file; add +env for an environment map, or to a room +near,
                     for a close-up once all of it has been uploaded; jank takes the first (default: ${QUICK.scenes})
  --contestants a,b  ${ALL_CONTESTANTS.join(', ')}
                     (default: ${QUICK.contestants})
  --workloads a,b    ${ALL_WORKLOADS.join(', ')} (default: all)
  --webgl N          the version that the workloads draw with; 1 runs them on three.js r160 (default: 2)
  --baseline DIR     another checkout: its revive, attach and watch run beside this one's
  --rounds N         trials of each (default: 3)
  --out DIR          where results.md, results.json, recovery.svg and the pictures go (default: out/bench)`;

export interface Options {
  help: boolean;
  suites: (typeof SUITES)[number][];
  drivers: Driver[];
  scenes: string[];
  contestants: ContestantName[];
  workloads: WorkloadName[];
  webgl: '1' | '2';
  baseline?: string;
  rounds: number;
  out: string;
}

export function parseOptions(args: string[]): Options {
  const text = { type: 'string' } as const;
  const flag = { type: 'boolean', default: false } as const;
  const lists = { suites: text, drivers: text, scenes: text, contestants: text, workloads: text };
  const { values } = parseArgs({
    args,
    options: { help: flag, full: flag, ...lists, webgl: text, baseline: text, rounds: text, out: text },
  });
  const chosen = {
    ...(values.full ? FULL : QUICK),
    drivers: process.env.SCENEREVIVE_GPU ? driverOf({}) : 'mesa',
    workloads: ALL_WORKLOADS.join(),
    webgl: '2',
    rounds: '3',
    out: 'out/bench',
    ...values,
  };
  const rounds = Number(chosen.rounds);
  if (!Number.isInteger(rounds) || rounds < 1 || rounds > ROUNDS_MAX)
    throw new Error(`--rounds must be 1 to ${ROUNDS_MAX}`);
  const baseline = values.baseline && fromUser(values.baseline);
  if (baseline && !existsSync(join(baseline, 'web/src'))) throw new Error(`--baseline: ${baseline} has no web/src`);
  const contestants = pick('contestant', chosen.contestants, ALL_CONTESTANTS);
  return {
    help: values.help,
    suites: pick('suite', chosen.suites, SUITES),
    drivers: pick('driver', chosen.drivers, ALL_DRIVERS),
    scenes: chosen.scenes.split(','),
    contestants: baseline ? contestants.flatMap(withBaseline) : contestants,
    workloads: pick('workload', chosen.workloads, ALL_WORKLOADS),
    webgl: pick('WebGL version', chosen.webgl, ['1', '2'])[0],
    baseline,
    rounds,
    out: fromUser(chosen.out),
  };
}

function withBaseline(name: ContestantName): ContestantName[] {
  return contestant(name).role === 'ours' ? [name, `${name}-baseline` as ContestantName] : [name];
}

function pick<Name extends string>(what: string, list: string, known: readonly Name[]): Name[] {
  const names = list.split(',') as Name[];
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`unknown ${what} "${unknown}": use ${known.join(', ')}`);
  return [...new Set(names)];
}
