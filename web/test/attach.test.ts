import { expect, test } from 'vitest';
import { difference } from '../../desktop/src/pictures.ts';
import { expectSamePicture, useBrowser } from './harness.ts';
import { attached, drag, painted } from './shop-page.ts';

const open = useBrowser();

test('a canvas that stays dead gets a replacement, which keeps to its place in the layout', async () => {
  const body = `<style>canvas { margin: 7px 0 0 11px; border: 3px solid red; border-radius: 9px }</style>
    <div id="scroller" style="height:300px;overflow:auto"><p>Title</p>
    <div id="view" style="width:400px;height:260px;display:flex;justify-content:center;align-items:center;gap:8px">
    <button style="position:absolute;left:60px;top:90px">Buy</button></div><div style="height:400px"></div></div>`;
  const t = await open(attached({ body }));
  await t.until('settledAt(17)');
  await t.run('scroller.scrollTop = 20');
  const scrolled = await t.livePicture();
  await t.run('scroller.scrollTop = 0');
  const before = await t.livePicture();
  await t.run('loseForGood()');
  await t.until('settledAt(18)');
  expect(await t.run('changes.at(-1).step')).toBe('fresh-canvas');
  expectSamePicture(await t.livePicture(), before);

  await t.run('scroller.scrollTop = 20');
  await painted(t);
  expectSamePicture(await t.livePicture(), scrolled);

  await t.run('view.dispose(); view = mount(); view.ready');
  await drag(t, 200, 150);
  await painted(t);
  expect(difference(await t.livePicture(), scrolled)).toBeGreaterThan(0.01);

  await t.run('view.renderer.setSize(200, 100); view.invalidate()');
  await painted(t);
  expect(await t.run('[views[1].canvas.width, views[1].canvas.clientWidth]')).toEqual([200, 200]);

  await t.run('globalThis.replacement = views[1].context; view.dispose(); view.renderer.domElement.remove()');
  await t.until('replacement.isContextLost() && !document.querySelector("canvas, [data-scenerevive]")');
});

test('an engine whose view was disposed of on a replacement hears of the next loss', async () => {
  const t = await open(attached());
  await t.until('settledAt(17)');
  await t.run('lose()');
  await t.until('at("READY", 18)');
  await t.run(`const { context, originalCanvas } = views[0];
    for (const type of ['lost', 'restored']) originalCanvas.addEventListener('webglcontext' + type, () => trail.push(type));
    view.dispose();
    context.getExtension('WEBGL_lose_context').loseContext()`);
  await t.until('trail.at(-1) === "restored"');
  expect(await t.run('[trail.at(-2), document.querySelectorAll("canvas").length]')).toEqual(['lost', 1]);
});

test('attach says what is wrong with its arguments', async () => {
  const t = await open({
    script: `import { attach } from 'scenerevive/three';
      import { ownShop } from './pages/shop.js';
      const { renderer, options } = ownShop(document.body);
      globalThis.complaints = [options, {}].map((given) => {
        try { attach(renderer, given) } catch (error) { return error.message }
      });`,
  });
  expect(await t.run('complaints')).toEqual([
    expect.stringContaining("import 'scenerevive/guard'"),
    expect.stringContaining('`scene` and `camera`'),
  ]);
});
