// What does not fit the budget goes to disk.
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { describe, expect, onTestFinished, test } from 'vitest';
import { browserCommand } from '../../../desktop/src/browser-command.ts';
import { drive, serve, useBrowser } from '../harness.ts';
import { expectAlike, rawPage, resultOf } from './raw-page.ts';

const MIB = 2 ** 20;
const SECRET = 'a photo of the user';

/** Textures of 4 MiB and a buffer of 3, whose arrays the app lets go. `check` loses the context and compares. */
const scene = (count, budgetMib) => `
  setBudget(${budgetMib} * MIB);
  const app = both((gl) => {
    const maps = Array.from({ length: ${count} }, (_, at) => {
      const bytes = noise(4 * MIB, at);
      bytes.set(new TextEncoder().encode('${SECRET}'), 4096);
      const map = texture(gl, 1024, bytes);
      if (at % 2) gl.generateMipmap(gl.TEXTURE_2D), gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST_MIPMAP_NEAREST);
      return map;
    });
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, noise(3 * MIB, 99), gl.STATIC_DRAW);
    return {
      patch() {
        gl.bufferSubData(gl.ARRAY_BUFFER, 64, noise(64, 5));
        gl.bindTexture(gl.TEXTURE_2D, maps[0]);
        gl.texSubImage2D(gl.TEXTURE_2D, 0, 8, 8, 4, 4, gl.RGBA, gl.UNSIGNED_BYTE, noise(64, 6));
      },
      sums() {
        const bytes = new Uint8Array(3 * MIB);
        gl.getBufferSubData(gl.ARRAY_BUFFER, 0, bytes);
        return [checksum(bytes), ...maps.map((map, at) => sampled(gl, map, 512, at % 2))];
      },
      show() {
        program(gl, COVER, 'colour = texelFetch(map, ivec2(0), 0);');
        gl.bindFramebuffer(gl.FRAMEBUFFER, null);
        for (const map of maps) gl.bindTexture(gl.TEXTURE_2D, map), gl.drawArrays(gl.TRIANGLES, 0, 3);
      },
    };
  });
  const atFirst = ledger.bytes;
  globalThis.check = async () => {
    await lose();
    app('show');
    return { sums: app('sums'), lostContent: ledger.lostContent };
  };
  globalThis.files = async () => {
    const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle('scenerevive');
    return (await Array.fromAsync(folder.keys())).length;
  };`;
const AT_REST = 'await rest(); return { atFirst, atRest: ledger.bytes, uncovered };';

async function expectWhole(page) {
  const { sums, lostContent } = await page.run('check()');
  expect(lostContent).toBe(null);
  expectAlike(sums);
}

describe('in a private profile', () => {
  const open = useBrowser();

  test('the budget holds, also in the task that uploads too much, and all comes back', async () => {
    const page = await open(rawPage(`${scene(16, 8)} await rest(); app('patch'); ${AT_REST}`));
    const { atFirst, atRest, uncovered } = await resultOf(page);
    expect([atFirst <= 32 * MIB, atRest <= 8 * MIB, uncovered]).toEqual([true, true, []]);
    for (const _ of [1, 2]) await expectWhole(page);
    await page.run('rest()');
    expect(await page.run('ledger.bytes')).toBeLessThanOrEqual(8 * MIB);
  });

  test('a backed-up ledger moves all that it has to disk', async () => {
    const page = await open(
      rawPage(`${scene(2, 32)}
        const drawn = both((gl) => {
          const { texture } = target(gl, 64);
          gl.bindFramebuffer(gl.READ_FRAMEBUFFER, null);
          gl.bindTexture(gl.TEXTURE_2D, texture);
          gl.copyTexSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 0, 0, 8, 8);
          gl.clearColor(1, 0.5, 0, 1), gl.enable(gl.SCISSOR_TEST), gl.scissor(9, 9, 5, 5), gl.clear(gl.COLOR_BUFFER_BIT);
          gl.disable(gl.SCISSOR_TEST);
          return { sum: () => sampled(gl, texture, 64) };
        });
        const whole = await ledger.backUp(new AbortController().signal);
        const real = ledger.real;
        ledger.suspend();
        await ledger.evictAll();
        const { bytes } = ledger;
        real.getExtension('WEBGL_lose_context').loseContext();
        await ledger.restore(document.createElement('canvas').getContext('webgl2'), new AbortController().signal);
        return { whole, bytes, sums: drawn('sum') };`),
    );
    const { whole, bytes, sums } = await resultOf(page);
    expect([whole, bytes]).toEqual([true, 0]);
    expectAlike(sums);
    await expectWhole(page);
  });

  test.each(['before', 'after'])(
    'a depth buffer that goes to disk %s a restore is there for the next draw',
    async (when) => {
      const page = await open(
        rawPage(`
        const app = both((gl) => {
          target(gl, 64);
          const depth = gl.createRenderbuffer();
          gl.bindRenderbuffer(gl.RENDERBUFFER, depth);
          gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH_COMPONENT16, 64, 64);
          gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.RENDERBUFFER, depth);
          gl.clearDepth(0), gl.enable(gl.SCISSOR_TEST), gl.scissor(0, 0, 20, 64), gl.clear(gl.DEPTH_BUFFER_BIT);
          gl.disable(gl.SCISSOR_TEST), gl.enable(gl.DEPTH_TEST);
          return { draw: () => (program(gl, COVER), gl.drawArrays(gl.TRIANGLES, 0, 3), checksum(pixels(gl, 64))) };
        });
        await rest();
        if (${when === 'after'}) await lose();
        setBudget(0), await budget().review();
        if (${when === 'before'}) await lose();
        return { sums: app('draw') };`),
      );
      expectAlike((await resultOf(page)).sums);
    },
  );

  test('with no disk, nothing is given up for a peak that passes', async () => {
    const body = `${scene(3, 32)}
      const pen = new OffscreenCanvas(2048, 2048).getContext('2d');
      pen.fillRect(0, 0, 99, 99);
      texture(gl, 1);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, pen.canvas);
      ${AT_REST}`;
    expect((await resultOf(await open(rawPage(body, { quotaBytes: 1 })))).uncovered).toEqual([]);
  });

  test.each([
    ['a disk that fills up', { quotaBytes: 9 * MIB }, /^the disk is full: \d+ bytes are not kept/],
    ['no workers', { before: ['globalThis.Worker = class { constructor() { throw new Error() } }'] }, /worker-src/],
  ])('with %s the page runs on, hears of it once, and is told what a loss has cost', async (_, spec, why) => {
    const page = await open(
      rawPage(
        `${scene(14, 8)} await rest();
        return { uncovered, atRest: ledger.bytes, whole: await ledger.backUp(new AbortController().signal), sums: app('sums') };`,
        spec,
      ),
    );
    const { atRest, uncovered, sums, whole } = await resultOf(page);
    expectAlike(sums);
    expect([atRest <= 32 * MIB, whole, uncovered]).toEqual([true, false, [expect.stringMatching(why)]]);
    expect((await page.run('check()')).lostContent).toMatch(/was used without its content/);
  });
});

describe('in a profile on disk', () => {
  async function profile(body) {
    const folder = mkdtempSync(join(tmpdir(), 'scenerevive-profile-'));
    const context = await chromium.launchPersistentContext(folder, browserCommand({}));
    const server = await serve(rawPage(body));
    onTestFinished(async () => {
      await context.close();
      server.close();
      rmSync(folder, { recursive: true });
    });
    return {
      async open(query = '') {
        const page = drive(await context.newPage(), context.browser());
        await page.page.goto(server.url + query);
        return page;
      },
      large: () =>
        readdirSync(folder, { recursive: true, encoding: 'utf8' })
          .map((name) => join(folder, name))
          .filter((path) => path.includes('File System') && statSync(path, { throwIfNoEntry: false })?.size > MIB),
    };
  }

  test('two pages of one origin keep to their own files, which are unreadable, and go at release', async () => {
    const { open, large } = await profile(`${scene(2, 0)} ${AT_REST}`);
    const first = await open();
    await resultOf(first);
    const second = await open();
    await resultOf(second);
    expect(large().map((path) => readFileSync(path).includes(SECRET))).toEqual([false, false]);
    await second.run('ledger.dispose()');
    await expect.poll(() => large().length).toBe(1);
    await first.page.bringToFront();
    await expectWhole(first);
  });

  test('a page that is killed in mid-write leaves a file that the next page deletes', async () => {
    const { open, large } = await profile(`if (location.search) return {}; ${scene(20, 0)} ${AT_REST}`);
    const killed = await open();
    await expect.poll(() => large().length, { timeout: 30_000, interval: 10 }).toBe(1);
    const crashed = killed.page.waitForEvent('crash');
    (await killed.page.context().newCDPSession(killed.page)).send('Page.crash').catch(() => {});
    await crashed;
    expect(statSync(large()[0]).size).toBeLessThan(80 * MIB);
    await open('?small');
    await expect.poll(() => large().length, { timeout: 10_000 }).toBe(0);
  });

  test('a damaged file is never taken for content', async () => {
    const { open, large } = await profile(`${scene(2, 0)} ${AT_REST}`);
    const page = await open();
    await resultOf(page);
    writeFileSync(large()[0], 'damage', { flag: 'r+' });
    expect((await page.run('check()')).lostContent).toMatch(/was used without its content/);
  });
});
