// Content that the app refreshes all the time, or every few frames.
import { describe, expect, test } from 'vitest';
import { useBrowser } from '../harness.ts';
import { expectAllBack, fault, galleryPage, MODES, pictures } from './gallery.ts';

const open = useBrowser();
const COUNT_COPIES = `{
  const { getBufferSubData } = WebGL2RenderingContext.prototype;
  globalThis.copies = 0;
  WebGL2RenderingContext.prototype.getBufferSubData = function (...args) {
    copies++;
    getBufferSubData.apply(this, args);
  };
}`;

/** A page with one scene. `setUp` defines `map`, which is shown, and `each` runs before every frame. */
async function scene(setUp, each, mode = 'revive') {
  const modules = `import * as THREE from 'three';
    import { boards, rings } from './ledger/scenes.js';
    globalThis.frame = 0;
    const modules = { only: { default({ renderer }) {
      const drawInto = (target, { scene, camera }) => {
        renderer.setRenderTarget(target);
        renderer.render(scene, camera);
        renderer.setRenderTarget(null);
      };
      ${setUp}
      const shown = boards(map);
      return { ...shown, render(_, timeMs) { globalThis.timeMs = timeMs; ${each}; frame++; drawInto(null, shown); } };
    } } };`;
  const page = await open(galleryPage(modules, mode, { before: [COUNT_COPIES] }));
  await page.until('globalThis.gallery && frame > 20');
  return page;
}

const goOnFor = async (page, ms) => page.until(`timeMs > ${(await page.run('timeMs')) + ms}`);

describe('a target that is drawn anew in every third frame, with more draws than are recorded', () => {
  const DOTS = `const target = new THREE.WebGLRenderTarget(64, 64, { depthBuffer: false });
    const map = target.texture;
    const dots = { scene: new THREE.Scene(), camera: new THREE.OrthographicCamera() };
    const [geometry, material] = [new THREE.PlaneGeometry(0.03, 0.03), new THREE.MeshBasicMaterial()];
    for (let at = 0; at < 1100; at++) dots.scene.add(new THREE.Mesh(geometry, material).translateX(Math.sin(at)).translateY(Math.cos(at * 0.7)).translateZ(-1));
    globalThis.renew = true;
    globalThis.frame = 0;`;
  const EVERY_THIRD = `if (renew && frame % 3 === 0) {
    drawInto(target, dots);
    const then = globalThis.afterRenewal;
    globalThis.afterRenewal = null;
    if (then) queueMicrotask(then);
  }`;

  async function loseAfterRenewal(mode, renew) {
    const page = await scene(DOTS, EVERY_THIRD, mode);
    await page.until('copies > 1');
    const before = await pictures(page);
    const epochs = await page.run('gallery.epochs()');
    await page.run(`void (globalThis.afterRenewal = () => { renew = ${renew}; gallery.lose(); })`);
    await page.until(`gallery.backAfter([${epochs}])`);
    await page.until(`frame > ${await page.run('frame + 20')} || gallery.summary()[0].builds > 1`);
    return { page, before };
  }

  test.each(MODES)('comes back under %s', async (mode) => {
    const { page, before } = await loseAfterRenewal(mode, true);
    await expectAllBack(page, before, 'from an older copy');
  });

  test('is not left with an older copy if the app stops drawing it', async () => {
    const { page } = await loseAfterRenewal('revive', false);
    expect(await page.run('String(trail)')).toMatch(/ledger-doubt texture #\d+ \(64x64\)/);
  });
});

test.each([1, 4])(
  'a chart that is drawn on a 2D canvas in every %i frames comes back after a GPU crash',
  async (period) => {
    const page = await scene(
      `const map = new THREE.CanvasTexture(Object.assign(document.createElement('canvas'), { width: 400, height: 400 }));
    const paint = (fillStyle, side) => Object.assign(map.image.getContext('2d'), { fillStyle }).fillRect(0, 0, side, side);`,
      `if (frame % ${period} === 0) paint('#f0f0f0', 400), paint('#e02020', 200), (map.needsUpdate = true)`,
    );
    await goOnFor(page, 500);
    const before = await pictures(page);
    await fault(page, 'lose');
    await expectAllBack(page, before, 'at READY');
    await fault(page, 'gpu-crash');
    await goOnFor(page, 1000);
    await expectAllBack(page, before, 'from the canvas that the browser gave back');
  },
);

test('a mipmapped target that is drawn anew in every frame, as for transmission, is not read back', async () => {
  const page = await scene(
    `const target = new THREE.WebGLRenderTarget(64, 64, { generateMipmaps: true, minFilter: THREE.LinearMipmapLinearFilter });
    const [map, behind] = [target.texture, boards(rings('1.'))];`,
    'drawInto(target, behind)',
  );
  await page.until('gallery.settled()');
  const copies = await page.run('copies');
  await goOnFor(page, 2000);
  expect(await page.run('copies')).toBe(copies);
  const before = await pictures(page);
  await fault(page, 'lose');
  await expectAllBack(page, before, 'drawn anew');
});

test('a render hook that caps its frame rate has drawn by READY', async () => {
  const page = await scene(
    "const map = rings('1.'); let drawnAt = -Infinity;",
    'if (timeMs - drawnAt < 50) return; drawnAt = timeMs',
  );
  const before = await pictures(page);
  await page.run(`void gallery.items[0].view.on('state', (state) => { globalThis[state] = frame; })`);
  await fault(page, 'lose');
  expect(await page.run('READY - LOST')).toBe(1);
  await expectAllBack(page, before, 'at a capped rate');
});

test('a render hook that draws only after it has returned comes back', async () => {
  const page = await scene("const map = rings('1.');", 'frame++; return queueMicrotask(() => drawInto(null, shown))');
  const before = await pictures(page);
  await fault(page, 'lose');
  await expectAllBack(page, before, 'drawn late');
});
