// `enabled: false`, from the page and from the app.
import { expect, test } from 'vitest';
import { difference, isBlank } from '../../desktop/src/pictures.ts';
import { bundleWatch } from '../build.ts';
import { expectSamePicture, useBrowser } from './harness.ts';
import { drag, PROBE, painted } from './shop-page.ts';

const open = useBrowser();
const COUNT_WORKERS =
  'workers = 0; Worker = class extends Worker { constructor(...args) { super(...args); workers++ } }';
const BODY = ['revived', 'attached', 'raw']
  .map((id) => `<div id="${id}" style="width:320px;height:240px"></div>`)
  .join('');

function views(options, before = []) {
  return {
    body: BODY,
    context: { viewport: { width: 320, height: 720 } },
    before: [PROBE, COUNT_WORKERS, ...before],
    script: `import 'scenerevive/guard';
      import { attach, revive } from 'scenerevive/three';
      import { revive as reviveRaw } from 'scenerevive/webgl2';
      import { ownShop, shop } from './pages/shop.js';
      const options = { frameloop: 'demand', ${options} };
      const own = ownShop(attached);
      // The engine then holds handles from before it is known that nothing is to be kept.
      own.renderer.render(own.options.scene, own.options.camera);
      const draw = (gl) => {
        gl.enable(gl.SCISSOR_TEST);
        gl.scissor(40, 40, 100, 100);
        gl.clearColor(0, 0.5, 0, 1);
        gl.clear(gl.COLOR_BUFFER_BIT);
      };
      globalThis.all = [
        revive({ container: revived, build: shop, ...options }),
        attach(own.renderer, { ...own.options, ...options }),
        reviveRaw({ container: raw, draw, ...options }),
      ];
      globalThis.ledgers = () => all.slice(0, 2).map((view) => view.renderer.getContext()[Symbol.for('scenerevive.ledger')]);
      globalThis.ready = Promise.all(all.map((view) => view.ready)).then(() => {
        for (const view of all) view.select('left');
      });`,
  };
}

test('views that are switched off build, draw and take input, and keep and report nothing', async () => {
  const pictures = async (t) => {
    await t.run('ready');
    await painted(t);
    const first = await t.livePicture('body');
    for (const y of [60, 300]) await drag(t, 100, y);
    await painted(t);
    return [first, await t.livePicture('body')];
  };
  const enabled = await open(views(''));
  const expected = await pictures(enabled);
  expect(difference(...expected)).toBeGreaterThan(0.01);
  expect(await enabled.run('calls.length > 0 && workers > 0 && ledgers().every((it) => it.bytes > 0)')).toBe(true);

  const byPage = await open(views('enabled: false'));
  const appSwitch = `globalThis[Symbol.for('scenerevive.disabled')] = true;
    natives = () => [HTMLCanvasElement.prototype.getContext, CanvasRenderingContext2D.prototype.drawImage, createImageBitmap, requestAnimationFrame];
    atStart = natives()`;
  const byApp = await open(views('', [appSwitch, await bundleWatch()]));
  for (const t of [byPage, byApp]) {
    for (const [index, picture] of (await pictures(t)).entries()) expectSamePicture(picture, expected[index]);
    expect(await t.run('[calls, workers, all.map((view) => view.state + view.selected)]')).toEqual([
      [],
      0,
      Array(3).fill('READYleft'),
    ]);
    const png = 'async (view) => [...new Uint8Array(await (await view.snapshot()).arrayBuffer())]';
    for (const bytes of await t.run(`Promise.all(all.map(${png}))`)) expect(isBlank(Buffer.from(bytes))).toBe(false);
    await t.run('all[0].setQuality("reduced")');
    await t.until('builds === 3 && all[0].state === "READY"');
    await painted(t);
    expectSamePicture(await t.livePicture('body'), expected[1]);
    expect(t.warnings.filter((text) => /SceneRevive|INVALID/.test(text))).toEqual([]);
  }
  expect(await byPage.run('ledgers().map((it) => it?.bytes)')).toEqual([undefined, 0]);
  expect(await byPage.run('String(all[1].renderer.getContext().drawElements)')).toContain('[native code]');
  expect(await byApp.run('[...ledgers(), globalThis.sceneRecovery]')).toEqual([undefined, undefined, undefined]);
  expect(await byApp.run('natives().every((it, index) => it === atStart[index])')).toBe(true);
  await byApp.run('for (const view of all) view.dispose()');
  expect(await byApp.run('document.querySelectorAll("canvas").length')).toBe(1);
});

test('a WebGL 1 context that is switched off keeps its extensions', async () => {
  const t = await open({
    script: `import { attach } from 'scenerevive/guard';
      const canvas = document.body.appendChild(document.createElement('canvas'));
      const gl = canvas.getContext('webgl');
      const instancing = gl.getExtension('ANGLE_instanced_arrays');
      attach(canvas, { enabled: false });
      instancing.vertexAttribDivisorANGLE(1, 3);
      globalThis.divisor = gl.getVertexAttrib(1, instancing.VERTEX_ATTRIB_ARRAY_DIVISOR_ANGLE);`,
  });
  expect(await t.run('divisor')).toBe(3);
});
