import { expect, test } from 'vitest';
import { difference } from '../../../desktop/src/pictures.ts';
import { expectSamePicture, type PageSpec, type TestPage, useBrowser } from '../harness.ts';
import { drag, painted, revived } from '../shop-page.ts';
import { BEFORE } from './raw-page.ts';

const open = useBrowser({ webgpu: true });

/** A box whose colour follows the nodes' clock, so that a clock that leaps or starts anew shows. */
function box(parameters: string): PageSpec {
  return {
    before: BEFORE,
    script: `import { revive } from 'scenerevive/three';
      import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
      import { normalLocal, time, uniform } from 'three/tsl';
      import * as THREE from 'three/webgpu';
      globalThis.renderers = [];
      globalThis.view = revive({
        container: document.querySelector('#view'),
        createRenderer: ({ canvas }) => new THREE.WebGPURenderer({ canvas, ${parameters} }),
        build({ renderer }) {
          renderers.push(renderer);
          const glow = uniform(0);
          const colorNode = normalLocal.abs().mul(time.mul(9).sin().mul(0.3).add(0.4)).add(glow);
          const mesh = new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshBasicNodeMaterial({ colorNode }));
          mesh.name = 'box';
          const camera = new THREE.PerspectiveCamera();
          camera.position.set(1, 1, 2);
          const controls = new OrbitControls(camera, renderer.domElement);
          const select = (id, object) => { glow.value = object ? 0.3 : 0; };
          return { scene: new THREE.Scene().add(mesh), camera, controls, select };
        },
      });
      view.on('state', (state) => state === 'READY' && (globalThis.firstFrame = view.renderer.domElement.toDataURL()));`,
  };
}

test.each([
  { backEnd: 'WebGPU', parameters: '' },
  { backEnd: 'WebGL', parameters: 'forceWebGL: true' },
])('WebGPURenderer on $backEnd comes back from a loss and a crash', async ({ backEnd, parameters }) => {
  const t = await open(box(parameters));
  await t.until('settledAt(17)');
  expect(await t.run(`view.renderer.backend.is${backEnd}Backend`)).toBe(true);
  await drag(t);
  await t.run("view.select('box'); views[0].pause(true)");
  await painted(t);
  const before = await t.livePicture();
  const pixels = await t.run(
    'new Promise((done) => requestAnimationFrame(() => done(view.renderer.domElement.toDataURL())))',
  );
  for (const [epoch, injectFault] of [
    [18, () => t.run('void lose()')],
    [19, () => t.crashGpu()],
  ] as const) {
    await injectFault();
    await t.until(`settledAt(${epoch})`);
    expectSamePicture(await t.livePicture(), before, 0);
    expect((await t.run('firstFrame')) === pixels).toBe(true);
  }
  expect(await t.run('[renderers.length, view.renderer === renderers[0], view.quality]')).toEqual([1, true, 'full']);

  if (backEnd === 'WebGPU') {
    // The scene is kept for as long as there is nothing to build it on.
    await t.run('offer.webgpu = offer.webgl2 = false; void lose()');
    await t.until("at('BLOCKED', 20)");
    expect(await t.run("view.find('box')?.name")).toBe('box');
    await t.run('offer.webgl2 = true');
    await t.until('settledAt(20)');
    expectSamePicture(await t.livePicture(), before, 0.01);
    expect(await t.run("calls.findLast((call) => call.state === 'READY')")).toMatchObject({
      quality: 'webgl2',
      step: 'fallback',
      rebuilt: true,
      selected: 'box',
    });
  }
  await drag(t);
  await painted(t);
  expect(difference(await t.livePicture(), before)).toBeGreaterThan(0.01);
});

const studio = (): Promise<TestPage> => open({ before: BEFORE, script: "import './raw/studio.js'" });

test("on a new device a scene keeps the user's edits, and its renderer's settings and post-processing", async () => {
  const t = await studio();
  await t.run("start('lit')");
  const first = await t.livePicture();
  await t.run('edit(); pass(3)');
  const before = await t.livePicture();
  expect(difference(before, first)).toBeGreaterThan(0.05);
  expect(await t.run('recover()')).toEqual({ state: 'READY' });
  expectSamePicture(await t.livePicture(), before, 0);
  await t.crashGpu();
  await t.until('settledAt(19)');
  expectSamePicture(await t.livePicture(), before, 0);
  expect(await t.run("[builds, document.querySelectorAll('canvas').length]")).toEqual([1, 1]);
  // Through the renderer that `build` was given.
  await t.run('held.toneMappingExposure = 0.2; view.invalidate(); pass(3)');
  expect(difference(await t.livePicture(), before)).toBeGreaterThan(0.05);
  expect(await t.run('held instanceof THREE.WebGPURenderer')).toBe(true);
  expect(t.warnings.filter((text) => !/Device Lost|Instance|stall/.test(text))).toEqual([]);
});

test('what only the lost device had is built again, or the view fails, and either is said', async () => {
  const t = await studio();
  for (const [name, why] of Object.entries({
    baked: 'texture "baked" was drawn on the lost device',
    painted: 'texture "painted" was drawn on the lost device',
    trails: 'the picture builds on the frames before it',
    computed: 'what compute shaders wrote was on the lost device',
    emptied: 'the data of a geometry was released after its upload',
    closed: 'the data of a texture was released after its upload',
    wiped: 'the canvas or bitmap of a texture is gone',
    scratch: 'the canvas or bitmap of a texture is gone',
    redrawn: undefined,
    capped: undefined,
  })) {
    await t.run(`start('${name}')`);
    const before = await t.livePicture();
    expect(await t.run('recover()'), name).toEqual({ state: 'READY', rebuilt: why && true, why });
    expectSamePicture(await t.livePicture(), before, 0);
  }
  const why = 'the data of a geometry was released after its upload';
  for (const webgpu of [true, false]) {
    await t.run("start('cached')");
    expect(await t.run(`offer.webgpu = ${webgpu}; recover()`)).toEqual({ state: 'FAILED', why });
  }
});

test('a WebGLRenderer view that began on a GPU does not go on in software', async () => {
  const t = await open(revived('', { before: [BEFORE[1], 'offer.hardware = true'] }));
  await t.until('settledAt(17)');
  const before = await t.livePicture();
  await t.run('offer.hardware = false; void lose()');
  await t.until("at('FAILED', 18)");
  expect(await t.run('[view.cause, view.quality, views[0].posterShown]')).toEqual([
    'software-renderer',
    'poster',
    true,
  ]);
  await t.run('offer.hardware = true; view.retry()');
  await t.until("at('READY', 19)");
  expectSamePicture(await t.livePicture(), before);
  expect(await t.run('view.quality')).toBe('full');
});
