import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ON_QT, useBrowser } from '../harness.ts';
import { expectAllBack, expectToSurvive, fault, galleryPage, MODES, pictures } from './gallery.ts';

const open = useBrowser();
const ours = (group) => `import { ${group} as modules } from './ledger/scenes.js';`;

describe.each(MODES)('under %s', (mode) => {
  test.each(['targets', 'sources'])('%s come back after a GPU crash and a second loss', async (group) => {
    await expectToSurvive(await open(galleryPage(ours(group), mode)), ['gpu-crash', 'lose']);
  });
});

test('what is baked comes back from its recipe, if the loss comes before any copy', async () => {
  const modules = `import { lit, targets } from './ledger/scenes.js';
    const modules = { lit, floats: targets.floats, layers: targets.layers, shadows: targets.shadows };`;
  // A fence that never passes keeps every copy from arriving.
  const noCopies = 'WebGL2RenderingContext.prototype.getSyncParameter = function () { return this.UNSIGNALED; };';
  const page = await open(galleryPage(modules, 'revive', { before: [noCopies] }));
  await page.until('globalThis.gallery');
  const before = await pictures(page);
  await fault(page, 'gpu-crash');
  await expectAllBack(page, before, 'with no copies');
});

test.skipIf(ON_QT)(
  "a 2D canvas is the app's own: after a GPU crash it holds what it would hold without a ledger",
  async ({ skip }) => {
    const page = await open(
      galleryPage("import { sources } from './ledger/scenes.js'; const modules = { sign: sources.sign };", 'revive'),
    );
    await page.until('globalThis.gallery?.settled()');
    const before = await pictures(page);
    await page.run('globalThis.sign = gallery.items[0].parts.scene.userData, 0');
    await fault(page, 'gpu-crash');
    await page.until(`sign.givenBack || performance.now() > ${await page.run('performance.now() + 3000')}`);
    skip(!(await page.run('sign.givenBack')), 'this browser keeps 2D canvases off the GPU');
    await expectAllBack(page, before, 'from the copy of its texture');
    expect(await page.run('sign.mark(), sign.pixels()')).toEqual({ marked: 60 * 60, others: 0 });
  },
);

const inputs = process.env.SCENEREVIVE_INPUTS;
const folder = inputs && resolve(inputs, 'cases');
const files = folder ? readdirSync(folder).filter((file) => file.endsWith('.js')) : [];
const PER_PAGE = 6;
const pages = Array.from({ length: Math.ceil(files.length / PER_PAGE) }, (_, at) =>
  files.slice(at * PER_PAGE, (at + 1) * PER_PAGE),
);

describe.each(MODES)('given cases under %s', (mode) => {
  test.skipIf(!folder).for(pages.length ? pages.map((page) => [page]) : [[[]]])('%s', async ([page]) => {
    const imports = page.map((file, at) => `import * as case${at} from ${JSON.stringify(join(folder, file))};`);
    const table = page.map((file, at) => `${JSON.stringify(file)}: case${at}`);
    await expectToSurvive(await open(galleryPage(`${imports.join('')} const modules = { ${table} };`, mode)), [
      'lose',
      'gpu-crash',
      'lose',
    ]);
  });
});
