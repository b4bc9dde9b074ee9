import { expect, test } from 'vitest';
import { ON_QT, useBrowser } from '../harness.ts';

const open = useBrowser();
const SEEDS = Number(process.env.SCENEREVIVE_SEEDS ?? 2);
const POINTS = Number(process.env.SCENEREVIVE_POINTS ?? 4);
const script = "import * as webgl1 from './ledger/webgl1.js'; Object.assign(globalThis, webgl1);";
/** WebGL 1 leaves it to the browser whether these can be drawn into. */
const OPTIONAL = /^rgb(Float|Half)$/;
const LACKING = ON_QT ? ['srgb', 'srgbRenderbuffer', 'floatRenderbuffer'] : [];

test('WebGL 1 targets of every kind come back, or are said to be lost, and the context is WebGL 1 throughout', async () => {
  const page = await open({ script });
  await page.until('globalThis.everyKind');
  const [{ outcome, errors }, ...others] = await page.run(`Promise.all([everyKind(${JSON.stringify(LACKING)}),
    preservedCanvas(true), preservedCanvas(false), depthRenderbuffer(true), depthRenderbuffer(false),
    depthRenderbuffer(true, 40)])`);
  expect.soft(Object.entries(outcome).filter(([, result]) => result !== 'same')).toEqual([]);
  expect.soft(Object.keys(outcome).filter((name) => !OPTIONAL.test(name))).toHaveLength(20 - LACKING.length);
  expect.soft(errors).toEqual([0]);
  const expected = [
    { canvas: 'same' },
    { canvas: 'same' },
    { tested: 'same' },
    { tested: 'lost' },
    { tested: 'same', rolledBack: true },
  ];
  expect.soft(others).toEqual(expected.map((outcome) => ({ outcome, errors: [0] })));
  expect.soft(await page.run('bufferFromDisk()')).toEqual({ outcome: { drawn: 'same' }, errors: [0] });
  for (const [lacking, refusal] of Object.entries({
    OES_texture_half_float: 'texture #1 (16x16) needs OES_texture_half_float',
    EXT_color_buffer_half_float: 'texture #1 (16x16) needs EXT_color_buffer_half_float',
    ANGLE_instanced_arrays: 'the context lacks ANGLE_instanced_arrays',
    OES_texture_float: null,
  }))
    expect.soft(await page.run(`shortfall('${lacking}')`)).toBe(refusal);
  expect.soft(page.warnings.filter((warning) => /INVALID|GL_ERROR/.test(warning))).toEqual([]);

  const [plain, guarded] = await page.run('identity()');
  expect(plain.classes).toEqual([true, false]);
  expect(plain.refusals).not.toContain(0);
  expect(guarded).toEqual(plain);
});

test('random calls give the same state and pixels on a plain context and on one that is lost at random', {
  timeout: SEEDS * 20_000,
}, async () => {
  const page = await open({ script: "import { run } from './ledger/webgl1-random-calls.js'; globalThis.run = run;" });
  await page.until('globalThis.run');
  const reported = [];
  for (let seed = 1; seed <= SEEDS; seed++) {
    const { lostContent, wrong, errors, states, colours } = await page.run(`run(${seed}, 120)`);
    expect(colours, `seed ${seed} drew nothing`).toBeGreaterThan(50);
    expect.soft(states[1], `seed ${seed}`).toEqual(states[0]);
    expect.soft(errors, `seed ${seed}: ${page.warnings.slice(-3)}`).toEqual([0, 0]);
    // The ledger may say that content was lost. It may never be wrong and say nothing.
    if (lostContent) reported.push(`seed ${seed}: ${lostContent}`);
    else expect.soft(wrong, `textures that differ with seed ${seed}`).toEqual([]);
  }
  expect(reported.length, reported.join('; ')).toBeLessThanOrEqual(Math.ceil(SEEDS / 5));
});

test("with three.js's WebGL1Renderer, a loss at every Nth call ends in the same picture", {
  timeout: POINTS * 45_000,
}, async () => {
  const esbuild = { alias: { three: 'three-r160' } };
  const page = await open({ script: "import './ledger/every-nth-call.js';", esbuild });
  await page.until('globalThis.sweep');
  for (const [mode, phase] of [
    ['revive', 'load'],
    ['revive', 'restore'],
    ['attach', 'frame'],
  ]) {
    const { wrong, losses, pictureBytes } = await page.run(`sweep('${mode}', '${phase}', ${POINTS})`);
    expect(pictureBytes).toBeGreaterThan(500);
    expect(losses).toBeGreaterThanOrEqual(Math.min(POINTS, 4));
    expect.soft(wrong, `${mode}, ${phase}`).toEqual([]);
  }
});
