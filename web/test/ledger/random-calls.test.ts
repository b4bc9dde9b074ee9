import { expect, test } from 'vitest';
import { useBrowser } from '../harness.ts';

const open = useBrowser();
const SEEDS = Number(process.env.SCENEREVIVE_SEEDS ?? 6);
const STEPS = 120;

test('random calls give the same state, errors, reads and pixels on a plain context and on one that is lost at random', {
  timeout: SEEDS * 20_000,
}, async () => {
  const page = await open({ script: "import { run } from './ledger/random-calls.js'; globalThis.run = run;" });
  await page.until('globalThis.run');
  const [reported, allReads] = [[], []];
  for (let seed = 1; seed <= SEEDS; seed++) {
    const { lostContent, wrong, errors, differentErrors, notRefused, reads, states, colours } = await page.run(
      `run(${seed}, ${STEPS})`,
    );
    expect(colours, `seed ${seed} drew nothing`).toBeGreaterThan(50);
    expect.soft(states[1], `seed ${seed}`).toEqual(states[0]);
    const nothing = { errors: [], differentErrors: [], notRefused: [] };
    expect.soft({ errors, differentErrors, notRefused }, `seed ${seed}`).toEqual(nothing);
    expect.soft(reads, `reads with seed ${seed}`).not.toContain('wrong');
    allReads.push(...reads);
    // The ledger may say that content was lost. It may never be wrong and say nothing.
    if (lostContent) reported.push(`seed ${seed}: ${lostContent}`);
    else expect.soft(wrong, `textures that differ with seed ${seed}`).toEqual([]);
  }
  expect(allReads).toContain('failed');
  expect(allReads.filter((read) => read === 'right').length).toBeGreaterThan(allReads.length / 2);
  expect(reported.length, reported.join('; ')).toBeLessThanOrEqual(SEEDS / 5);
});
