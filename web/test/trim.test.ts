import { expect, test } from 'vitest';
import { difference } from '../../desktop/src/pictures.ts';
import { bundleWatch } from '../build.ts';
import { expectSamePicture, useBrowser } from './harness.ts';
import { attached, drag, POSTER_TOLERANCE, PROBE, painted, revived } from './shop-page.ts';

const open = useBrowser();

const TRIM = 'sceneRecovery.setVisible(false); sceneRecovery.trim()';
const SHOW = 'sceneRecovery.setVisible(true)';
const ROUND_TRIP = ['QUIESCED@18', 'BLOCKED@18', 'RESTORING@18', 'REPLAYING@18', 'READY@18'];

const watched = async (more) => ({
  before: [PROBE, await bundleWatch()],
  script: `import { ownShop } from './pages/shop.js';
    globalThis.app = ownShop(document.querySelector('#view')); ${more}`,
});

test.each([
  ['revive', () => revived('resetPhysics: () => trail.push("physics")')],
  ['attach', () => attached()],
  ['watch, on a page at rest', () => watched('')],
  [
    'revive, with a hook that draws only when it must',
    () =>
      revived(`build(given) {
        const parts = shop(given);
        let dirty = true;
        parts.controls.addEventListener('change', () => (dirty = true));
        return { ...parts, render: (renderer) => dirty && (renderer.render(parts.scene, parts.camera), (dirty = false)) };
      }`),
  ],
])('%s: a hidden view gives up its context, and comes back live on its own canvas', async (_, spec) => {
  const t = await open(await spec());
  await t.until('settledAt(17)');
  const before = await t.livePicture();
  await t.run(`globalThis.first = views[0].context; trail.length = 0;
    for (const type of ['lost', 'restored']) first.canvas.addEventListener('webglcontext' + type, () => trail.push(type));
    ${TRIM}`);
  await t.until('at("BLOCKED", 18)');
  expect(await t.run('[first.isContextLost(), views[0].context, changes.at(-1).cause]')).toEqual([
    true,
    null,
    'hidden',
  ]);
  expectSamePicture(await t.picture(), before, POSTER_TOLERANCE);

  await t.run(SHOW);
  await t.until('at("READY", 18) && !views[0].posterShown');
  expectSamePicture(await t.livePicture(), before);
  expect(await t.run('[trail, builds, views[0].canvas === first.canvas]')).toEqual([ROUND_TRIP, 1, true]);

  await t.crashGpu();
  await t.until('at("READY", 19)');
  expectSamePicture(await t.livePicture(), before);
  await drag(t);
  await painted(t);
  expect(difference(await t.livePicture(), before)).toBeGreaterThan(0.01);
});

test('what is drawn just before a trim and during it comes back, through a GPU crash too', async () => {
  const t = await open(attached());
  await t.until('settledAt(17)');
  await t.run(`globalThis.paint = (x, colour) => {
    const { renderer } = view;
    const target = parts.scene.children[0].material.map.renderTarget;
    target.scissorTest = true;
    target.scissor.set(x, 0, 16, 32);
    renderer.setRenderTarget(target);
    renderer.setClearColor(colour);
    renderer.clear();
    renderer.setRenderTarget(null);
    view.invalidate();
  }; paint(0, 'red'); paint(16, 'lime')`);
  await painted(t);
  const expected = await t.livePicture();
  await t.run(`paint(0, 'blue'); paint(16, 'blue')`);
  await painted(t);
  expect(difference(await t.livePicture(), expected)).toBeGreaterThan(0.1);

  await t.run(`paint(0, 'red'); ${TRIM}`);
  await t.until('at("BLOCKED", 18)');
  await t.run(`paint(16, 'lime')`);
  await t.crashGpu();
  await t.run(SHOW);
  await t.until('views[0].state === "READY"');
  expectSamePicture(await t.livePicture(), expected);
  expect(await t.run('changes.at(-1).rolledBackMs')).toBeUndefined();
});

test('a view in sight is untouched, as is one that is shown again at once; a return can follow a trim at once', async () => {
  const t = await open(revived());
  await t.until('settledAt(17)');
  const before = await t.livePicture();
  await t.run('sceneRecovery.trim()');
  await t.run(`${TRIM}; ${SHOW}; sceneRecovery.setVisible(false)`);
  await t.page.waitForTimeout(500);
  expect(await t.run('trail')).toEqual(['LOADING@17', 'READY@17']);

  await t.run(`view.on('state', (state) => state === 'BLOCKED' && ${SHOW}); ${TRIM}`);
  await t.until('at("READY", 18)');
  expectSamePicture(await t.livePicture(), before);
  expect([await t.run('changes.at(-1).step'), t.warnings]).toEqual(['in-place', []]);
});

test('a view on a replacement that is still recovering is trimmed when it is READY', async () => {
  const t = await open(revived());
  await t.until('settledAt(17)');
  const before = await t.livePicture();
  await t.run(`view.on('state', (state) => { if (state === 'RESTORING' && view.epoch === 18) { ${TRIM} } }); lose()`);
  await t.until('at("BLOCKED", 19)');
  await t.run(SHOW);
  await t.until('at("READY", 19)');
  expectSamePicture(await t.livePicture(), before);
});

test('a view with content that the ledger cannot restore keeps its context', async () => {
  const t = await open(attached());
  await t.until('settledAt(17)');
  const before = await t.livePicture();
  await t.run('void view.renderer.getContext().makeXRCompatible().catch(() => {})');
  await t.run(TRIM);
  await t.page.waitForTimeout(500);
  expect(await t.run('[trail.at(-1), views[0].context.isContextLost()]')).toEqual(['READY@17', false]);
  await t.run(SHOW);
  expectSamePicture(await t.livePicture(), before);
});

const FULL_DISK = { quotaBytes: 1 };
/** Gives the floor a texture of 4 MiB. */
const LARGE_FLOOR = `{
  const texels = new Uint8Array(2 ** 22).map((_, at) => (at % 4 === 3 ? 255 : (at >> 14) * (at % 4)));
  parts.scene.children[0].material.map = Object.assign(new THREE.DataTexture(texels, 1024, 1024), { needsUpdate: true });
  view.invalidate();
}`;

test.each([
  ['leave memory', {}, 'views[0].ledgerBytes < 2 ** 20'],
  ['stay in memory if the disk is full', FULL_DISK, 'views[0].ledgerBytes > 2 ** 22'],
])("a trimmed view's copies %s, and its picture comes back", async (_, spec, held) => {
  const t = await open(revived('', spec));
  await t.until('settledAt(17)');
  await t.run(LARGE_FLOOR);
  await t.until('views[0].ledgerBytes > 2 ** 22');
  const before = await t.livePicture();
  await t.run(TRIM);
  await t.until('at("BLOCKED", 18)');
  await t.page.waitForTimeout(500);
  await t.until(held);
  await t.run(SHOW);
  await t.until('at("READY", 18)');
  expectSamePicture(await t.livePicture(), before);
  expect(await t.run('builds')).toBe(1);
});

test('content that a full disk leaves to the network is reported, and its view keeps its context', async () => {
  const build = `budgetBytes: 0, build: async (given) => {
    const texels = new Uint8Array(await given.assets.bytes('floor.bin'));
    const parts = shop(given);
    parts.scene.children[0].material.map = Object.assign(new THREE.DataTexture(texels, 512, 512), { needsUpdate: true });
    return parts;
  }`;
  const t = await open(revived(build, { ...FULL_DISK, files: { '/floor.bin': Buffer.alloc(2 ** 20, 'floor') } }));
  await t.until('settledAt(17) && calls.some((call) => /1048576 need the network/.test(call.uncovered))');
  await t.run(TRIM);
  await t.page.waitForTimeout(500);
  expect(await t.run('[trail.at(-1), views[0].context.isContextLost()]')).toEqual(['READY@17', false]);
});

test('a loss rolls back a picture that builds on a running source, and READY says so; a trim does not', async () => {
  const t = await open(attached());
  await t.until('settledAt(17)');
  await t.run(`const { renderer } = view;
    const target = parts.scene.children[0].material.map.renderTarget;
    const pen = new OffscreenCanvas(4, 4).getContext('2d');
    const map = new THREE.CanvasTexture(pen.canvas);
    const veil = new THREE.Mesh(new THREE.PlaneGeometry(9, 9), new THREE.MeshBasicMaterial({ map, transparent: true, opacity: 0.1 }));
    globalThis.veils = 0;
    renderer.setAnimationLoop(() => {
      if (view.state !== 'READY' || globalThis.paused) return;
      pen.fillStyle = 'hsl(' + ++veils * 9 + ' 90% 50%)';
      pen.fillRect(0, 0, 4, 4);
      map.needsUpdate = true;
      renderer.autoClear = false;
      renderer.setRenderTarget(target);
      renderer.render(veil, parts.camera);
      renderer.setRenderTarget(null);
      renderer.autoClear = true;
      renderer.render(parts.scene, parts.camera);
    })`);
  const rolledBackMs = 'calls.findLast((call) => call.step).rolledBackMs';
  await t.until('veils > 90');
  await t.crashGpu();
  await t.until('at("READY", 18)');
  expect(await t.run(rolledBackMs)).toBeGreaterThan(0);

  await t.run('veils = 0');
  await t.until('veils > 30');
  await t.run(`paused = true; ${TRIM}`);
  await t.until('at("BLOCKED", 19)');
  await t.run(SHOW);
  await t.until('at("READY", 19)');
  expect(await t.run(rolledBackMs)).toBeUndefined();
});
