// What has no canvas element with a WebGL context: OffscreenCanvas, workers, WebGPU, and canvases outside the document.
import { beforeAll, expect, test } from 'vitest';
import { bundleWatch } from '../build.ts';
import { bundle, expectSamePicture, useBrowser } from './harness.ts';
import { POSTER_TOLERANCE, PROBE, painted, revived } from './shop-page.ts';

const open = useBrowser({ webgpu: true, args: ['--js-flags=--expose-gc'] });
const TILE = "import { element, heard, SIDE, tile } from './pages/tile.js';";
const NAMES = `addEventListener('scenerevive:view', ({ detail: { view, canvas } }) => {
  const trail = ((globalThis.trails ??= {})[canvas.id ?? canvas.name] ??= []);
  view.on('state', (state, { cause }) => trail.push(state === 'FAILED' ? cause : state));
});
globalThis.lastStates = () => Object.fromEntries(Object.entries(trails).map(([name, trail]) => [name, trail.at(-1)]));`;
const START_WORKER = `const start = (id, url, mode) => {
  const canvas = Object.assign(element(), { id }).transferControlToOffscreen();
  const worker = new Worker(url);
  worker.onmessage = ({ data }) => heard.push(data);
  worker.postMessage({ canvas, mode }, [canvas]);
  return (shade) => worker.postMessage({ shade });
};`;
let watch = '';
beforeAll(async () => {
  watch = await bundleWatch();
});

async function workerFile(script) {
  const text = await bundle(script, { format: 'iife' });
  return (response) => response.writeHead(200, { 'content-type': 'text/javascript' }).end(text);
}

/** Pages whose every canvas has a ledger. Each rests, but for the view that shows another canvas as its texture. */
async function guardedPage() {
  const worker = `import 'scenerevive/guard'; ${TILE}
    let draw;
    onmessage = ({ data }) => (draw ??= tile(data.canvas))(data.shade ?? 0) ?? (heard.length && postMessage(heard));`;
  const script = `${TILE} ${START_WORKER}
    const named = (name) => Object.assign(new OffscreenCanvas(SIDE, SIDE), { name });
    const copied = (source, context, copy) => {
      const draw = tile(source);
      return (shade) => draw(shade) ?? copy(context, source);
    };
    const effect = Object.assign(document.createElement('canvas'), { width: SIDE, height: SIDE });
    const label = Object.assign(document.createElement('canvas'), { width: SIDE, height: SIDE }).getContext('2d');
    label.fillStyle = '#e428';
    label.fillRect(8, 4, 40, 24);
    const drawLabel = tile(Object.assign(element(), { id: 'label' }));
    const draws = [
      (shade) => drawLabel(shade, label.canvas),
      tile(Object.assign(element(), { id: 'transferred' }).transferControlToOffscreen()),
      copied(named('bitmap'), element().getContext('bitmaprenderer'), (to, from) => to.transferFromImageBitmap(from.transferToImageBitmap())),
      copied(named('drawImage'), element().getContext('2d'), (to, from) => to.drawImage(from, 0, 0)),
      start('worker', '/worker.js'),
      tile(effect),
    ];
    const user = tile(Object.assign(element(), { id: 'texture' }));
    (function loop() { requestAnimationFrame(loop); user(0, effect) })();
    Object.assign(globalThis, { heard, show: (shade) => draws.forEach((draw) => draw(shade)) });
    show(1);`;
  return open({ script, before: [PROBE, NAMES, watch], files: { '/worker.js': await workerFile(worker) } });
}

/** Unchanged workers and WebGPU, which mend themselves wholly, in part or not at all. */
async function unguardedPage() {
  const worker = `${TILE}
    onmessage = ({ data: { canvas, mode } }) => {
      tile(canvas)(1);
      if (mode === 'dead') return;
      canvas.addEventListener('webglcontextlost', (event) => event.preventDefault());
      canvas.addEventListener('webglcontextrestored', () => tile(canvas)(mode === 'whole' ? 1 : 0.9));
    };`;
  const script = `${TILE} ${START_WORKER}
    for (const mode of ['whole', 'partial', 'dead']) start(mode, '/worker.js', mode);
    async function webgpu(canvas, again) {
      let adapter;
      while (!adapter) adapter = await navigator.gpu.requestAdapter();
      const device = await adapter.requestDevice();
      if (again) device.lost.then(() => setTimeout(webgpu, 1000, canvas, again));
      const context = canvas.getContext('webgpu');
      context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat() });
      const encoder = device.createCommandEncoder();
      const view = context.getCurrentTexture().createView();
      encoder.beginRenderPass({ colorAttachments: [{ view, clearValue: [0, 0.5, 1, 1], loadOp: 'clear', storeOp: 'store' }] }).end();
      device.queue.submit([encoder.finish()]);
    }
    webgpu(Object.assign(element(), { id: 'gpuWhole' }), true);
    webgpu(Object.assign(element(), { id: 'gpuDead' }), false);`;
  return open({ script, before: [PROBE, NAMES, watch], files: { '/worker.js': await workerFile(worker) } });
}

test('after one crash, each canvas has its live picture back, or asks for a reload', async () => {
  const [guarded, unguarded] = [await guardedPage(), await unguardedPage()];
  const rest = async (t, count = 6) => {
    await t.until(`views.filter((view) => view.state === 'READY' && view.settled).length === ${count}`, 10_000);
    await t.page.waitForTimeout(600);
    return t.livePicture();
  };
  const changed = await rest(guarded);
  await guarded.run('show(0)');
  const [before] = await Promise.all([rest(guarded), rest(unguarded, 5)]);
  const whole = await unguarded.livePicture('#whole');
  const gpuWhole = await unguarded.livePicture('#gpuWhole');
  expect(changed.equals(before)).toBe(false);

  await guarded.crashGpu();
  await guarded.until('views.every((view) => at("READY", 18, view)) && !document.images.length', 10_000);
  expectSamePicture(await guarded.livePicture(), before);
  await guarded.run('show(1)');
  expectSamePicture(await rest(guarded), changed);
  expect([await guarded.run('heard'), await guarded.run('views.map((view) => view.epoch)')]).toEqual([
    [],
    Array(6).fill(18),
  ]);

  await unguarded.until('views.every((view) => at("READY", 18, view) || at("FAILED", 18, view))', 10_000);
  const reload = 'uncovered-context';
  expect(await unguarded.run('lastStates()')).toEqual({
    ...{ whole: 'READY', partial: reload, dead: reload },
    ...{ gpuWhole: 'READY', gpuDead: reload },
  });
  expectSamePicture(await unguarded.livePicture('#whole'), whole);
  expect((await unguarded.livePicture('#gpuWhole')).equals(gpuWhole)).toBe(true);
  // A dead one shows its poster.
  expectSamePicture(await unguarded.picture('#dead'), whole, POSTER_TOLERANCE);
});

test('contexts outside the document give up their slots before a view does, and get them again', async () => {
  const script = `${TILE}
    const detached = () => Object.assign(document.createElement('canvas'), { width: SIDE, height: SIDE });
    const [real, route, effect] = [Object.assign(element(), { id: 'real' }), Object.assign(element(), { id: 'route' }), detached()];
    const [, , drawEffect] = [real, route, effect].map(tile).map((draw) => draw(0) ?? draw);
    const probe = () => { const gl = detached().getContext('webgl'); gl.clear(0x4000); return gl };
    Object.assign(globalThis, { routeCanvas: route, effect, drawEffect, heard, probe });`;
  const t = await open({ script, before: [PROBE, NAMES, watch] });
  await t.until('views.length === 2 && views.every((view) => view.settled)', 10_000);
  const [before, effect] = [await t.livePicture(), await t.run('effect.toDataURL()')];

  await t.run('globalThis.dropped = new WeakRef(probe().canvas); routeCanvas.remove()');
  await t.until('trails.route.at(-1) === "RELEASED"', 5000);
  await expect.poll(() => t.run('gc({ execution: "async" }).then(() => !dropped.deref())')).toBe(true);
  await t.run('globalThis.kept = Array.from({ length: 30 }, probe); 0');
  await painted(t);
  expect(await t.run('effect.toDataURL()')).not.toBe(effect);

  await t.run('drawEffect(0); document.querySelector("#view").append(routeCanvas)');
  await t.until(`trails.route.at(-1) === "READY" && effect.toDataURL() === "${effect}"`, 5000);
  expectSamePicture(await t.livePicture(), before);
  expect(await t.run('[trails.real, heard]')).toEqual([['LOADING', 'READY'], []]);
  expect(await t.run('(gl = probe()).getExtension("WEBGL_lose_context").loseContext(), gl.isContextLost()')).toBe(true);
});

test('one script tag, with no app, recovers a page and lets it listen', async () => {
  const t = await open({
    body: `<script src="/watch.js"></script><script>${NAMES}</script><div id="view"></div>`,
    files: { '/watch.js': watch },
    script: `${TILE} tile(Object.assign(element(), { id: 'scene' }))(0);`,
  });
  await t.until('globalThis.trails?.scene.includes("READY")', 10_000);
  await t.page.waitForTimeout(500);
  const before = await t.livePicture();
  await t.run('scene.getContext("webgl2").getExtension("WEBGL_lose_context").loseContext()');
  await t.until('trails.scene.includes("LOST") && trails.scene.at(-1) === "READY"', 10_000);
  expectSamePicture(await t.livePicture(), before);
});

test('`revive` lets go of a context that turns out to draw in the document', async () => {
  const spec = revived();
  const script = `${spec.script} ${TILE}
    const own = Object.assign(document.createElement('canvas'), { id: 'own', width: SIDE, height: SIDE });
    (globalThis.draw = tile(own))(1);
    document.body.append(own);`;
  const t = await open({ ...spec, script });
  const before = await t.picture('#own');
  await t.run('draw(0)');
  expect((await t.picture('#own')).equals(before)).toBe(false);
  await t.run('draw(1)');
  expectSamePicture(await t.picture('#own'), before);
  expect(await t.run('own.getContext("webgl2")[Symbol.for("scenerevive.ledger")].bypassed')).toBe(true);
});
