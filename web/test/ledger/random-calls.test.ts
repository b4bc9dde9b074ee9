import { expect, test } from 'vitest';
import { useBrowser } from '../harness.ts';

const open = useBrowser();
const SEEDS = Number(process.env.SCENEREVIVE_SEEDS ?? 6);
const STEPS = 120;

test('random calls give the same state and pixels on a plain context and on one that is lost at random', {
  timeout: SEEDS * 20_000,
}, async () => {
  const page = await open({ script: "import { run } from './ledger/random-calls.js'; globalThis.run = run;" });
  await page.until('globalThis.run');
  const reported = [];
  for (let seed = 1; seed <= SEEDS; seed++) {
    const { lostContent, wrong, errors, states, colours } = await page.run(`run(${seed}, ${STEPS})`);
    expect(colours, `seed ${seed} drew nothing`).toBeGreaterThan(50);
    expect.soft(states[1], `seed ${seed}`).toEqual(states[0]);
    expect.soft([states[0].error, ...errors], `seed ${seed}: ${page.warnings.slice(-3)}`).toEqual([0, 0, 0]);
    // The ledger may say that content was lost. It may never be wrong and say nothing.
    if (lostContent) reported.push(`seed ${seed}: ${lostContent}`);
    else expect.soft(wrong, `textures that differ with seed ${seed}`).toEqual([]);
  }
  expect(reported.length, reported.join('; ')).toBeLessThanOrEqual(SEEDS / 5);
});
