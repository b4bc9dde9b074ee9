// The app's own canvas is where a view ends up, and what acts on that element is right in every state.
import { expect, test } from 'vitest';
import { countBlanks } from '../../desktop/bench/probes/blank-frames.ts';
import { difference } from '../../desktop/src/pictures.ts';
import { expectSamePicture, useBrowser } from './harness.ts';
import { attached, POSTER_TOLERANCE, painted, revived } from './shop-page.ts';

const open = useBrowser();
const HOME = 'views[0].canvas === views[0].originalCanvas && !document.querySelector("[data-scenerevive=overlay]")';
const pngOf = (url) => Buffer.from(url.split(',')[1], 'base64');
const HELPERS = `
  globalThis.canvas = views[0].originalCanvas;
  globalThis.urlOf = (blob) => new Promise((done) =>
    Object.assign(new FileReader(), { onload: ({ target }) => done(target.result) }).readAsDataURL(blob));
  globalThis.control = views[0].context.getExtension('WEBGL_lose_context');
  canvas.addEventListener('webglcontextlost', () => trail.push('engine'));`;

test.each([
  ['revive', revived()],
  ['attach', attached()],
  ['attach on r160', attached({ esbuild: { alias: { three: 'three-r160' } } })],
])('%s: after a crash the view returns to its canvas within the epoch, unheard by the engine', async (_, spec) => {
  const t = await open(spec);
  await t.until('settledAt(17)');
  await t.run(`${HELPERS} globalThis.contexts = new Set(); views[0].observe(() => contexts.add(views[0].context))`);
  const before = await t.livePicture();
  await t.crashGpu();
  await t.until(`settledAt(18) && ${HOME}`);
  expectSamePicture(await t.livePicture(), before);
  expect(await t.run('[trail.includes("engine"), trail.filter((it) => it.startsWith("READY"))]')).toEqual([
    false,
    ['READY@17', 'READY@18'],
  ]);
  expect(await t.run('[...contexts].filter((gl) => gl && !gl.isContextLost() && gl.canvas !== canvas)')).toEqual([]);

  await t.run('view.select("right")');
  await t.until('settledAt(18)');
  const selected = await t.livePicture();
  expect(difference(selected, before)).toBeGreaterThan(0.005);
  expectSamePicture(pngOf(await t.run('view.snapshot().then(urlOf)')), selected);

  // The first export comes before the lost event, and the rest in the outage.
  const exports = [await t.run('sceneRecovery.setVisible(false); lose(); canvas.toDataURL()')];
  await t.until('at("BLOCKED", 19)');
  exports.push(
    await t.run('new Promise((done) => canvas.toBlob(done)).then(urlOf)'),
    await t.run('view.snapshot().then(urlOf)'),
  );
  for (const url of exports) expectSamePicture(pngOf(url), selected, POSTER_TOLERANCE);
});

test('a replacement is right in full screen and as a texture, and no frame of the return is blank', async () => {
  const t = await open(revived('frameloop: "always"', { context: { viewport: { width: 400, height: 300 } } }));
  await t.until('settledAt(17)');
  await t.run(`${HELPERS} canvas.requestFullscreen()`);
  await painted(t);
  const before = await t.livePicture('canvas');
  await t.run('loseForGood()');
  await t.until('settledAt(18)');
  expect(await t.run('changes.at(-1).step')).toBe('fresh-canvas');
  expectSamePicture(await t.livePicture('canvas'), before);
  const corner = await t.run(`new Promise((done) => requestAnimationFrame(() => {
    const gl = document.createElement('canvas').getContext('webgl2'), pixel = new Uint8Array(4), texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, canvas);
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    done([...pixel]);
  }))`);
  expect(corner).toEqual([0x20, 0x50, 0x80, 255]);

  const { blankFrames } = await countBlanks(t.page, async () => {
    await t.run('Object.getPrototypeOf(control).restoreContext.call(control)');
    await t.until(HOME);
    // The second loss is of the original, in a running loop.
    await t.run('requestAnimationFrame(() => lose())');
    await t.until('settledAt(19)');
  });
  expect(blankFrames).toBe(0);
  expectSamePicture(await t.livePicture('canvas'), before);
});

test('a loss that the page forces ends on its canvas, where a stream that it captured earlier goes on', async () => {
  const t = await open(attached());
  await t.until('settledAt(17)');
  await t.run(`${HELPERS}
    globalThis.video = Object.assign(document.createElement('video'), { muted: true, srcObject: canvas.captureStream() });
    globalThis.corner = () => {
      const pen = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
      pen.drawImage(video, 0, 0);
      return pen.getImageData(0, 0, 1, 1).data;
    };
    view.renderer.setAnimationLoop(() => view.renderer.render(parts.scene, parts.camera));
    video.play()`);
  await t.run('view.renderer.forceContextLoss()');
  await t.until('at("READY", 18)');
  await t.run('view.renderer.forceContextRestore(); parts.scene.background.set("lime")');
  await t.until(`${HOME} && corner()[1] > 240`);
  expect(await t.run('[view.renderer.getContext().getError(), view.epoch]')).toEqual([0, 18]);
});

test.each([
  ['fails', 'view.renderer.getContext().makeXRCompatible().catch(() => {}); lose()', 'FAILED'],
  ['is disposed of in an outage', 'view.on("state", (it) => it === "QUIESCED" && view.dispose()); lose()', 'RELEASED'],
])('the engine hears of the loss, and draws again by itself, when its view %s', async (_, fault, state) => {
  const t = await open(attached());
  await t.until('settledAt(17)');
  await t.run(`${HELPERS} canvas.addEventListener('webglcontextrestored', () => {
    trail.push('restored');
    view.renderer.render(parts.scene, parts.camera);
  });
  parts.scene.children[0].visible = false; view.invalidate()`);
  await painted(t);
  const before = await t.livePicture();
  await t.run(fault);
  await t.until('trail.includes("restored")');
  expect(await t.run('trail.slice(-3)')).toEqual([`${state}@18`, 'engine', 'restored']);
  expectSamePicture(await t.picture(), before);
  expect(await t.run('[document.images.length, view.renderer.getContext().isContextLost()]')).toEqual([0, false]);
});
