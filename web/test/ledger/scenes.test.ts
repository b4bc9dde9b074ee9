import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, test } from 'vitest';
import { ON_QT, useBrowser } from '../harness.ts';
import { painted } from '../shop-page.ts';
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

test.skipIf(ON_QT)('a 2D canvas that died with the GPU is whole when the app next draws on it', async () => {
  const page = await open(
    galleryPage("import { sources } from './ledger/scenes.js'; const modules = { sign: sources.sign };", 'revive'),
  );
  const mark = async () => {
    await page.run('gallery.items[0].parts.scene.userData.mark()');
    await painted(page);
  };
  await page.until('globalThis.gallery');
  await mark();
  const before = await pictures(page);
  await fault(page, 'gpu-crash');
  await mark();
  await expectAllBack(page, before, 'after an upload at once');
  await page.until('gallery.items[0].parts.scene.userData.givenBack');
  await mark();
  await expectAllBack(page, before, 'after an upload from the canvas that the browser gave back');
});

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
