import { describe, expect, test } from 'vitest';
import { difference, isBlank } from '../../../desktop/src/pictures.ts';
import { expectSamePicture, useBrowser } from '../harness.ts';
import { POSTER_TOLERANCE } from '../shop-page.ts';
import { blocks, OWN_CANVAS, POSE } from './raw-page.ts';

const open = useBrowser({ webgpu: true });
/** Where `hold` stops a recovery. */
const HELD = { webgl2: 'REPLAYING', webgpu: 'RESTORING' };
/** The ledger keeps WebGL's handles. WebGPU's table runs again, and READY says so. */
const AFTERWARDS = {
  webgl2: 'last.api === old.api && last.api.isProgram(old.made.program) && !changes.some((change) => change.rebuilt)',
  webgpu: `old.api.device.lost.then(() => last.api.device !== old.api.device && views[0].canvas === view.canvas &&
    changes.findLast((change) => change.step).rebuilt)`,
};

describe.each(['webgl2', 'webgpu'] as const)('%s', (kind) => {
  test('after a loss and after a crash the loop stops, and the frame is the same', async () => {
    const t = await open(blocks(`mount('${kind}')`));
    await t.until('settledAt(17) && draws.length > 3');
    await t.run(POSE);
    await t.until('settledAt(17)');
    const before = await t.livePicture();
    const pixels = await t.run('new Promise((done) => requestAnimationFrame(() => done(view.canvas.toDataURL())))');

    for (const [epoch, injectFault] of [
      [18, () => t.run('void lose()')],
      [19, () => t.crashGpu()],
    ] as const) {
      await t.run('globalThis.old = last; hold()');
      await injectFault();
      await t.until(`at('${HELD[kind]}', ${epoch})`);
      await t.run('pass(3)');
      expectSamePicture(await t.picture(), before, POSTER_TOLERANCE);
      expect(await t.run(`draws.filter((draw) => draw.epoch === ${epoch})`)).toEqual([]);
      await t.run('release()');
      await t.until(`settledAt(${epoch})`);
      expect(await t.run('firstFrames.at(-1)')).toBe(pixels);
      expectSamePicture(await t.livePicture(), before, 0);
      expect(await t.run(AFTERWARDS[kind])).toBe(true);
    }
    expect(await t.run('trail.slice(-5)')).toEqual(
      ['LOST', 'QUIESCED', 'RESTORING', 'REPLAYING', 'READY'].map((state) => `${state}@19`),
    );
    expect(await t.run('qualities')).toEqual([]);

    // Posters go on being made after a crash.
    await t.run("views[0].camera = { position: [1, 3, -3] }; view.select('blue'); pass(2)");
    await t.until('settledAt(19)');
    const later = await t.livePicture();
    expect(difference(later, before)).toBeGreaterThan(2 * POSTER_TOLERANCE);
    await t.run('hold(); views[0].pause(false); pass(2).then(() => void lose())');
    await t.until(`at('${HELD[kind]}', 20)`);
    expectSamePicture(await t.picture(), later, POSTER_TOLERANCE);
    await t.run('release()');
    await t.until("at('READY', 20)");
    const [lastBefore, firstAfter] = await t.run<number[]>(
      '[draws.findLast((draw) => draw.epoch === 19), draws.find((draw) => draw.epoch === 20)].map((d) => d.timeMs)',
    );
    expect(firstAfter).toBe(lastBefore);
  });

  test('a resize makes again what read the size and what needs that, as a new view would have it', async () => {
    const t = await open(blocks(`mount('${kind}', { frameloop: 'demand' })`));
    await t.until('settledAt(17)');
    await t.run('hold(); void lose()');
    await t.until(`at('${HELD[kind]}', 18)`);
    await t.run('pass(2).then(release)');
    await t.until('settledAt(18)');
    await t.run("globalThis.old = last; hold(); document.querySelector('#view').style.width = '400px'; pass(3)");
    expect(await t.run('Object.keys(last.made).filter((name) => last.made[name] !== old.made[name])')).toEqual(
      kind === 'webgl2' ? ['texture', 'framebuffer'] : ['depth'],
    );
    if (kind === 'webgl2') expect(await t.run('last.api.isTexture(old.made.texture)')).toBe(false);
    expect(await t.run('views[0].posterShown')).toBe(false);
    const resized = await t.livePicture();

    await t.run("view.remake('gated'); pass(3)");
    expect(await t.run('views[0].posterShown')).toBe(true);
    await t.run('release()');
    await t.until('!views[0].posterShown');
    expectSamePicture(await t.livePicture(), resized, 0);

    await t.run(`view.dispose(); mount('${kind}'); view.ready`);
    expectSamePicture(await t.livePicture(), resized, 0);
    expect(t.warnings.filter((text) => !text.includes('CONTEXT_LOST') && !text.includes('GPU stall'))).toEqual([]);
  });

  test("a dead page's camera and selection come back from the checkpoint, on the app's own canvas", async () => {
    const start = `mount('${kind}', { canvas: document.querySelector('#view') })`;
    const t = await open(blocks(start, { body: OWN_CANVAS }));
    await t.until('settledAt(17)');
    const first = await t.livePicture();
    await t.run(POSE);
    await t.until('settledAt(17)');
    const before = await t.livePicture();
    expect(difference(before, first)).toBeGreaterThan(0.01);
    const checkpoint = await t.run("JSON.stringify(calls.findLast((call) => call.method === 'checkpoint'))");
    await t.page.addInitScript(`globalThis.welcome = { checkpoint: ${checkpoint} }`);
    await t.page.reload();
    await t.run('views[0].pause(true); view.ready');
    expect(await t.run('[view.selected, views[0].camera.position]')).toEqual(['gold', [-3, 3, 1]]);

    // As React's StrictMode does.
    await t.run(`view.dispose(); ${start}; view.select('gold'); view.ready`);
    expect(isBlank(await t.livePicture())).toBe(false);
    await t.run('view.dispose()');
    expect(await t.run('document.querySelectorAll("canvas, img").length')).toBe(1);
  });
});

test('a factory that finishes late is counted, and cannot reach the context that took its place', async () => {
  const t = await open(blocks("mount('webgl2', { canvas: document.querySelector('#view') })", { body: OWN_CANVAS }));
  await t.until('settledAt(17)');
  const before = await t.livePicture();
  await t.run('hold(); views[0].rebuild()');
  await t.until("at('RESTORING', 18)");
  await t.run(`globalThis.gate = undefined; globalThis.afterGate = (gl) => gl.colorMask(0, 0, 0, 0);
    globalThis.control = lose(); pass(2).then(() => control.restoreContext())`);
  await t.until("at('READY', 19)");
  await t.run('release(); pass(3)');
  expectSamePicture(await t.livePicture(), before, 0);
  expect(await t.run('[views[0].lateDrops, changes.findLast((change) => change.step).rebuilt]')).toEqual([1, true]);
});

test('a device that the app destroys ends the view, and nothing more is asked for', async () => {
  const t = await open(blocks("mount('webgpu', { fallback: chain })"));
  await t.until('settledAt(17)');
  await t.run('last.api.device.destroy()');
  await t.until("view.state === 'RELEASED'");
  expect(await t.run('pass(3).then(() => [asked.adapters.length, asked.contexts.length, trail])')).toEqual([
    1,
    0,
    ['LOADING@17', 'READY@17', 'RELEASED@17'],
  ]);
});

test('a fault in a table names its factory', async () => {
  const t = await open(
    blocks(`
      const badProgram = (gl) => {
        const [program, shader] = [gl.createProgram(), gl.createShader(gl.VERTEX_SHADER)];
        gl.shaderSource(shader, 'void main() { gl_Position = nowhere; }');
        gl.compileShader(shader);
        gl.attachShader(program, shader);
        gl.deleteShader(shader);
        gl.linkProgram(program);
        return { program };
      };
      globalThis.tables = {
        link: ['webgl2', { sky: badProgram, location: () => null.location }],
        empty: ['webgl2', { target: (gl) => gl.createFramebuffer() }],
        rejected: ['webgl2', { image: () => Promise.reject(new Error('404')) }],
        wgsl: ['webgpu', { fine: () => 1, shader: ({ device }) => device.createShaderModule({ code: 'fn {' }) }],
        handle: ['webgpu', { buffer: {} }],
      };
      globalThis.failure = async (name) => {
        try {
          mount(tables[name][0], { resources: tables[name][1], draw() {} });
          await view.ready;
        } catch (error) {
          return error.message;
        } finally {
          view.dispose();
        }
      };`),
  );
  expect(await t.run("failure('link')")).toMatch(/build-error: resource "sky": its program did not link: .*nowhere/);
  expect(await t.run("failure('empty')")).toMatch(/"target": .*FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT/);
  expect(await t.run("failure('rejected')")).toMatch(/"image": 404/);
  expect(await t.run("failure('wgsl')")).toMatch(/resource "shader": .*WGSL/);
  expect(await t.run("failure('handle')")).toMatch(/resource "buffer" must be a function/);
});
