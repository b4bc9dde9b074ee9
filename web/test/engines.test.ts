// `watch` on pages that know nothing of SceneRevive. Slow, so it runs by `npm run test:engines`.
import { Document, NodeIO } from '@gltf-transform/core';
import { TorusKnotGeometry } from 'three';
import { describe, expect, test } from 'vitest';
import { difference, SAME_PICTURE } from '../../desktop/src/pictures.ts';
import { bundleWatch } from '../build.ts';
import { expectSamePicture, type TestPage, useBrowser } from './harness.ts';
import { drag, POSTER_TOLERANCE, PROBE, painted } from './shop-page.ts';

async function metalKnot(): Promise<Buffer> {
  const file = new Document();
  const buffer = file.createBuffer();
  const knot = new TorusKnotGeometry(1, 0.4, 48, 8).toNonIndexed();
  const vectors = (name: string) =>
    file.createAccessor('', buffer).setType('VEC3').setArray(Float32Array.from(knot.attributes[name].array));
  const primitive = file
    .createPrimitive()
    .setAttribute('POSITION', vectors('position'))
    .setAttribute('NORMAL', vectors('normal'))
    .setMaterial(file.createMaterial().setRoughnessFactor(0.3).setBaseColorFactor([1, 0.7, 0.3, 1]));
  file.createScene().addChild(file.createNode().setMesh(file.createMesh().addPrimitive(primitive)));
  return Buffer.from(await new NodeIO().writeBinary(file));
}

async function stillPicture(t: TestPage): Promise<Buffer> {
  for (let last: Buffer | undefined; ; ) {
    await painted(t);
    await t.until('views[0].settled');
    const next = await t.picture();
    if (last && difference(next, last) === 0) return next;
    last = next;
  }
}

describe.runIf(process.env.MODE === 'engines')('watch', () => {
  const open = useBrowser();

  test.each([
    ['model-viewer', 1],
    ['model-viewer', 2],
    ['babylon', 1],
    ['playcanvas', 1],
  ])('brings back %s (%i in the page) with its baked lighting', async (engine, elements) => {
    const t = await open({
      script: `import './pages/${engine}.js';`,
      before: [PROBE, `elements = ${elements}`, await bundleWatch()],
      files: { '/knot.glb': await metalKnot() },
      esbuild: { external: ['node:*'] },
    });
    await t.until('globalThis.loaded && at("READY", 17)', 40_000);
    await t.run('goHome()');
    const before = await stillPicture(t);
    await t.crashGpu();
    await t.until('at("READY", 18)');
    expectSamePicture(await t.picture(), before, POSTER_TOLERANCE);
    await drag(t);
    await t.until('at("READY", 18) && !views[0].posterShown');
    expect(difference(await stillPicture(t), before)).toBeGreaterThan(10 * SAME_PICTURE);
    await t.run('goHome()');
    expectSamePicture(await stillPicture(t), before);
    expect(await t.run('views.length')).toBe(1);
  });
});
