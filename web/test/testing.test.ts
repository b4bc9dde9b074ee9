import { describe, expect, test } from 'vitest';
import { useBrowser } from './harness.ts';

const open = useBrowser({ args: ['--js-flags=--expose-gc'] });

const failedChecks = (evidence) => evidence.checks.filter(({ ok }) => !ok).map(({ name }) => name);

/** A recovery written by hand, with none of the product's code, into which a test plants one mistake. */
const HAND_MADE = `
  import { testing } from 'scenerevive/testing';
  const listeners = new Set();
  const originalCanvas = document.getElementById('view').appendChild(document.createElement('canvas'));
  const view = { kind: 'hand-made', taskId: null, state: 'LOADING', epoch: 1, originalCanvas, canvas: originalCanvas, settled: true,
    observe: (listener) => (listeners.add(listener), () => listeners.delete(listener)) };
  const say = (state, more) => { view.state = state; for (const hear of listeners) hear({ state, epoch: view.epoch, ...more }); };
  globalThis.mistake = () => {};
  function start() {
    const gl = (view.context = view.canvas.getContext('webgl2'));
    let texture = gl.createTexture();
    view.canvas.addEventListener('webglcontextlost', () => {
      view.epoch++;
      say('LOST');
      if (view.canvas !== originalCanvas) view.canvas.remove();
      view.canvas = document.body.appendChild(document.createElement('canvas'));
      start();
      mistake({ old: gl, oldTexture: texture, gl: view.context, say });
      texture = null;
      say('READY', { restoreMs: 1 });
    });
  }
  globalThis[Symbol.for('scenerevive.inspector')].register(view);
  start();
  say('READY');
  globalThis.round = async (planted, fault = () => testing.inject('lose')) => {
    mistake = planted;
    testing.begin();
    await fault();
    return testing.finish(undefined, 10000);
  };
  globalThis.pretend = () => { view.epoch++; say('LOST'); say('READY'); };`;

describe('the audit, on a page with none of the product in it', () => {
  test('passes a clean recovery, and each check fails on its own mistake', async () => {
    const page = await open({ script: HAND_MADE });
    const round = (mistake) => page.run(`round(${mistake})`);
    const clean = await round('() => {}');
    expect(clean).toMatchObject({ commits: 1, leakDelta: 0, leaks: [] });
    expect(clean.checks.map(({ ok }) => ok)).toEqual([true, true, true, true, true]);

    expect(failedChecks(await round('({ old }) => old.clear(old.COLOR_BUFFER_BIT)'))).toEqual(['old-loop-stopped']);
    const staleBind = '({ gl, oldTexture }) => gl.bindTexture(gl.TEXTURE_2D, oldTexture)';
    expect(failedChecks(await round(staleBind))).toEqual(['old-resources-zero']);
    const keptHandle = '({ oldTexture }) => (globalThis.kept = oldTexture)';
    expect(failedChecks(await round(keptHandle))).toEqual(['old-resources-zero']);
    expect(failedChecks(await round("({ say }) => say('READY', { restoreMs: 1 })"))).toEqual(['one-commit']);
    expect(failedChecks(await round('() => {}, pretend'))).toEqual(['event-came', 'old-resources-zero', 'new-context']);
    const secondLoop = '() => { const loop = () => requestAnimationFrame(loop); loop(); }';
    expect(failedChecks(await round(secondLoop))).toEqual(['old-loop-stopped']);
  });

  test('names each planted leak, and lets pass what is given back', async () => {
    const page = await open({ script: HAND_MADE });
    const leaks = async (mistake) => (await page.run(`round(${mistake})`)).leaks;
    expect(await leaks('({ gl }) => gl.createBuffer()')).toEqual(['buffer +1']);
    expect(await leaks("() => addEventListener('resize', () => {})")).toEqual(['resize listener +1']);
    expect(await leaks("() => document.body.append(document.createElement('canvas'))")).toEqual(['canvas +1']);
    expect(
      await leaks("() => (globalThis.kept = new OffscreenCanvas(1, 1).getContext('webgl2')).createTexture()"),
    ).toEqual(['context +1']);
    const fence = 'gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0)';
    expect(await leaks(`({ gl }) => ${fence}`)).toEqual(['sync +1']);
    const passingFences = `({ gl }) => {
      const fences = [${fence}, ${fence}];
      setTimeout(() => fences.forEach((it) => gl.deleteSync(it)), 200);
    }`;
    expect(await leaks(passingFences)).toEqual([]);
    const tidy = `({ gl }) => {
      gl.deleteBuffer(gl.createBuffer());
      const listener = () => {};
      addEventListener('a', listener, true);
      addEventListener('a', listener, { capture: true });
      removeEventListener('a', listener, true);
      addEventListener('b', listener, { once: true });
      dispatchEvent(new Event('b'));
      const controller = new AbortController();
      document.addEventListener('c', listener, { signal: controller.signal });
      controller.abort();
    }`;
    expect(await leaks(tidy)).toEqual([]);

    // Controls listen for moves from a press until it ends. These forget to stop.
    await page.run("addEventListener('pointerdown', () => addEventListener('pointermove', () => {}))");
    const pointer = (type) => `dispatchEvent(new PointerEvent('${type}'))`;
    expect(await leaks(`() => ${pointer('pointerdown')}`)).toEqual([]);
    expect(await leaks(`() => ${pointer('pointerup')}`)).toEqual(['pointermove listener +1']);
  });
});

const REVIVED = `
  import { testing } from 'scenerevive/testing';
  import { revive } from 'scenerevive/three';
  import { BoxGeometry, Mesh, MeshBasicMaterial, PerspectiveCamera, Scene } from 'three';
  import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
  globalThis.reports = [];
  globalThis.RecoveryBridge = {
    hello: () => JSON.stringify({ accepted: true, taskId: 'T', pageEpoch: 1, contextEpoch: 1, quality: 'full' }),
    report: (text) => (reports.push(JSON.parse(text)), '{"accepted":true}'),
    checkpoint: () => '{"accepted":true}',
  };
  globalThis.view = revive({
    container: document.getElementById('view'),
    frameloop: 'demand',
    async build({ assets }) {
      await assets.gltf(new GLTFLoader(), '/points.gltf');
      const camera = new PerspectiveCamera();
      camera.position.set(1, 1, 4);
      return { scene: new Scene().add(new Mesh(new BoxGeometry(), new MeshBasicMaterial({ color: 'red' }))), camera };
    },
  });
  globalThis.round = async (fault, plant) => {
    await testing.settle();
    reports.length = 0;
    testing.begin();
    plant?.();
    await testing.inject(fault);
    return testing.finish(undefined, 20000);
  };`;
/** Its parse has a file to wait for, so the lost event overtakes it. */
const GLTF = {
  asset: { version: '2.0' },
  scenes: [{ nodes: [0] }],
  nodes: [{ mesh: 0 }],
  meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
  accessors: [{ bufferView: 0, componentType: 5126, type: 'VEC3', count: 3, min: [0, 0, 0], max: [0, 0, 0] }],
  bufferViews: [{ buffer: 0, byteLength: 36 }],
  buffers: [{ uri: 'points.bin', byteLength: 36 }],
};
const FILES = { '/points.gltf': JSON.stringify(GLTF), '/points.bin': Buffer.alloc(36) };

describe('faults, on a real view', () => {
  test('each strikes at its own moment, and the round holds', async () => {
    const page = await open({ script: REVIVED, files: FILES });
    const statesBeforeEachLoss = {
      lose: [undefined],
      'never-restored': [undefined],
      evicted: [undefined],
      'lose-in-parse': ['RESTORING'],
      'lose-in-upload': [undefined, 'RESTORING'],
      'lose-in-select': [undefined, 'REPLAYING'],
    };
    for (const [fault, expected] of Object.entries(statesBeforeEachLoss)) {
      const evidence = await page.run(`round('${fault}')`);
      const reports = await page.run('reports');
      const before = reports.flatMap(({ state }, index) =>
        state === 'LOST' && reports[index - 1]?.state !== 'LOST' ? [reports[index - 1]?.state] : [],
      );
      expect({ fault, before, failed: failedChecks(evidence), leaks: evidence.leaks }).toEqual({
        fault,
        before: expected,
        failed: [],
        leaks: [],
      });
      expect(reports.find(({ state }) => state === 'READY')).toMatchObject({ leakDelta: 0, injected: true });
    }
  });

  test('a planted GL object and listener reach the READY report', async () => {
    const page = await open({ script: REVIVED, files: FILES });
    const plant = "() => { view.renderer.getContext().createTexture(); addEventListener('resize', () => {}); }";
    expect((await page.run(`round('lose', ${plant})`)).leaks.sort()).toEqual(['resize listener +1', 'texture +1']);
    expect(await page.run("reports.find(({ state }) => state === 'READY').leakDelta")).toBe(2);
  });
});
