// Where the ledger can run, and what its copies in one page share.
import { expect, test } from 'vitest';
import { bundle, useBrowser } from '../harness.ts';

const open = useBrowser();

test('it needs no DOM: a worker gets its texture back from a 2D canvas', async () => {
  const worker = await bundle(`import { Ledger } from '../src/ledger/index.ts';
    const context = () => new OffscreenCanvas(1, 1).getContext('webgl2');
    const ledger = new Ledger(context());
    const { gl } = ledger;
    ledger.adopt({});
    const pen = Object.assign(new OffscreenCanvas(1, 1).getContext('2d'), { fillStyle: '#123456' });
    pen.fillRect(0, 0, 1, 1);
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, pen.canvas);
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
    gl.getExtension('WEBGL_lose_context').loseContext();
    await ledger.restore(context(), new AbortController().signal);
    const pixel = new Uint8Array(4);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    postMessage([...pixel]);`);
  const page = await open({
    script: `const worker = new Worker(URL.createObjectURL(new Blob([${JSON.stringify(worker)}], { type: 'text/javascript' })), { type: 'module' });
      worker.onmessage = worker.onerror = (event) => (globalThis.result = event.data ?? event.message);`,
  });
  await page.until('globalThis.result');
  expect(await page.run('result')).toEqual([0x12, 0x34, 0x56, 255]);
});

test('two bundles in one page share one budget', async () => {
  const copy = (globalName) => bundle("export * from '../src/ledger/memory/budget.ts'", { format: 'iife', globalName });
  const page = await open({
    script: '',
    before: [`${await copy('a')}; ${await copy('b')}; Object.assign(globalThis, { a, b })`],
  });
  await page.run('a.setBudget(1000), b.budget().allocated(300)');
  expect(await page.run('[a.budget().room, b.budget().room]')).toEqual([700, 700]);
});
