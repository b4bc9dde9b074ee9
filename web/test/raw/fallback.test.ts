import { describe, expect, test } from 'vitest';
import { difference } from '../../../desktop/src/pictures.ts';
import { expectSamePicture, useBrowser } from '../harness.ts';
import { POSTER_TOLERANCE } from '../shop-page.ts';
import { blocks, POSE } from './raw-page.ts';

const open = useBrowser({ webgpu: true });
/** The three backends smooth their edges differently. */
const EDGES = 0.02;
const REPORTED = "calls.filter((call) => call.state === 'READY' && call.step).at(-1)";

test('in mid-life WebGPU falls back to WebGL 2, then to Canvas 2D, with camera and selection', async () => {
  const t = await open(blocks("mount('webgpu', { fallback: chain })"));
  await t.until('settledAt(17)');
  const first = await t.livePicture();
  await t.run(`view.canvas.onclick = () => view.select('blue'); ${POSE}`);
  const before = await t.livePicture();
  expect(difference(before, first)).toBeGreaterThan(2 * EDGES);

  await t.run('offer.webgpu = false');
  await t.crashGpu();
  await t.until('settledAt(18)');
  expectSamePicture(await t.livePicture(), before, EDGES);
  expect(await t.run('last.api instanceof WebGL2RenderingContext')).toBe(true);
  expect(await t.run(REPORTED)).toMatchObject({ quality: 'webgl2', step: 'fallback', selected: 'gold' });

  await t.run('offer.webgl2 = false; void lose()');
  await t.until('settledAt(19)');
  expect(await t.run(REPORTED)).toMatchObject({ quality: 'canvas2d', step: 'fallback', selected: 'gold' });
  await t.crashGpu();
  await t.run('pass(3)');
  expectSamePicture(await t.livePicture(), before, EDGES);
  await t.page.mouse.click(20, 20);
  expect(await t.run('view.selected')).toBe('blue');

  await t.run("view.select('gold'); offer.webgpu = true; view.retry()");
  await t.until('settledAt(20)');
  expectSamePicture(await t.livePicture(), before, 0);
  expect(await t.run('[qualities, document.querySelectorAll("canvas").length]')).toEqual([
    ['webgl2', 'canvas2d', 'full'],
    1,
  ]);
});

test('with no backend left the poster stays, says so, and goes when a context is to be had', async () => {
  const t = await open(blocks("mount('webgpu', { fallback: { webgl2: chain.webgl2 } })"));
  await t.until('settledAt(17)');
  const before = await t.livePicture();
  await t.run('offer.webgpu = offer.webgl2 = false; void lose()');
  await t.until("view.quality === 'poster'");
  expect(await t.run('calls.findLast((call) => call.state)')).toMatchObject({ state: 'BLOCKED', quality: 'poster' });
  expectSamePicture(await t.picture(), before, POSTER_TOLERANCE);
  await t.run('offer.webgl2 = true');
  await t.until("at('READY', 18)");
  expect(await t.run('qualities')).toEqual(['poster', 'webgl2']);
});

test('at the start a view takes the best backend that the browser has, and says what the better ones lacked', async () => {
  const t = await open(blocks(''));
  const start = (kind: string, options: string) =>
    t.run(`view.dispose?.(); mount('${kind}', ${options});
      view.ready.catch(() => {}).then(() => [view.state, view.quality, changes.at(-1).detail].join(' '))`);
  expect(await start('webgpu', "{ fallback: chain, requiredFeatures: ['none-such'] }")).toBe(
    'READY webgl2 the adapter lacks none-such',
  );
  expect(
    await start('webgpu', '{ requiredLimits: { maxBindGroups: 999, minUniformBufferOffsetAlignment: 256 } }'),
  ).toBe('FAILED poster the adapter lacks maxBindGroups');
  expect(await start('webgl2', "{ fallback: { canvas2d: chain.canvas2d }, extensions: ['EXT_none'] }")).toBe(
    'READY canvas2d the context lacks EXT_none',
  );
  await t.run("Object.defineProperty(navigator, 'gpu', { value: undefined }), 0");
  expect(await start('webgpu', '{ fallback: chain }')).toBe('READY webgl2 the browser has no WebGPU');
  expect(await start('webgpu', '{}')).toBe('FAILED poster the browser has no WebGPU');
  await expect(start('webgpu', '{ fallback: { webgl: chain.webgl2 } }')).rejects.toThrow('webgl2 or canvas2d');
});

test('a device that dies at every recovery falls back to WebGL 2', async () => {
  const t = await open(
    blocks(`const draw = ({ device }) => lose(device); mount('webgpu', { draw, fallback: chain });`),
  );
  await t.until("view.state === 'READY'");
  expect(await t.run('[view.epoch, view.quality]')).toEqual([20, 'webgl2']);
});

test('a WebGPU view that began on a GPU passes over a software adapter and a software WebGL', async () => {
  const t = await open(
    blocks("offer.hardware = true; mount('webgpu', { fallback: chain, adapter: { powerPreference: 'low-power' } })"),
  );
  await t.until('settledAt(17)');
  await t.run('offer.hardware = false; void lose()');
  await t.until("at('READY', 18)");
  expect(await t.run("calls.find((call) => call.quality === 'canvas2d')")).toMatchObject({
    cause: 'software-renderer',
  });
  expect(await t.run('draws.filter((draw) => draw.epoch === 18)')).toEqual([]);
  expect(await t.run('asked.adapters')).toEqual(Array(2).fill({ powerPreference: 'low-power' }));
});

describe("under Chromium's own limits", () => {
  const openLimited = useBrowser({ webgpu: true, crashBlocking: true });

  test('the block after a second crash is waited out on the poster, and not taken for the end of WebGL', async () => {
    const t = await openLimited(blocks("mount('webgl2', { fallback: { canvas2d: chain.canvas2d } })"));
    await t.until('settledAt(17)');
    await t.crashGpu();
    await t.until('settledAt(18)');
    await t.run('asked.contexts.length = 0');
    await t.crashGpu();
    // Any other refusal would have ended in Canvas 2D at the sixth.
    await t.until('asked.contexts.length > 6 || qualities.length > 0');
    expect(await t.run('[view.state, view.cause, qualities]')).toEqual(['BLOCKED', 'no-context', []]);
  });
});
