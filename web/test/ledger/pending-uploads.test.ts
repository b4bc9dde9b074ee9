// What a restore leaves for later, and what it sends ahead while files are still being read.
import { PNG } from 'pngjs';
import { describe, expect, test } from 'vitest';
import { difference } from '../../../desktop/src/pictures.ts';
import { expectSamePicture, useBrowser } from '../harness.ts';
import { painted } from '../shop-page.ts';
import { MODES } from './gallery.ts';

const open = useBrowser();

const COUNT_DECODED = `{
  const create = createImageBitmap;
  const jobs = [];
  const closed = ({ bitmap }) => bitmap && !Reflect.get(ImageBitmap.prototype, 'width', bitmap);
  globalThis.createImageBitmap = async (...args) => {
    const job = {};
    if (args[0] instanceof Blob) jobs.push(job);
    seen.mostDecoded = Math.max(seen.mostDecoded, jobs.filter((it) => !closed(it)).length);
    return (job.bitmap = await create(...args));
  };
}`;

/** Stripes of its own colour. The padding gives each file a size of its own. */
function fabric(number) {
  const png = new PNG({ width: 64, height: 64 });
  const colour = [(number * 90 + 220) % 256, (number * 150) % 256, (number * 55) % 256, 255];
  png.data.set(png.data.map((_, at) => ((at >> 11) % 2 ? colour[at % 4] : 255)));
  const file = PNG.sync.write(png);
  return Buffer.concat([file, Buffer.alloc(2000 + number - file.length)]);
}

async function fabricsPage(options) {
  const files = Object.fromEntries(Array.from({ length: options.count ?? 3 }, (_, at) => [`/${at}.png`, fabric(at)]));
  const script = `import { show } from './ledger/fabrics.js'; await show(${JSON.stringify(options)});`;
  const page = await open({ files, script, quotaBytes: options.fullDisk && 1, before: [COUNT_DECODED] });
  const rest = () => page.until("globalThis.view?.state === 'READY' && inspected.settled");
  const after = async (code) => {
    await page.run(code);
    await painted(page);
    await rest();
    return page.livePicture();
  };
  const lose = async (state = 'READY') => {
    const epoch = await page.run('view.epoch');
    // The original never returns, so that the counts are of one restore.
    await page.run(`seen.storages = seen.links = 0,
      Object.assign(inspected.context.getExtension('WEBGL_lose_context'), { restoreContext() {} }).loseContext()`);
    await page.until(`view.epoch > ${epoch} && view.state === '${state}'`);
  };
  await rest();
  const [second, first] = [await after('wear(fabrics[1])'), await after('wear(fabrics[0])')];
  expect(difference(first, second)).toBeGreaterThan(0.01);
  await after('view.invalidate()');
  return { page, files, lose, rest, after, first, second };
}

test.each(MODES)('under %s, a texture that the last picture did not use goes up when it is used', async (mode) => {
  const { page, lose, after, first, second } = await fabricsPage({ mode });
  for (const _ of [1, 2]) await lose();
  expectSamePicture(await after('0'), first);
  expect(await page.run('seen.storages')).toBe(1);
  expectSamePicture(await after('wear(fabrics[1])'), second);
  expect(await page.run('[seen.storages, view.renderer.getContext().getError()]')).toEqual([2, 0]);
});

test('a program that the last picture did not use is linked when it is used', async () => {
  const { page, lose, after, first } = await fabricsPage({});
  const ringed = await after('finish(1)');
  await after('finish(0)');
  await lose();
  expectSamePicture(await after('0'), first);
  expect(await page.run('seen.links')).toBe(1);
  expectSamePicture(await after('finish(1)'), ringed);
  const neverUsed = await after('finish(2)');
  expect(await page.run('[seen.links, builds, view.renderer.getContext().getError()]')).toEqual([3, 1, 0]);
  await lose();
  expectSamePicture(await page.livePicture(), neverUsed);
  expect(difference(neverUsed, ringed)).toBeGreaterThan(0.2);
  expect(page.warnings.filter((warning) => /INVALID|Shader Error/.test(warning))).toEqual([]);
});

test('an unused texture comes back though the app closes its image', async () => {
  const { page, lose, after } = await fabricsPage({});
  const swatch = await page.run('swatch(fabrics[1])');
  for (const _ of [1, 2, 3]) await after('wear(fabrics[0])');
  await lose();
  expect(await page.run('fabrics[1].image.close(), swatch(fabrics[1])')).toEqual(swatch);
});

test('a call that failed before the loss raises no error when its object goes up', async () => {
  const { page, lose, after } = await fabricsPage({});
  await page.run(`globalThis.gl = view.renderer.getContext(), globalThis.odd = gl.createTexture(),
    gl.bindTexture(gl.TEXTURE_2D, odd), gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, 64, 64),
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, 7), view.renderer.resetState(), gl.bindTexture(gl.TEXTURE_2D, null)`);
  expect(await page.run('gl.getError()')).not.toBe(0);
  for (const _ of [1, 2, 3]) await after('wear(fabrics[0])');
  await lose();
  const bind = '[seen.storages, (gl.bindTexture(gl.TEXTURE_2D, odd), seen.storages), gl.getError()]';
  expect(await page.run(bind)).toEqual([1, 2, 0]);
});

describe('past the budget', () => {
  test('an unused texture can be read in the task of READY', async () => {
    const { page, lose, after } = await fabricsPage({ closesImages: true, budgetBytes: 0 });
    const swatch = await page.run('swatch(fabrics[1])');
    for (const _ of [1, 2, 3]) await after('wear(fabrics[0])');
    await page.run("view.on('state', (state) => state === 'READY' && (globalThis.atReady = swatch(fabrics[1]))), 0");
    await lose();
    expect(await page.run('[atReady, inspected.ledgerBytes < 2000]')).toEqual([swatch, true]);
  });

  test('few images are decoded at one time', async () => {
    const { page, lose, first } = await fabricsPage({ closesImages: true, budgetBytes: 40_000, count: 16, shown: 16 });
    await page.run('seen.mostDecoded = 0');
    await lose();
    expectSamePicture(await page.livePicture(), first);
    // One more may begin just before the last one in its lane is closed.
    expect(await page.run('seen.mostDecoded')).toBeOneOf([4, 5]);
  });

  test('textures go up as their files arrive, and the app may go on', async () => {
    const { page, lose, rest, second } = await fabricsPage({
      closesImages: true,
      budgetBytes: 0,
      fullDisk: true,
      count: 16,
      shown: 16,
    });
    await page.run("hold('/15.png')");
    await lose('RESTORING');
    await page.until('seen.storages === 15');
    await page.run("wear(fabrics[1]), fabrics[0].dispose(), release('/15.png')");
    await rest();
    expectSamePicture(await page.livePicture(), second);
    expect(await page.run('[builds, seen.storages]')).toEqual([1, 16]);
  });
});
