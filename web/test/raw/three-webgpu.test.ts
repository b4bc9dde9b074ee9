import { expect, test } from 'vitest';
import { difference } from '../../../desktop/src/pictures.ts';
import { expectSamePicture, type PageSpec, useBrowser } from '../harness.ts';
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
  { backEnd: 'WebGPU', parameters: '', renderers: 3 },
  { backEnd: 'WebGL', parameters: 'forceWebGL: true', renderers: 1 },
])('WebGPURenderer on $backEnd comes back from a loss and a crash', async ({ backEnd, parameters, renderers }) => {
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
  expect(await t.run('[new Set(renderers).size, view.quality]')).toEqual([renderers, 'full']);

  if (backEnd === 'WebGPU') {
    await t.run('offer.webgpu = false; void lose()');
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
