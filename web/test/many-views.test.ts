import { expect, test } from 'vitest';
import { DESKTOP_CONTEXTS } from '../src/gpu/context-pool.ts';
import { expectSamePicture, useBrowser } from './harness.ts';
import { POSTER_TOLERANCE, PROBE } from './shop-page.ts';

const open = useBrowser();

const LIST = {
  before: [PROBE],
  body: Array.from({ length: 20 }, (_, n) => `<div id="v${n}" style="width:160px;height:120px"></div>`).join(''),
  script: `import { revive } from 'scenerevive/three';
    import { shop } from './pages/shop.js';
    const createRenderer = ({ canvas }) => new THREE.WebGLRenderer({ canvas });
    const containers = [...document.body.querySelectorAll('div')];
    globalThis.all = containers.map((container) => revive({ container, createRenderer, build: shop, frameloop: 'demand' }));
    globalThis.count = (state) => views.filter((view) => view.state === state && (view.settled || view.posterShown)).length;`,
};
const STEADY = `count('READY') === ${DESKTOP_CONTEXTS} && count('BLOCKED') === ${20 - DESKTOP_CONTEXTS}`;

test('of 20 views those in the viewport are live, the rest show posters, and none evicts another', async () => {
  const t = await open(LIST);
  await t.until(`builds === 20 && ${STEADY}`, 60_000);
  expect(await t.run('views.slice(0, 3).map((view) => view.state)')).toEqual(['READY', 'READY', 'READY']);
  expect(await t.run('views.every((view) => view.posterShown === (view.state === "BLOCKED"))')).toBe(true);
  const first = await t.livePicture('#v0');

  const blocked = await t.run('views.findIndex((view, index) => index > 3 && view.state === "BLOCKED")');
  await t.run(`sceneRecovery.setVisible(false); v${blocked}.scrollIntoView()`);
  expectSamePicture(await t.picture(`#v${blocked}`), first, POSTER_TOLERANCE);
  await t.run('sceneRecovery.setVisible(true)');
  await t.until(`views[${blocked}].state === 'READY' && ${STEADY}`);
  expectSamePicture(await t.livePicture(`#v${blocked}`), first);
  expect(await t.run('trail.filter((step) => step.startsWith("LOST")).length')).toBe(0);

  await t.run('trail.length = 0');
  await t.crashGpu();
  await t.until(`trail.length > ${DESKTOP_CONTEXTS} && ${STEADY}`, 60_000);
  expectSamePicture(await t.livePicture(`#v${blocked}`), first);
  expect(await t.run('[trail.filter((step) => step.startsWith("LOST")).length, builds]')).toEqual([
    DESKTOP_CONTEXTS,
    20,
  ]);
});

test('views that other code evicts come back, and then stay', async () => {
  const t = await open({ ...LIST, body: '<div id="v0" style="width:160px;height:120px"></div>'.repeat(3) });
  await t.until('count("READY") === 3');
  const before = await t.livePicture('#v0');
  await t.run(
    `globalThis.others = Array.from({ length: 16 }, () => new OffscreenCanvas(1, 1).getContext('webgl2')); 0`,
  );
  await t.until('views.every((view) => view.epoch > 17) && count("READY") === 3');
  expectSamePicture(await t.livePicture('#v0'), before);
  expect(await t.run('trail.filter((step) => step.startsWith("LOST")).length')).toBeLessThanOrEqual(6);
});
