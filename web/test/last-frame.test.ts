// A page that draws on demand, and cannot be asked for a frame.
import { expect, test } from 'vitest';
import { difference } from '../../desktop/src/pictures.ts';
import { bundleWatch } from '../build.ts';
import { expectSamePicture, useBrowser } from './harness.ts';
import { POSTER_TOLERANCE, PROBE } from './shop-page.ts';

const open = useBrowser();
const WATCH = await bundleWatch();

/** It draws through a target that it clears in each frame, and leaves the canvas for the browser to clear. */
const script = `import * as THREE from 'three';
  import { shop } from './pages/shop.js';
  const renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true });
  renderer.setSize(320, 240);
  document.querySelector('#view').append(renderer.domElement);
  const { scene, camera } = shop({ renderer });
  const target = new THREE.WebGLRenderTarget(64, 64);
  const screen = new THREE.Mesh(new THREE.PlaneGeometry(3, 3), new THREE.MeshBasicMaterial({ map: target.texture }));
  globalThis.draws = 0;
  globalThis.show = (x) => {
    draws++;
    screen.position.x = camera.position.x = x;
    screen.rotation.z = x;
    renderer.autoClear = true;
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
    renderer.setRenderTarget(null);
    renderer.autoClear = false;
    renderer.render(screen, camera);
  };
  globalThis.slide = async (to) => {
    for (let left = 20; left >= 0; left--) await new Promise(requestAnimationFrame).then(() => show(to + left / 20));
  };
  show(0);`;

test('its last frame is the poster and comes back unprompted, as does one drawn in or just before the outage', async () => {
  const plain = await open({ script });
  const expected = {};
  for (const x of [1, 2, 3, 4]) {
    await plain.run(`show(${x})`);
    expected[x] = await plain.picture();
  }
  expect(difference(expected[1], expected[2])).toBeGreaterThan(0.05);

  const t = await open({ script, before: [PROBE, WATCH] });
  await t.until('settledAt(17)');
  await t.run('slide(1)');
  await t.until('settledAt(17)');
  expectSamePicture(await t.picture(), expected[1]);
  const draws = await t.run('sceneRecovery.setVisible(false), draws');
  await t.crashGpu();
  await t.until('at("BLOCKED", 18)');
  expectSamePicture(await t.picture(), expected[1], POSTER_TOLERANCE);
  await t.run('sceneRecovery.setVisible(true)');
  await t.until('settledAt(18) && views[0].canvas === views[0].originalCanvas');
  expectSamePicture(await t.livePicture(), expected[1]);
  expect(await t.run('draws')).toBe(draws);

  const faults = {
    2: 'show(2); setTimeout(lose)',
    3: 'globalThis.stop = views[0].observe(({ state }) => state === "QUIESCED" && (stop(), show(3))); lose()',
    4: 'globalThis.stop = views[0].observe(({ state }) => state === "QUIESCED" && (stop(), slide(4))); lose()',
  };
  for (const [x, fault] of Object.entries(faults)) {
    await t.run(`{ ${fault} }`);
    await t.until(`at("READY", ${17 + Number(x)}) && draws === ${draws + (x === '4' ? 23 : x - 1)}`);
    await t.until(`settledAt(${17 + Number(x)})`);
    expectSamePicture(await t.livePicture(), expected[x]);
  }
  expect(t.warnings.filter((it) => /GL_|INVALID/.test(it))).toEqual([]);
});

const RAW = (
  attributes,
  type = 'webgl2',
) => `const canvas = document.querySelector('#view').appendChild(document.createElement('canvas'));
  const gl = canvas.getContext('${type}', ${JSON.stringify(attributes)});
  gl.enable(gl.SCISSOR_TEST);
  globalThis.bar = (x, width = 30) => {
    gl.scissor(x, 20, width, 100);
    gl.clearColor(x / 300, 0.5, 0.2, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
  };
  Object.assign(globalThis, { canvas }).bar(0);`;
const HOME = 'settledAt(18) && views[0].canvas === canvas';

test('a preserved canvas that is enlarged and drawn on in an outage comes back whole', async () => {
  const spec = { script: RAW({ preserveDrawingBuffer: true }) };
  const change = '(canvas.width = 320, canvas.height = 240, bar(100), bar(290))';
  const plain = await open(spec);
  await plain.run(change);
  const t = await open({ ...spec, before: [PROBE, WATCH] });
  await t.until('settledAt(17)');
  await t.run(`views[0].observe(({ state }) => state === 'QUIESCED' && ${change}); lose()`);
  await t.until(HOME);
  expectSamePicture(await t.livePicture(), await plain.picture());
});

test('a WebGL 1 page at rest has its frame back after a GPU crash, on its own canvas', async () => {
  const t = await open({ script: RAW({ alpha: false }, 'webgl'), before: [PROBE, WATCH] });
  await t.until('settledAt(17)');
  await t.run('bar(100, 150)');
  await t.until('settledAt(17)');
  const before = await t.livePicture();
  await t.crashGpu();
  await t.until(HOME);
  expectSamePicture(await t.livePicture(), before);
});
