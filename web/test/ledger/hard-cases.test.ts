import { describe, expect, test } from 'vitest';
import { useBrowser } from '../harness.ts';
import { painted } from '../shop-page.ts';
import { expectAllBack, fault, galleryPage, MODES, pictures } from './gallery.ts';

const open = useBrowser();

/** A page with one scene, whose `build` has this body. */
async function scene(body, mode, spec = {}) {
  const modules = `import * as THREE from 'three';
    import { bake, boards, rings } from './ledger/scenes.js';
    const modules = { only: { default({ renderer, quality }) { ${body} } } };`;
  const page = await open(galleryPage(modules, mode, spec));
  await page.until('globalThis.gallery?.settled()');
  await page.run('globalThis.only = gallery.items[0], 0');
  return page;
}

test.each(['lose', 'gpu-crash'])('what an app links and bakes in the outage after %s is not lost', async (kind) => {
  const page = await scene(
    `const parts = boards(rings('1.'), rings('.5'));
    const [left, right] = parts.scene.children;
    globalThis.redecorate = (salt) => {
      const target = new THREE.WebGLRenderTarget(64, 64);
      bake(renderer, target, rings('1., .4, .1' + salt));
      left.material = new THREE.MeshBasicMaterial({ map: target.texture });
      right.material = new THREE.MeshNormalMaterial({ flatShading: true, name: salt });
      renderer.render(parts.scene, parts.camera);
    };
    return parts;`,
    'attach',
  );
  const before = await pictures(page);
  await page.run(`only.view.on('state', (state) => state === 'QUIESCED' && redecorate(''))`);
  await fault(page, kind);
  const after = await pictures(page);
  expect(after[0].png.equals(before[0].png)).toBe(false);
  // The same again on a live context, through a program of its own, is the right picture.
  await page.run("redecorate('0')");
  await painted(page);
  await expectAllBack(page, after, 'baked again');
});

describe.each(MODES)('a scene that defeats the ledger, under %s', (mode) => {
  // More draws than are recorded, and the loss comes before any copy can be made.
  const DEFEATING = `const target = new THREE.WebGLRenderTarget(64, 64);
    const dots = new THREE.Scene();
    const [geometry, material] = [new THREE.PlaneGeometry(0.03, 0.03), new THREE.MeshBasicMaterial()];
    for (let at = 0; at < 1500; at++) dots.add(new THREE.Mesh(geometry, material).translateX(Math.sin(at)).translateY(Math.cos(at * 0.7)).translateZ(-1));
    globalThis.paint = () => {
      renderer.setRenderTarget(target);
      renderer.render(dots, new THREE.OrthographicCamera());
      renderer.setRenderTarget(null);
    };
    paint();
    return boards(target.texture);`;

  test('is built again or fails with the resource named', async () => {
    const page = await scene(DEFEATING, mode);
    const [before] = await pictures(page);
    const epochs = await page.run('gallery.epochs()');
    await page.run('paint(), gallery.lose()');
    await page.until(`gallery.backAfter([${epochs}])`);
    const trail = await page.run<string[]>('only.trail');
    expect(trail.join()).toMatch(/ledger-doubt texture #\d+ \(64x64\) was used without its content/);
    if (mode === 'attach') {
      expect(trail.at(-1)).toMatch(/^FAILED/);
      expect(trail.slice(trail.findIndex((line) => line.startsWith('LOST')))).not.toContain('READY');
    } else {
      expect(await page.run('[only.view.state, only.builds]')).toEqual(['READY', 2]);
      expect((await pictures(page))[0].png.equals(before.png)).toBe(true);
    }
  });
});

describe('a poorer context', () => {
  const POORER = `{
    const { getExtension, getParameter } = WebGL2RenderingContext.prototype;
    Object.assign(WebGL2RenderingContext.prototype, {
      getExtension(name) { return globalThis.hidden?.test(name) ? null : getExtension.call(this, name); },
      getParameter(name) { return (name === this.MAX_TEXTURE_SIZE && globalThis.largest) || getParameter.call(this, name); },
    });
  }`;
  const DEMANDING = `const plain = rings('1.');
    if (quality !== 'full') return boards(plain);
    const target = new THREE.WebGLRenderTarget(512, 8, { type: THREE.HalfFloatType });
    bake(renderer, target, plain);
    const block = { data: new Uint8Array([0, 248, 31, 0, 27, 27, 228, 228]), width: 4, height: 4 };
    const packed = new THREE.CompressedTexture([block], 4, 4, THREE.RGB_S3TC_DXT1_Format);
    return boards(target.texture, Object.assign(packed, { needsUpdate: true, minFilter: THREE.LinearFilter }));`;

  test.each([
    ['hidden = /s3tc/', /needs WEBGL_compressed_texture_s3tc/],
    ['hidden = /color_buffer/', /needs EXT_color_buffer_/],
    ['largest = 256', /needs MAX_TEXTURE_SIZE 512, and the context has 256/],
  ])('with %s lowers the quality and says why', async (change, why) => {
    const page = await scene(DEMANDING, 'revive', { before: [POORER] });
    await page.run(`globalThis.${change}`);
    await fault(page, 'lose');
    expect(await page.run('[only.view.state, only.view.quality, only.builds]')).toEqual(['READY', 'reduced', 2]);
    expect(await page.run('only.trail.join()')).toMatch(why);
  });

  test('that lacks only what the scene does not use changes nothing', async () => {
    const page = await scene(DEMANDING, 'revive', { before: [POORER] });
    const before = await pictures(page);
    await page.run('globalThis.hidden = /anisotropic|float_linear/, globalThis.largest = 1024');
    await fault(page, 'lose');
    await expectAllBack(page, before, 'on the poorer context');
    expect(await page.run('only.view.quality')).toBe('full');
  });
});

test('memory stays bounded while a scene changes in every frame, and copies are made only now and then', async () => {
  const page = await open({
    script: `import { Ledger } from '../src/ledger/index.ts';
      const real = document.createElement('canvas').getContext('webgl2');
      const ledger = new Ledger(real);
      const { gl } = ledger;
      ledger.adopt({});
      let reads = 0;
      real.readPixels = (...args) => (reads++, WebGL2RenderingContext.prototype.readPixels.apply(real, args));
      const [atlas, target] = [0, 1].map(() => {
        const texture = gl.createTexture();
        gl.bindTexture(gl.TEXTURE_2D, texture);
        gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, 64, 64);
        return texture;
      });
      gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, target, 0);
      gl.bindTexture(gl.TEXTURE_2D, atlas);
      gl.enable(gl.SCISSOR_TEST);
      const start = performance.now();
      let most = 0;
      for (let frame = 0; frame < 500; frame++) {
        gl.texSubImage2D(gl.TEXTURE_2D, 0, frame % 31, frame % 29, 32, 32, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4096));
        gl.scissor(frame % 60, 0, 4, 4);
        gl.clear(gl.COLOR_BUFFER_BIT);
        most = Math.max(most, ledger.bytes);
        await new Promise((resolve) => setTimeout(resolve, 4));
      }
      globalThis.result = { most, readsPerSecond: reads / ((performance.now() - start) / 1000) };`,
  });
  await page.until('globalThis.result', 60_000);
  const { most, readsPerSecond } = await page.run('result');
  expect(most).toBeLessThan(12 * 64 * 64 * 4);
  expect(readsPerSecond).toBeGreaterThan(0);
  expect(readsPerSecond).toBeLessThanOrEqual(2);
});

test('READY says what came back only nearly: kept samples, or the result of an occlusion query', async () => {
  const modules = `import { targets } from './ledger/scenes.js';
    const modules = { samples: targets.multisampled, occlusion: targets.grabbed, exact: targets.grabbed };`;
  const page = await open(galleryPage(modules, 'revive'));
  await page.until('globalThis.gallery?.settled()');
  await page.run(`{
    const gl = gallery.items[1].parts.renderer.getContext();
    gl.beginQuery(gl.ANY_SAMPLES_PASSED, (globalThis.query = gl.createQuery()));
    gl.endQuery(gl.ANY_SAMPLES_PASSED);
  }`);
  await fault(page, 'lose');
  expect(await page.run('gallery.items.map(({ trail }) => trail.at(-1))')).toEqual([
    expect.stringMatching(/^READY .*samples of renderbuffer/),
    expect.stringMatching(/^READY .*occlusion query/),
    'READY',
  ]);
});
