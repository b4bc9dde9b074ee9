import { describe, expect, test } from 'vitest';
import { difference } from '../../desktop/src/pictures.ts';
import { expectSamePicture, useBrowser } from './harness.ts';
import { drag, POSTER_TOLERANCE, painted, REFUSAL, revived } from './shop-page.ts';

const open = useBrowser();
/** The poster in a checkpoint is compressed harder. */
const STORED_POSTER_TOLERANCE = 0.06;

describe.each(['three', 'three-r160'])('with %s', (three) => {
  test('two real GPU crashes leave picture, camera and selection, and a drag and a click still work', async () => {
    const t = await open(revived('', { esbuild: { alias: { three } } }));
    await t.until('settledAt(17)');
    expect(await t.run('THREE.REVISION === "160"')).toBe(three === 'three-r160');
    await drag(t);
    await t.run('view.select("left"); globalThis.renderer = view.renderer; 0');
    await t.until('settledAt(17)');
    const before = await t.livePicture();

    for (const epoch of [18, 19]) {
      await t.crashGpu();
      await t.until(`settledAt(${epoch})`);
      expectSamePicture(await t.livePicture(), before);
    }
    const recovery = ['LOST', 'QUIESCED', 'RESTORING', 'REPLAYING', 'READY'];
    expect(await t.run('trail.slice(0, 7)')).toEqual(['LOADING@17', 'READY@17', ...recovery.map((s) => `${s}@18`)]);
    const ready = await t.run<{ restoreMs: number }>('calls.findLast((call) => call.state === "READY")');
    expect(ready).toMatchObject({ selected: 'left', step: 'fresh-canvas', resources: { objects: 4, materials: 4 } });
    expect(ready.restoreMs).toBeGreaterThan(0);
    expect(await t.run('[builds, view.renderer === renderer]')).toEqual([1, true]);
    expect(await t.run('["adapter", "contextLost", "discardScene"].filter((name) => name in view)')).toEqual([]);

    await t.page.mouse.dblclick(160, 120);
    expect(await t.run('view.selected')).toBe('middle');
    await painted(t);
    const selected = await t.livePicture();
    expect(difference(selected, before)).toBeGreaterThan(0.01);
    await drag(t);
    await painted(t);
    expect(difference(await t.livePicture(), selected)).toBeGreaterThan(0.01);
    expect(await t.run('view.renderer.getContext().getError()')).toBe(0);
    expect(t.warnings.filter((text) => text.includes('SceneRevive'))).toEqual([]);
  });
});

test('a purchase counts once, and 30 recoveries leave two canvases', async () => {
  const t = await open(revived());
  await t.until('settledAt(17)');
  await t.page.mouse.dblclick(160, 120);
  await t.until('settledAt(17)');
  const before = await t.livePicture();
  await t.run(
    'view.on("state", (state) => state === "READY" && view.epoch < 47 && setTimeout(loseForGood)); loseForGood()',
  );
  await t.until('settledAt(47)', 60_000);
  // The second build is the step down to `reduced` quality.
  expect(await t.run('[purchases, builds, document.querySelectorAll("canvas").length]')).toEqual([1, 2, 2]);
  expectSamePicture(await t.livePicture(), before);
});

test('a loss that overtakes a load and its build gives two drops and one commit, and frees each thing once', async () => {
  const build = `build: async (context) => {
    const parts = shop(context);
    if (builds > 1) return parts;
    globalThis.freed = [];
    const map = new THREE.Texture();
    const shared = new THREE.MeshBasicMaterial({ map, alphaMap: map });
    const geometry = new THREE.BoxGeometry();
    parts.scene.add(new THREE.Mesh(geometry, [shared, shared]), new THREE.Mesh(geometry, shared));
    for (const [name, thing] of Object.entries({ map, shared, geometry })) {
      thing.addEventListener('dispose', () => freed.push(name));
    }
    const loading = context.assets.bytes('/asset.bin').catch(() => {});
    context.signal.onabort = () => freed.push('signal');
    lose();
    await Promise.all([loading, new Promise((done) => view.on('state', (state) => state === 'READY' && done()))]);
    return parts;
  }`;
  const slowFetch =
    'const native = fetch; fetch = (...args) => new Promise((go) => setTimeout(go, 300)).then(() => native(...args))';
  const t = await open(revived(build, { files: { '/asset.bin': 'bytes' }, before: [slowFetch] }));
  await t.until('views[0]?.lateDrops === 2');
  expect(await t.run('trail.filter((step) => /READY|drop/.test(step)).sort()')).toEqual([
    'READY@18',
    'drop@17',
    'drop@17',
  ]);
  expect(await t.run('freed.sort()')).toEqual(['geometry', 'map', 'shared', 'signal']);
  expect(await t.run('calls.filter((call) => call.callbackEpoch).map((call) => call.lateDrops)')).toEqual([1, 2]);
  expect(await t.run('changes.find((change) => change.state === "READY").rebuilt')).toBe(true);
  expect(await t.run('document.querySelectorAll("canvas").length')).toBe(1);
});

test('leaving in the middle of a recovery commits nothing and leaves nothing; a remount goes on', async () => {
  const t = await open(revived('taskId: "shop"'));
  await t.until('settledAt(17)');
  await t.run(`view.on('state', (state) => {
    if (state !== 'RESTORING') return;
    globalThis.replacement = views[0].context;
    queueMicrotask(sceneRecovery.dispose);
  }); lose()`);
  await t.until('at("RELEASED", 18)');
  await painted(t);
  expect(await t.run('[trail.includes("READY@18"), replacement.isContextLost(), views[0].ledgerBytes]')).toEqual([
    false,
    true,
    0,
  ]);
  expect(await t.run('document.querySelector("#view").children.length')).toBe(0);
  await expect.poll(() => t.page.workers().length).toBe(0);
  await t.run('view = mount(); view.ready');
  expect(await t.run('view.epoch')).toBe(19);
});

test('with no context the poster shows from the lost event on, and a resize meanwhile is followed', async () => {
  const t = await open(revived('', { before: [REFUSAL] }));
  await t.until('settledAt(17)');
  const before = await t.livePicture();
  await t.run(`refuse = true;
    document.addEventListener('webglcontextlost', () => requestAnimationFrame(() => {
      globalThis.posterAtOnce ??= document.querySelector('#view img').naturalWidth > 0;
    }), true);
    loseForGood()`);
  await t.until('at("BLOCKED", 18) && globalThis.posterAtOnce');
  expectSamePicture(await t.picture(), before, POSTER_TOLERANCE);

  const session = await t.page.context().newCDPSession(t.page);
  const metrics = { width: 360, height: 480, deviceScaleFactor: 2, mobile: false };
  await session.send('Emulation.setDeviceMetricsOverride', metrics);
  await t.run('document.querySelector("#view").style = "width:200px;height:300px"');
  await painted(t);
  await t.run('refuse = false');
  await t.until('settledAt(18)');
  expect(await t.run('[views[0].context.drawingBufferWidth, views[0].context.drawingBufferHeight]')).toEqual([
    400, 600,
  ]);
  const recovered = await t.livePicture();
  await t.run('view.dispose(); view = mount(); view.ready');
  expectSamePicture(recovered, await t.livePicture());
});

test('reads of the original canvas are forwarded to the replacement in the task of READY', async () => {
  const t = await open(revived());
  await t.until('settledAt(17)');
  const read = await t.run(`new Promise((done) => {
    view.on('state', async (state) => {
      if (state !== 'READY') return;
      const first = view.renderer.domElement;
      const copy = (source) => {
        const context = new OffscreenCanvas(320, 240).getContext('2d');
        context.drawImage(source, 0, 0);
        return [...context.getImageData(160, 120, 1, 1).data];
      };
      const image = Object.assign(new Image(), { src: first.toDataURL() });
      const sources = [copy(first), createImageBitmap(first).then(copy), image.decode().then(() => copy(image))];
      done(await Promise.all(sources));
    });
    lose();
  })`);
  expect(read).toEqual(Array(3).fill([0x99, 0x66, 0x33, 255]));
});

test('a hidden page takes no context, saves a checkpoint, and its time stands still', async () => {
  const t = await open(
    revived(`frameloop: 'always', resetPhysics: () => times.push('reset'), build: (context) => {
      globalThis.times = [];
      return { ...shop(context), render(renderer, timeMs) { times.push(timeMs); renderer.render(parts.scene, parts.camera); } };
    }`),
  );
  await t.until('globalThis.times?.length > 3 && settledAt(17)');
  const checkpoint = await t.run('view.select("right"); sceneRecovery.setVisible(false); calls.at(-1)');
  expect(checkpoint).toMatchObject({ method: 'checkpoint', selected: 'right', timeMs: await t.run('times.at(-1)') });
  await t.run('times = times.slice(-1); lose()');
  await t.until('at("BLOCKED", 18)');
  expect(await t.run('[view.cause, views[0].context]')).toEqual(['hidden', null]);
  await t.run(`view.on('state', () => { globalThis.fading = document.getAnimations().length });
    sceneRecovery.setVisible(true)`);
  await t.until('at("READY", 18) && !views[0].posterShown');
  const [last, hook, first] = await t.run<unknown[]>('times');
  expect([hook, first, await t.run('fading')]).toEqual(['reset', last, 1]);
});

test('a settled view sends a checkpoint that a new document replays, then costs nothing at rest', async () => {
  const counting = `globalThis.wakes = 0;
    for (const name of ['setTimeout', 'setInterval', 'requestAnimationFrame']) {
      const native = window[name];
      window[name] = (...args) => { wakes++; globalThis.wokeAt = performance.now(); return native(...args); };
    }`;
  const state =
    'state: { save: () => ({ colour: parts.scene.background }), load: (s) => parts.scene.background.set(s.colour) }';
  const t = await open(revived(state, { before: [counting] }));
  await t.until('settledAt(17)');
  await drag(t);
  await t.run('parts.scene.background.set(0x802040); view.select("right")');
  await t.until('settledAt(17) && performance.now() - wokeAt > 500');
  const activity = '[wakes, calls.length, views[0].frames]';
  const atRest = await t.run(activity);
  const before = await t.livePicture();
  await t.until('performance.now() - wokeAt > 2000');
  expect(await t.run(activity)).toEqual(atRest);

  const checkpoint = await t.run('Object.assign({}, ...calls.filter((call) => call.method === "checkpoint"))');
  const build = `build: async (context) => {
    await new Promise((done) => { globalThis.proceed = done });
    view.select('left');
    return shop(context);
  }`;
  const next = await open(revived(`${state}, ${build}`, { before: [`welcome = ${JSON.stringify({ checkpoint })}`] }));
  await next.until('views[0]?.posterShown');
  expectSamePicture(await next.picture(), before, STORED_POSTER_TOLERANCE);
  await next.run('proceed(); view.ready');
  expectSamePicture(await next.livePicture(), before);
  expect(await next.run('view.selected')).toBe('right');
});

test('a new quality builds again and keeps camera and selection; a failed build waits for a retry', async () => {
  const t = await open(
    revived('build: (context) => { if (globalThis.broken) throw Error("no shelf"); return shop(context) }'),
  );
  await t.until('settledAt(17)');
  await drag(t);
  await t.run('view.select("left")');
  await painted(t);
  const before = await t.livePicture();
  await t.run('broken = true; view.on("quality", (quality) => trail.push(quality)); view.setQuality("reduced")');
  await t.until('at("FAILED", 18)');
  expect(await t.run('calls.at(-1)')).toMatchObject({ cause: 'build-error', detail: 'no shelf', quality: 'reduced' });
  await t.run('broken = false; sceneRecovery.retry()');
  await t.until('at("READY", 19) && trail.includes("reduced")');
  expectSamePicture(await t.livePicture(), before);
});

test.each([
  ['is missing', 'delete globalThis.RecoveryBridge'],
  ['throws', 'for (const name in RecoveryBridge) RecoveryBridge[name] = () => { throw Error("denied") }'],
  ['gives bad answers', 'for (const name in RecoveryBridge) RecoveryBridge[name] = () => \'{"accepted":true}\''],
])('a view recovers when the bridge %s', async (_, script) => {
  const t = await open(revived('', { before: [script] }));
  await t.until('settledAt(1)');
  const before = await t.livePicture();
  await t.run('lose()');
  await t.until('at("READY", 2)');
  expectSamePicture(await t.livePicture(), before);
});

describe('with WebGL switched off', () => {
  const openWithout = useBrowser({ args: ['--disable-3d-apis'] });

  test('the view ends in a plain message, and asks for no reload', async () => {
    const t = await openWithout(revived('message: "No 3D here"'));
    await t.until('at("FAILED", 17)');
    expect(await t.run('view.cause')).toBe('webgl-unavailable');
    expect(await t.page.getByText('No 3D here').boundingBox()).toMatchObject({ width: 320, height: 240 });
    expect(await t.run('view.ready.catch((error) => error.message)')).toContain('webgl-unavailable');
  });
});

test('a scene that keeps losing its context is built again at reduced quality, with its camera', async () => {
  const t = await open(revived('build: (given) => { globalThis.builtAt = given.quality; return shop(given) }'));
  await t.until('settledAt(17)');
  await drag(t);
  await painted(t);
  const before = await t.livePicture();
  for (const epoch of [18, 19, 20, 21]) {
    expect(await t.run('[builds, view.quality]')).toEqual([1, 'full']);
    await t.run('lose()');
    await t.until(`at('READY', ${epoch})`);
  }
  expectSamePicture(await t.livePicture(), before);
  const ready = await t.run('calls.findLast((call) => call.state === "READY")');
  expect([await t.run('builtAt'), ready]).toMatchObject(['reduced', { quality: 'reduced', rebuilt: true }]);
});
