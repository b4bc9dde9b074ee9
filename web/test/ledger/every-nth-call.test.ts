import { expect, test } from 'vitest';
import { useBrowser } from '../harness.ts';

const open = useBrowser();
const POINTS = Number(process.env.SCENEREVIVE_POINTS ?? 8);

test.each([
  ['revive', 'load'],
  ['revive', 'restore'],
  ['revive', 'frame'],
  ['attach', 'restore'],
  ['attach', 'frame'],
])(
  'under %s, a loss at every Nth call of the %s ends in the same picture',
  { timeout: POINTS * 15_000 },
  async (mode, phase) => {
    const page = await open({ script: "import './ledger/every-nth-call.js';" });
    await page.until('globalThis.sweep');
    const { wrong, losses, pictureBytes } = await page.run(`sweep('${mode}', '${phase}', ${POINTS})`);
    expect(pictureBytes).toBeGreaterThan(500);
    expect(losses).toBeGreaterThanOrEqual(Math.min(POINTS, 8));
    expect(wrong).toEqual([]);
  },
);

test('a loss during any question about a program ends in the same picture', async () => {
  const page = await open({ script: "import './ledger/every-nth-call.js';" });
  await page.until('globalThis.sweep');
  const { wrong, losses } = await page.run("sweep('revive', 'load', Infinity, /^get(ProgramParameter|\\w+Location)/)");
  expect(losses).toBeGreaterThan(15);
  expect(wrong).toEqual([]);
});
