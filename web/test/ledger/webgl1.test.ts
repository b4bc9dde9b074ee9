import { expect, test } from 'vitest';
import { ON_QT, useBrowser } from '../harness.ts';

const open = useBrowser();
const script = "import * as webgl1 from './ledger/webgl1.js'; Object.assign(globalThis, webgl1);";
/** WebGL 1 leaves it to the browser whether these can be drawn into. */
const OPTIONAL = /^rgb(Float|Half)$/;
const LACKING = ON_QT ? ['srgb', 'srgbRenderbuffer', 'floatRenderbuffer'] : [];

test('WebGL 1 targets of every kind come back, or are said to be lost, and the context is WebGL 1 throughout', async () => {
  const page = await open({ script });
  await page.until('globalThis.everyKind');
  const [{ outcome, errors }, ...others] = await page.run(`Promise.all([everyKind(${JSON.stringify(LACKING)}),
    preservedCanvas(true), preservedCanvas(false), depthRenderbuffer(true), depthRenderbuffer(false)])`);
  expect.soft(Object.entries(outcome).filter(([, result]) => result !== 'same')).toEqual([]);
  expect.soft(Object.keys(outcome).filter((name) => !OPTIONAL.test(name))).toHaveLength(20 - LACKING.length);
  expect.soft(errors).toEqual([0]);
  const expected = [{ canvas: 'same' }, { canvas: 'same' }, { tested: 'same' }, { tested: 'lost' }];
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
