import { PNG } from 'pngjs';
import { expect } from 'vitest';
import { difference, isBlank, SAME_PICTURE } from '../../../desktop/src/pictures.ts';
import { ON_QT, type PageSpec, type TestPage } from '../harness.ts';

export const MODES = ['revive', 'attach'];
const COLUMNS = 3;
const [WIDTH, HEIGHT] = [320, 240];

/** `modules` is source text that defines `modules`, an object of scene modules by name. */
export function galleryPage(modules, mode, spec: Partial<PageSpec> = {}): PageSpec {
  return {
    body: '',
    context: { viewport: { width: COLUMNS * WIDTH, height: 3 * HEIGHT } },
    esbuild: { nodePaths: ['node_modules'] },
    ...spec,
    script: `${mode === 'attach' ? "import 'scenerevive/guard';" : ''}
      import { showAll } from './ledger/gallery.js';
      ${modules}
      await showAll(modules, '${mode}');`,
  };
}

/** One live picture for each view. */
export async function pictures(test: TestPage) {
  const names = await test.run<string[]>('gallery.items.map(({ name }) => name)');
  await test.run("document.body.style.height = '100vh'");
  const all = PNG.sync.read(await test.livePicture('body'));
  return names.map((name, at) => {
    const one = new PNG({ width: WIDTH, height: HEIGHT });
    PNG.bitblt(all, one, (at % COLUMNS) * WIDTH, Math.floor(at / COLUMNS) * HEIGHT, WIDTH, HEIGHT, 0, 0);
    return { name, png: PNG.sync.write(one) };
  });
}

export async function fault(test: TestPage, kind) {
  const epochs = await test.run('gallery.epochs()');
  await (kind === 'gpu-crash' && !ON_QT ? test.crashGpu() : test.run('gallery.lose()'));
  await test.until(`gallery.backAfter(${JSON.stringify(epochs)})`, 60_000);
}

const changed = (before, after) =>
  before
    .map(({ name, png }, at) => ({ name, share: difference(png, after[at].png) }))
    .filter(({ share }) => share > SAME_PICTURE);

export async function expectAllBack(test: TestPage, before, when) {
  const summary = await test.run<{ state; builds; glError }[]>('gallery.summary()');
  const troubled = summary.filter(({ state, builds, glError }) => state !== 'READY' || builds !== 1 || glError);
  expect.soft(troubled, `${when}: ${await test.run('String(trail)')}`).toEqual([]);
  expect.soft(changed(before, await pictures(test)), when).toEqual([]);
}

/** Each view must give the same live picture after each fault, from its first build and with no GL error. */
export async function expectToSurvive(test: TestPage, faults) {
  await test.until('globalThis.gallery?.settled()', 90_000);
  const before = await pictures(test);
  expect(before.filter(({ png }) => isBlank(png)).map(({ name }) => name)).toEqual([]);
  for (const [round, kind] of faults.entries()) {
    await fault(test, kind);
    await expectAllBack(test, before, `after ${kind} in round ${round + 1}`);
  }
  await test.run('gallery.moveCameras()');
  expect(changed(before, await pictures(test)).map(({ name }) => name)).toEqual(before.map(({ name }) => name));
  expect(
    test.warnings.filter((warning) => /GL_[A-Z_]+:|Shader Error|WebGL: [A-Z]{3}[A-Z_]+: (?!loseContext)/.test(warning)),
  ).toEqual([]);
}
