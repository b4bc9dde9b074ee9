// Six classic failures. In each test a naive canvas and a view share one page, and meet the same fault.
import { expect, test } from 'vitest';
import { isBlank } from '../../../desktop/src/pictures.ts';
import { expectSamePicture, useBrowser } from '../harness.ts';
import { POSTER_TOLERANCE } from '../shop-page.ts';
import { BEFORE } from './raw-page.ts';

const open = useBrowser({ webgpu: true });
const INVALID_OPERATION = 0x502;
const FRAMEBUFFER_COMPLETE = 0x8cd5;
const canvas = (id: string) => `<canvas id="${id}" width="160" height="120"></canvas>`;
const ALL = "['program', 'sceneLocation', 'blocks', 'texture', 'framebuffer']";
const LOSE_AND_RESTORE = `{
  const controls = [lose(naive.gl), lose()];
  pass(2).then(() => controls.forEach((control) => control.restoreContext()));
}`;

async function sideBySide(naive: string, kind = 'webgl2', options = '') {
  const t = await open({
    before: BEFORE,
    body: canvas('view') + canvas('naive'),
    script: `import './raw/naive.js';
      await ${naive};
      mount('${kind}', { canvas: document.querySelector('#view'), ${options} });`,
  });
  await t.until('settledAt(17)');
  const before = await t.livePicture();
  expectSamePicture(await t.picture('#naive'), before);
  return { t, before };
}

test('no restored event for want of preventDefault', async () => {
  const { t, before } = await sideBySide(`naiveGl({ remake: ${ALL} })`);
  await t.crashGpu();
  await t.until('settledAt(18)');
  expectSamePicture(await t.livePicture(), before, 0);
  await t.until("views[0].context.canvas.id === 'view'");
  expect(await t.run('[naive.restored, naive.gl.isContextLost()]')).toEqual([false, true]);
});

test('a black frame and INVALID_OPERATION from an old program, vertex array or location', async () => {
  const { t, before } = await sideBySide("naiveGl({ preventDefault: true, remake: ['texture', 'framebuffer'] })");
  await t.run(`globalThis.old = last; ${LOSE_AND_RESTORE}`);
  await t.until('settledAt(18) && naive.restored');
  expect(isBlank(await t.picture('#naive'))).toBe(true);
  expect(await t.run('[...naive.errors]')).toContain(INVALID_OPERATION);
  expectSamePicture(await t.livePicture(), before, 0);
  expect(await t.run('[last.api === old.api, last.api.getError(), last.api.isProgram(old.made.program)]')).toEqual([
    true,
    0,
    true,
  ]);

  // A location that is kept outside the table lasts until the table runs again. The page is then told so.
  await t.run(`view.dispose();
    let kept;
    const draw = (gl, made) => offscreen.draw(gl, { ...made, sceneLocation: (kept ??= made.sceneLocation) }, 0);
    mount('webgl2', { container: document.body.appendChild(document.createElement('div')), draw });
    view.ready.then(() => void lose())`);
  await t.until("view.state === 'READY' && changes.at(-1).step");
  await t.run('views.at(-1).rebuild()');
  await t.until("view.state === 'FAILED'");
  expect(await t.run('changes.at(-1).detail')).toContain('kept outside the table');
});

test('an incomplete framebuffer from the wrong order', async () => {
  const wrong = "['program', 'sceneLocation', 'blocks', 'framebuffer', 'texture']";
  const { t, before } = await sideBySide(`naiveGl({ preventDefault: true, remake: ${wrong} })`);
  await t.run(LOSE_AND_RESTORE);
  await t.until('settledAt(18) && naive.restored');
  const status = (gl: string) => t.run(`${gl}.checkFramebufferStatus(${gl}.READ_FRAMEBUFFER)`);
  expect(await status('naive.gl')).not.toBe(FRAMEBUFFER_COMPLETE);
  expect(await status('last.api')).toBe(FRAMEBUFFER_COMPLETE);
  expectSamePicture(await t.livePicture(), before, 0);

  // A table in that order does not get as far as a first picture.
  const failure = await t.run(`view.dispose();
    const { framebuffer, texture } = Object.fromEntries(offscreen.resources.entries);
    mount('webgl2', { container: document.body, resources: { framebuffer, texture } });
    view.ready.catch((error) => error.message)`);
  expect(failure).toContain('resource "framebuffer": it needs "texture", which must come before it');
});

test('a loop that draws on after a loss', async () => {
  const { t } = await sideBySide('naiveGl()');
  await t.run('lose(naive.gl); globalThis.control = lose(); globalThis.drawn = draws.length; pass(5)');
  expect(await t.run('naive.drawsOnLost')).toBeGreaterThan(3);
  expect(await t.run('draws.slice(drawn).filter((draw) => !["REPLAYING", "READY"].includes(draw.state))')).toEqual([]);
  expect(await t.run('draws.slice(drawn).filter((draw) => draw.epoch === 17)')).toEqual([]);
  await t.run('control.restoreContext()');
  await t.until('draws.filter((draw) => draw.epoch === 18).length > 3');
});

test('a black flash after configure', async () => {
  const { t, before } = await sideBySide('naiveGpu()', 'webgpu');
  await t.run('hold(); lose(naive.device); lose()');
  await t.until("at('RESTORING', 18) && !naive.drawn");
  await t.run('pass(2)');
  expect(isBlank(await t.picture('#naive'))).toBe(true);
  expectSamePicture(await t.picture(), before, POSTER_TOLERANCE);
  // The poster goes in the task that draws, so no painted frame has neither.
  const atReady = await t.run(`new Promise((done) => {
    view.on('state', (state) => state === 'READY' && done([views[0].posterShown, firstFrames[1] === firstFrames[0]]));
    release();
  })`);
  expect(atReady).toEqual([false, true]);
  expectSamePicture(await t.livePicture(), before, 0);
});

test('5 fps on a software rasteriser', async () => {
  const { t, before } = await sideBySide(
    `(offer.hardware = true, naiveGl({ preventDefault: true, remake: ${ALL} }))`,
    'webgl2',
    'attributes: { antialias: false, failIfMajorPerformanceCaveat: true }',
  );
  await t.run(`offer.hardware = false; ${LOSE_AND_RESTORE}`);
  await t.until("at('FAILED', 18) && naive.restored");
  const rasteriser =
    "naive.gl.getParameter(naive.gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL)";
  expect(await t.run(rasteriser)).toContain('SwiftShader');
  expectSamePicture(await t.picture('#naive'), before);
  expect(await t.run('draws.filter((draw) => draw.epoch === 18)')).toEqual([]);
  expect(await t.run('calls.findLast((call) => call.state)')).toMatchObject({
    cause: 'software-renderer',
    quality: 'poster',
  });
  expectSamePicture(await t.picture(), before, POSTER_TOLERANCE);

  await t.run('offer.hardware = true; view.retry()');
  await t.until("at('READY', 19)");
  expect(await t.run('[qualities, asked.contexts.at(-1)]')).toEqual([
    ['poster', 'full'],
    { antialias: false, failIfMajorPerformanceCaveat: true },
  ]);
});
