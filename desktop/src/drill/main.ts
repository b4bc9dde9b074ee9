// npm start
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { audit } from './audit.ts';
import { exitOnInterrupt, runCommand } from './command.ts';
import { Drill } from './drill.ts';
import { defaultFaults, type Fault } from './faults.ts';
import { describeRound, printable } from './format.ts';
import { preparePage, withAct } from './input.ts';
import { readOptions, schedule, USAGE } from './options.ts';
import { checkPointer, type PointerCheck } from './pointer-check.ts';
import { renderReport } from './report.ts';
import { linesLogged, prepareFolder, type Results, type SavedRound, saveRound } from './results.ts';
import { Testbed } from './testbed.ts';

function seconds(since: number): string {
  return `${((performance.now() - since) / 1000).toFixed(1)} s`;
}

async function playRounds(drill: Drill, faults: Fault[], out: string): Promise<SavedRound[]> {
  const rounds: SavedRound[] = [];
  for (const [index, fault] of faults.entries()) {
    const started = performance.now();
    const warning = fault === 'blocked' ? " (Chromium's block lasts two minutes)" : '';
    process.stdout.write(`\nRound ${index + 1}/${faults.length}, ${fault}${warning} ... `);
    const round = saveRound(out, index + 1, linesLogged(out) + 1, await drill.play(fault));
    console.log([`${round.held ? 'held' : 'FAILED'} (${seconds(started)})`, ...describeRound(round)].join('\n  '));
    rounds.push(round);
  }
  return rounds;
}

async function checkPointerAfterwards(testbed: Testbed): Promise<PointerCheck> {
  const { dragOrbits, clickSelected } = await checkPointer(testbed);
  const click = clickSelected ? `selects ${printable(clickSelected)}` : 'SELECTS NOTHING';
  console.log(`\nAfterwards a real drag ${dragOrbits ? 'orbits' : 'DOES NOT ORBIT'}, and a real click ${click}.`);
  return { dragOrbits, clickSelected };
}

async function main(): Promise<boolean> {
  const options = readOptions(process.argv.slice(2));
  if (options === 'help') {
    console.log(USAGE);
    return true;
  }
  const { input, act, taskId, seed, out } = options;
  const started = performance.now();
  const plainPage = await preparePage(input, taskId);
  const page = act ? await withAct(plainPage, act) : plainPage;
  prepareFolder(out);
  const testbed = new Testbed(page, taskId, options.size ?? page.size, join(out, 'hilog.txt'));
  let rounds: SavedRound[];
  let afterwards: PointerCheck | undefined;
  try {
    const drill = new Drill(testbed, options);
    // Only a terminal is told of the wait: in a log, bad input is to be the one line.
    if (process.stdout.isTTY) process.stdout.write(`Opening ${printable(page.title)} ...\r`);
    await drill.start(options.faults?.[0]);
    console.log(
      `Opened ${printable(page.title)} as ${taskId}${testbed.mode === 'watch' ? ', under watch' : ''} (${seconds(started)})`,
    );
    rounds = await playRounds(drill, schedule(options, defaultFaults(testbed.mode, testbed.hasView)), out);
    if (page.kind === 'viewer' && rounds.at(-1)?.held) afterwards = await checkPointerAfterwards(testbed);
  } finally {
    await testbed.close();
  }

  const log = audit(testbed.hilog);
  const heldRounds = rounds.filter((round) => round.held).length;
  const answers = !afterwards || (afterwards.dragOrbits && afterwards.clickSelected !== null);
  const held = heldRounds === rounds.length && answers && log.verdict === 'held';
  const { verdict, findings } = log;
  const results: Results = {
    input: page.title,
    taskId,
    seed,
    watch: testbed.mode === 'watch',
    held,
    rounds,
    afterwards,
    log: { verdict, findings },
  };
  writeFileSync(join(out, 'drill.json'), `${JSON.stringify(results, null, 2)}\n`);
  writeFileSync(join(out, 'report.html'), renderReport(results, log));
  console.log([`\nLog audit: ${verdict}`, ...findings.map(printable)].join('\n  '));
  console.log(`${held ? 'HELD' : 'FAILED'}: ${heldRounds} of ${rounds.length} rounds held, in ${seconds(started)}.`);
  console.log(`Report: ${join(out, 'report.html')}`);
  return held;
}

exitOnInterrupt();
await runCommand('drill', main);
