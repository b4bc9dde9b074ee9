import { beforeAll, describe, expect, test } from 'vitest';
import { bundleWatch } from '../build.ts';
import { expectSamePicture, useBrowser } from './harness.ts';
import { attached, PROBE, revived } from './shop-page.ts';

const open = useBrowser();
let watch = '';
beforeAll(async () => {
  watch = await bundleWatch();
});

test('a page has one view, however often the script runs, and none for a context that only probes', async () => {
  const script = `import { ownShop } from './pages/shop.js';
    document.createElement('canvas').getContext('webgl2').clear(0x4000);
    ownShop(document.querySelector('#view'));`;
  const t = await open({ script, before: [PROBE, watch, watch] });
  await t.until('settledAt(17)');
  expect(await t.run('views.length')).toBe(1);
});

test.each([
  ['revive', revived('', { before: [] })],
  ['attach', attached()],
])('it stays quiet on a page that uses %s, which still recovers', async (kind, spec) => {
  const t = await open({ ...spec, before: [PROBE, watch] });
  await t.until('settledAt(17)');
  const before = await t.livePicture();
  await t.crashGpu();
  await t.until('at("READY", 18)');
  expectSamePicture(await t.livePicture(), before);
  expect(await t.run('views.map((view) => view.kind)')).toEqual([kind]);
  expect(await t.run('views[0].context === view.renderer.getContext()')).toBe(false);
});

describe('beside release 0.1.0', () => {
  const LEGACY = "globalThis[Symbol.for('scenerevive.page.1')]";

  test('a page turns off the older watcher and its guard', async () => {
    const older = `${LEGACY} = { plain: new WeakSet(), watcher: { stop: () => (globalThis.stopped = true) } }`;
    const t = await open({ script: "import 'scenerevive/guard'", before: [older] });
    expect(await t.run(`[globalThis.stopped, ${LEGACY}.plain.has(document.createElement('canvas'))]`)).toEqual([
      true,
      true,
    ]);
  });

  test('watch leaves the contexts of an older page to that page', async () => {
    const guarded = "Symbol.for('scenerevive.ledger') in document.createElement('canvas').getContext('webgl2')";
    const t = await open({ script: '', before: [watch] });
    expect(await t.run(guarded)).toBe(true);
    expect(await t.run(`${LEGACY} ??= { documentId: 'older' }; [${LEGACY}.documentId, ${guarded}]`)).toEqual([
      'older',
      false,
    ]);
  });
});

test('a loss that a framework forces after it has unmounted is no incident', async () => {
  const script = `import { ownShop } from './pages/shop.js';
    globalThis.app = ownShop(document.querySelector('#view'));`;
  const t = await open({ script, before: [PROBE, watch] });
  await t.until('settledAt(17)');
  await t.run('app.renderer.domElement.remove(); app.renderer.forceContextLoss()');
  await t.until('at("RELEASED", 17)');
  expect(await t.run('trail')).toEqual(['LOADING@17', 'READY@17', 'RELEASED@17']);
});
