// A read is right, or the app can tell. What the GPU wrote, and what a source showed, come back exactly.
import { expect, test } from 'vitest';
import { useBrowser } from '../harness.ts';
import { expectAlike, rawPage, resultOf } from './raw-page.ts';

const open = useBrowser();
const run = async (body) => resultOf(await open(rawPage(body)));
const RESTORE =
  "await ledger.restore(document.createElement('canvas').getContext('webgl2'), new AbortController().signal)";
const GREEN = '0,255,0,255';

test('reads that race a GPU crash say so, and what is drawn on a dead 2D canvas reaches its texture', async () => {
  const page = await open(
    rawPage(`
    const pen = Object.assign(document.createElement('canvas'), { width: 256, height: 256 }).getContext('2d');
    const tag = texture(gl, 1);
    const paint = (fillStyle) => Object.assign(pen, { fillStyle }).fillRect(0, 0, 256, 256);
    const upload = () => (gl.bindTexture(gl.TEXTURE_2D, tag), gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, pen.canvas));
    const event = (type) => new Promise((resolve) => pen.canvas.addEventListener(type, resolve));
    paint('red'), upload();
    target(gl, 1);
    gl.clearColor(0, 1, 0, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
    const readInto = (usage) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer);
      gl.bufferData(gl.PIXEL_PACK_BUFFER, 4, usage);
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, 0);
      gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
      return buffer;
    };
    const take = (buffer, bytes = new Uint8Array(4)) => {
      gl.bindBuffer(gl.COPY_READ_BUFFER, buffer);
      gl.getBufferSubData(gl.COPY_READ_BUFFER, 0, bytes);
      return gl.getError() ? 'failed' : String(bytes);
    };
    const fence = () => gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    const pass = async (sync) => { while (gl.clientWaitSync(sync, 1, 0) === gl.TIMEOUT_EXPIRED) await sleep(4); };
    await rest();
    globalThis.race = async () => {
      const fenced = readInto(gl.STREAM_READ);
      await pass(fence());
      const [unfenced, late, lateFence] = [readInto(gl.STREAM_COPY), readInto(gl.STREAM_READ), fence()];
      const [died, revived] = [event('contextlost'), event('contextrestored')];
      const seen = new Set();
      console.info('reading');
      for (const end = performance.now() + 10_000; !seen.has('failed') && performance.now() < end; ) {
        const bytes = pixels(gl, 1);
        seen.add(gl.getError() ? 'failed' : String(bytes));
      }
      const inTheInstant = { seen: [...seen], fenced: take(fenced), unfenced: take(unfenced), known: ledger.real.isContextLost() };
      await died;
      paint('lime');
      ${RESTORE};
      await Promise.all([revived, pass(lateFence)]);
      const afterwards = [take(late), take(unfenced)];
      upload();
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, tag, 0);
      const tags = [String(pixels(gl, 1)), String(pen.getImageData(0, 0, 1, 1).data)];
      paint('blue'), upload();
      tags.push(String(pixels(gl, 1)));
      return { inTheInstant, afterwards, tags, untouched: Object.getPrototypeOf(pen) === CanvasRenderingContext2D.prototype };
    };
    return {};`),
  );
  await resultOf(page);
  const reading = page.page.waitForEvent('console', (message) => message.text() === 'reading');
  const raced = page.run('race()');
  await reading;
  await page.crashGpu();
  expect(await raced).toEqual({
    inTheInstant: { seen: [GREEN, 'failed'], fenced: GREEN, unfenced: 'failed', known: false },
    afterwards: [GREEN, GREEN],
    tags: [GREEN, '0,0,0,0', '0,0,255,255'],
    untouched: true,
  });
});

test('a fence fails if its read is lost, and a failed read spoils only what is made of its own bytes', async () => {
  const { statuses, reasons, error } = await run(`
    const status = async (sync) => {
      while (gl.clientWaitSync(sync, 1, 0) === gl.TIMEOUT_EXPIRED) await sleep(4);
      return gl.clientWaitSync(sync, 0, 0) === gl.WAIT_FAILED ? 'failed' : 'passed';
    };
    const fence = () => gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    const heap = new Uint8Array(4096);
    ledger.suspend();
    // Nothing keeps what the canvas shows.
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, (globalThis.kept = gl.createBuffer()));
    gl.bufferData(gl.PIXEL_PACK_BUFFER, 4, gl.STREAM_READ);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, 0);
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
    const sync = fence();
    for (const at of [0, 64]) gl.readPixels(0, 0, 4, 4, gl.RGBA, gl.UNSIGNED_BYTE, heap, at);
    heap.fill(7, 64, 128);
    const maps = [1024, 64, 0].map((at) => texture(gl, 4, heap.subarray(at)));
    ${RESTORE};
    const statuses = [await status(sync), await status(fence())];
    program(gl, COVER, 'colour = texelFetch(map, ivec2(0), 0);');
    const reasons = maps.map((map) => (gl.bindTexture(gl.TEXTURE_2D, map), gl.drawArrays(gl.TRIANGLES, 0, 3), ledger.lostContent));
    return { statuses, reasons, error: [gl.getError() === gl.INVALID_OPERATION, gl.getError()] };`);
  expect(statuses).toEqual(['failed', 'passed']);
  expect(reasons).toEqual([null, null, expect.stringMatching(/^texture #\d+ \(4x4\) was used without/)]);
  expect(error).toEqual([true, 0]);
});

test('indices that only the GPU has, a pass of transform feedback that spans the loss, and a still from a video come back', async () => {
  const { sums, rolledBackMs, errors } = await run(`
    const video = await kit.steppedVideo();
    const app = both((gl) => {
      const buffer = (target, data) => {
        const made = gl.createBuffer();
        return gl.bindBuffer(target, made), gl.bufferData(target, data, gl.DYNAMIC_DRAW), made;
      };
      const sum = (it, bytes = new Uint8Array(4096)) =>
        (gl.bindBuffer(gl.COPY_READ_BUFFER, it), gl.getBufferSubData(gl.COPY_READ_BUFFER, 0, bytes), checksum(bytes));
      const [from, indices] = [noise(4096, 1), 4096].map((data) => buffer(gl.ELEMENT_ARRAY_BUFFER, data));
      gl.bindBuffer(gl.COPY_READ_BUFFER, from);
      // More copies than are recorded.
      for (let at = 0; at < 2000; at++) gl.copyBufferSubData(gl.COPY_READ_BUFFER, gl.ELEMENT_ARRAY_BUFFER, at, at * 2, 2);
      const still = texture(gl, 16);
      const captured = buffer(gl.TRANSFORM_FEEDBACK_BUFFER, 4096);
      program(gl, 'out float id; void main() { id = float(gl_VertexID + 1); }', undefined, ['id']);
      gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, captured);
      return {
        upload: () => gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, video),
        begin: () => (gl.enable(gl.RASTERIZER_DISCARD), gl.beginTransformFeedback(gl.POINTS)),
        draw: (first) => gl.drawArrays(gl.POINTS, first, 3),
        end: () => (gl.endTransformFeedback(), gl.disable(gl.RASTERIZER_DISCARD), gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, null)),
        sums: () => [sum(indices), sum(captured), sampled(gl, still, 16)],
        error: () => gl.getError(),
      };
    });
    await rest();
    // No read-back is made during a pass.
    app('begin'), app('draw', 10), app('draw', 20);
    for (let frame = 0; frame < 10; frame++) await sleep(0), app('upload');
    await video.next();
    await lose();
    const rolledBackMs = ledger.reportRollback();
    app('draw', 30), app('end');
    await lose();
    return { sums: app('sums'), rolledBackMs, errors: app('error') };`);
  expectAlike(sums);
  expect([rolledBackMs, errors]).toEqual([0, [0, 0]]);
});

test('the context is asked once about a kind of call, whether it takes it or not, and its errors reach the app', async () => {
  const page = await open(
    rawPage(`
    let asks = 0;
    const { getError } = ledger.real;
    ledger.real.getError = function () { return asks++, getError.call(this); };
    const [asked, errors] = [[], []];
    texture(gl, 4);
    for (const frame of [1, 2, 3]) {
      asks = 0;
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAX_LEVEL, frame);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB565, frame, 4, 0, gl.RGB, gl.UNSIGNED_SHORT_5_6_5, new Uint16Array(64));
      gl.enable(gl.TEXTURE_2D);
      gl.blendFunc(gl.ONE, gl.ONE);
      asked.push(asks > 0);
      errors.push([gl.getError() === gl.INVALID_ENUM, gl.getError()]);
    }
    return { asked, errors };`),
  );
  await page.until('globalThis.result');
  const { asked, errors } = await page.run('result');
  expect(asked).toEqual([true, false, false]);
  expect(errors).toEqual([1, 2, 3].map(() => [true, 0]));
});
