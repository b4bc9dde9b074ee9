// A decoder or a driver may treat two forms of one call differently, so a restore uses the form that the app used.
import { expect, test } from 'vitest';
import { useBrowser } from '../harness.ts';

const open = useBrowser();

async function formsPage() {
  const page = await open({ script: "import * as forms from './ledger/call-forms.js'; globalThis.forms = forms;" });
  await page.until('globalThis.forms');
  return page;
}

test('every sampler type reads the same unit after a restore, however it was set', async () => {
  const page = await formsPage();
  const types = await page.run<string[]>('forms.SAMPLERS');
  expect(types).toHaveLength(15);
  for (const type of types) {
    const texel = type.endsWith('Shadow') ? 255 : 90;
    const right = { pixel: [texel, texel, 32, 255], error: 0 };
    expect.soft(await page.run(`forms.sample('${type}', 'uniform1i')`), type).toEqual({ before: right, after: right });
    // The validating decoder mishandles this form for some types, with or without a restore.
    const { before, after } = await page.run(`forms.sample('${type}', 'uniform1iv')`);
    expect.soft(after, `${type} by uniform1iv`).toEqual(before);
  }
});

test('uniforms, parameters, copies, buffers and attachments are replayed in the form that the app used', async () => {
  const { made, replayed, errors } = await (await formsPage()).run('forms.callsAcrossLoss()');
  expect(errors).toEqual({ before: 0, after: 0 });
  expect(made).toHaveLength(19);
  expect(replayed).toEqual(made);
});
