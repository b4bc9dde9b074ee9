// npm run soak: many rounds on a tiny scene, to show that nothing piles up.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { fromUser, inPackage } from '../paths.ts';
import type { Memory } from './app.ts';
import { audit } from './audit.ts';
import { exitOnInterrupt, runCommand } from './command.ts';
import { Drill } from './drill.ts';
import type { Fault } from './faults.ts';
import { describeRound } from './format.ts';
import { preparePage } from './input.ts';
import { parseFlags, wholeNumber } from './options.ts';
import { linesLogged, prepareFolder, saveRound } from './results.ts';
import { growths, type Phase, phases } from './soak-plan.ts';
import { Testbed } from './testbed.ts';

const SIZE = { width: 160, height: 120 };
const TASK = 'GL-0814';
const SAMPLES = 10;

function describeMemory({ jsHeapBytes, listeners, canvases, nativeBytes }: Memory): string {
  const kib = (bytes: number): string => `${Math.round(bytes / 1024)} KiB`;
  return `JS heap ${kib(jsHeapBytes)}, ${listeners} listeners, ${canvases} canvases, native ${kib(nativeBytes)}`;
}

interface Outcome {
  title: string;
  rounds: Partial<Record<Fault, number>>;
  problems: string[];
  memory: Memory[];
}

async function soak({ title, faults, flat }: Phase, seed: number, out: string): Promise<Outcome> {
  const outcome: Outcome = { title, rounds: {}, problems: [], memory: [] };
  prepareFolder(out);
  const page = await preparePage(inPackage('desktop/src/drill/page/tiny-scene.ts'), TASK);
  const testbed = new Testbed(page, TASK, SIZE, join(out, 'hilog.txt'));
  const drill = new Drill(testbed, { seed });
  try {
    await drill.start();
    for (const [index, fault] of faults.entries()) {
      const [number, fromLine] = [index + 1, linesLogged(out) + 1];
      const round = await drill.play(fault);
      outcome.rounds[fault] = (outcome.rounds[fault] ?? 0) + 1;
      if (!round.held) {
        saveRound(out, number, fromLine, round);
        console.log([`${title}: round ${number}, ${fault} FAILED`, ...describeRound(round)].join('\n  '));
        outcome.problems.push(`round ${number}, ${fault}: ${round.problems[0]}`);
      }
      if (number % Math.ceil(faults.length / SAMPLES) !== 0) continue;
      await testbed.awaitIdle();
      const memory = await testbed.app.call('memory');
      outcome.memory.push(memory);
      console.log(`${title} ${number}/${faults.length}: ${describeMemory(memory)}`);
    }
  } finally {
    await testbed.close();
  }
  if (flat) outcome.problems.push(...growths(outcome.memory));
  const { verdict, findings } = audit(testbed.hilog);
  if (verdict !== 'held') outcome.problems.push(`the log's audit is ${verdict}: ${findings[0]}`);
  return outcome;
}

exitOnInterrupt();
await runCommand('soak', async () => {
  const { values } = parseFlags(() =>
    parseArgs({
      options: {
        rounds: { type: 'string', default: '1000' },
        exits: { type: 'string', default: '200' },
        seed: { type: 'string', default: '1' },
        out: { type: 'string', default: 'out/soak' },
      },
    }),
  );
  const [rounds, exits, seed] = (['rounds', 'exits', 'seed'] as const).map((flag) =>
    wholeNumber(`--${flag}`, values[flag], 0, 1_000_000),
  );
  const out = fromUser(values.out);
  // A round mostly waits for the page's timers, so the phases run side by side, each in an app of its own.
  const outcomes = await Promise.all(
    phases(rounds, exits, seed).map((phase) => soak(phase, seed, join(out, phase.title))),
  );
  writeFileSync(join(out, 'soak.json'), `${JSON.stringify({ seed, outcomes }, null, 2)}\n`);
  const problems = outcomes.flatMap(({ title, problems }) => problems.map((problem) => `${title}: ${problem}`));
  console.log(
    problems.length === 0
      ? `\nHELD: ${rounds} rounds and ${exits} exits, with flat memory.`
      : `\nFAILED:\n  ${problems.join('\n  ')}`,
  );
  return problems.length === 0;
});
