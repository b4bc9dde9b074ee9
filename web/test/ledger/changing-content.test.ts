// Pages that keep changing: what the ledger keeps of them is small, and they come back whole.
import { expect, test } from 'vitest';
import { useBrowser } from '../harness.ts';
import { expectAlike, rawPage, resultOf } from './raw-page.ts';

const open = useBrowser();
const run = async (body) => resultOf(await open(rawPage(body)));
const MIB = 2 ** 20;
const POINT = '`layout(location = 0) in vec2 at; void main() { gl_Position = vec4(at, 0., 1.); gl_PointSize = 1.; }`';

test.each(['ARRAY_BUFFER', 'ELEMENT_ARRAY_BUFFER'])(
  'a bake of many batches through one %s keeps their ranges, and not its copies',
  async (kind) => {
    const { bytes, sums } = await run(`
    const app = both((gl) => {
      program(gl, ${POINT});
      target(gl, 64);
      const places = Float32Array.from({ length: 2 ** 20 }, (_, at) => Math.sin(at * 12.9898));
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ARRAY_BUFFER, places, gl.DYNAMIC_DRAW);
      gl.enableVertexAttribArray(0);
      gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
      gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint16Array(MIB).map((_, at) => at), gl.DYNAMIC_DRAW);
      for (let batch = 1; batch <= 900; batch++) {
        const data = '${kind}' === 'ARRAY_BUFFER' ? places.subarray(batch * 4, batch * 4 + 4) : new Uint16Array([batch * 2, batch * 2 + 1]);
        gl.bufferSubData(gl.${kind}, 0, data);
        gl.drawElements(gl.POINTS, 2, gl.UNSIGNED_SHORT, 0);
      }
      return { sum: () => checksum(pixels(gl, 64)) };
    });
    const { bytes } = ledger;
    await lose();
    return { bytes, sums: app('sum') };`);
    expect(bytes).toBeLessThan(7 * MIB);
    expectAlike(sums);
  },
);

test('every dab of a painting that never pauses comes back, through several copies of its log', async () => {
  const { counts, rolledBackMs, copies } = await run(`
    let copies = 0;
    const { readPixels } = ledger.real;
    ledger.real.readPixels = function (...args) { copies++; readPixels.apply(this, args); };
    const app = both((gl) => {
      const place = gl.getUniformLocation(program(gl, 'uniform vec2 at; void main() { gl_Position = vec4(at, 0., 1.); gl_PointSize = 1.; }'), 'at');
      target(gl, 256);
      let dabs = 0;
      return {
        paint() {
          for (const last = dabs + 200; dabs < last; dabs++) {
            gl.uniform2f(place, ((dabs % 256) + 0.5) / 128 - 1, ((dabs >> 8) + 0.5) / 128 - 1);
            gl.drawArrays(gl.POINTS, 0, 1);
          }
        },
        count: () => pixels(gl, 256).filter(Boolean).length / 4,
      };
    });
    for (let frame = 0; frame < 150; frame++) await nextFrame(), app('paint');
    await lose();
    return { copies, rolledBackMs: ledger.reportRollback(), counts: app('count') };`);
  expect([counts, rolledBackMs]).toEqual([[30_000, 30_000], 0]);
  expect(copies).toBeGreaterThan(1);
});

test('particles that transform feedback moves come back where they were', async () => {
  const { sums } = await run(`
    const app = both((gl) => {
      program(gl, 'layout(location = 0) in vec2 at; out vec2 next; void main() { next = at.yx * .99 + vec2(1., 3.); }', undefined, ['next']);
      const buffers = [0, 1].map(() => {
        const buffer = gl.createBuffer();
        gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
        gl.bufferData(gl.ARRAY_BUFFER, Float32Array.from({ length: 2000 }, (_, at) => at), gl.DYNAMIC_COPY);
        return buffer;
      });
      gl.enableVertexAttribArray(0);
      gl.enable(gl.RASTERIZER_DISCARD);
      return {
        step() {
          gl.bindBuffer(gl.ARRAY_BUFFER, buffers[0]);
          gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
          gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, buffers.reverse()[0]);
          gl.beginTransformFeedback(gl.POINTS);
          gl.drawArrays(gl.POINTS, 0, 1000);
          gl.endTransformFeedback();
          gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, null);
        },
        sum() {
          const bytes = new Uint8Array(8000);
          gl.bindBuffer(gl.ARRAY_BUFFER, buffers[0]);
          gl.getBufferSubData(gl.ARRAY_BUFFER, 0, bytes);
          return checksum(bytes);
        },
      };
    });
    for (const frames of [90, 5]) {
      for (let frame = 0; frame < frames; frame++) await nextFrame(), app('step');
      await lose();
    }
    return { sums: app('sum') };`);
  expectAlike(sums);
});

test('an ALPHA atlas, which cannot be read back, comes back after 9,000 glyphs', async () => {
  const { bytes, sums } = await run(`
    const app = both((gl) => {
      const atlas = texture(gl, 256, null, gl.ALPHA);
      for (let glyph = 0; glyph < 9000; glyph++)
        gl.texSubImage2D(gl.TEXTURE_2D, 0, (glyph * 13) % 240, (glyph * 7) % 239, 12, 12, gl.ALPHA, gl.UNSIGNED_BYTE, noise(144, glyph));
      return { sum: () => sampled(gl, atlas, 256) };
    });
    const { bytes } = ledger;
    await lose();
    return { bytes, sums: app('sum') };`);
  expect(bytes).toBeLessThanOrEqual(256 * 256);
  expectAlike(sums);
});

test('compressed tiles that replace one another keep only those that show', async () => {
  const { bytes, sums } = await run(`
    const app = both((gl) => {
      const format = gl.getExtension('WEBGL_compressed_texture_s3tc').COMPRESSED_RGB_S3TC_DXT1_EXT;
      const tiles = gl.createTexture();
      gl.bindTexture(gl.TEXTURE_2D, tiles);
      gl.texStorage2D(gl.TEXTURE_2D, 1, format, 512, 512);
      for (let tile = 0; tile < 520; tile++)
        gl.compressedTexSubImage2D(gl.TEXTURE_2D, 0, (tile % 4) * 128, (tile % 3) * 128, 128, 128, format, noise(8192, tile));
      return { sum: () => sampled(gl, tiles, 512) };
    });
    const { bytes } = ledger;
    await lose();
    return { bytes, sums: app('sum') };`);
  expect(bytes).toBeLessThan(MIB);
  expectAlike(sums);
});

const STREAM = `
  const app = both((gl) => {
    const map = texture(gl, 512);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST_MIPMAP_NEAREST);
    return {
      write(bytes) {
        gl.bindTexture(gl.TEXTURE_2D, map);
        gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 512, 512, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
        gl.generateMipmap(gl.TEXTURE_2D);
      },
      sums: () => [sampled(gl, map, 512), sampled(gl, map, 128, 2)],
    };
  });
  for (let frame = 0; frame < 12; frame++) await nextFrame(), app('write', noise(MIB, frame));`;

test('a large array that is rewritten in every frame is read back once it rests', async () => {
  const { sums, rolledBackMs } = await run(`${STREAM}
    await sleep(700), await rest(), await lose();
    return { rolledBackMs: ledger.reportRollback(), sums: app('sums') };`);
  expect(rolledBackMs).toBe(0);
  expectAlike(sums);
});

test('lost in mid-stream, it says how much older it is, until the app writes it again', async () => {
  const { atFirst, later, sums } = await run(`${STREAM}
    for (let frame = 0; frame < 2; frame++) await sleep(5), app('write', noise(MIB, 50 + frame));
    await lose();
    await lose();
    const atFirst = ledger.reportRollback();
    app('write', noise(MIB, 99));
    return { atFirst, later: ledger.reportRollback(), sums: app('sums') };`);
  expect([atFirst > 0, later]).toEqual([true, 0]);
  expectAlike(sums);
});

test('a picture that is drawn on top of itself from a running source comes back from a copy, and says how old', async () => {
  const { painted, back, rolledBackMs, times } = await run(`
    const pen = new OffscreenCanvas(4, 4).getContext('2d');
    program(gl, COVER, 'colour = texelFetch(map, ivec2(0), 0);');
    target(gl, 256);
    texture(gl, 4);
    const times = [];
    while (times.length < 100) {
      await nextFrame();
      pen.fillStyle = \`rgb(\${times.push(performance.now())} 0 0)\`;
      pen.fillRect(0, 0, 4, 4);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, pen.canvas);
      gl.viewport(times.length - 1, 0, 1, 1);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
    }
    // The app goes on with other work in the outage.
    ledger.suspend();
    for (const _ of [1, 2, 3, 4]) await nextFrame(), gl.invalidateFramebuffer(gl.FRAMEBUFFER, []);
    await ledger.restore(document.createElement('canvas').getContext('webgl2'), new AbortController().signal);
    const back = pixels(gl, 256).filter((red, at) => at % 4 === 0 && red);
    return { painted: times.length, back: [...back], times, rolledBackMs: ledger.reportRollback() };`);
  // Each column has the colour of its own frame, and none has a later one's.
  expect(back).toEqual(Array.from({ length: back.length }, (_, at) => at + 1));
  expect(back.length).toBeGreaterThan(20);
  expect(rolledBackMs).toBeCloseTo(times[painted - 1] - times[back.length - 1], -1.5);
});

test('an upload from a canvas reads nothing, and keeps what the canvas held then', async () => {
  const { reads, sums } = await run(`
    let reads = 0;
    const { getImageData } = OffscreenCanvasRenderingContext2D.prototype;
    OffscreenCanvasRenderingContext2D.prototype.getImageData = function (...args) { return reads++, getImageData.apply(this, args); };
    const app = both((gl) => {
      const pen = new OffscreenCanvas(64, 64).getContext('2d');
      const maps = ['#f008', '#0f0', '#00f'].map((fillStyle, at) => {
        Object.assign(pen, { fillStyle }).fillRect(at * 9, 0, 30, 20 + at);
        const map = texture(gl, 1);
        gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, at % 2);
        gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, at > 1);
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, pen.canvas);
        return map;
      });
      pen.clearRect(0, 0, 64, 64);
      return { sums: () => maps.map((map) => sampled(gl, map, 64)) };
    });
    const atUpload = reads;
    await lose();
    return { reads: atUpload, sums: app('sums') };`);
  expect(reads).toBe(0);
  expectAlike(sums);
});

test('a WebGL canvas keeps its colour where alpha is 0', async () => {
  const { sums } = await run(`
    const glyphs = document.createElement('canvas').getContext('webgl2', { premultipliedAlpha: false, preserveDrawingBuffer: true });
    glyphs.canvas.width = glyphs.canvas.height = 8;
    glyphs.clearColor(0.2, 0.4, 0.6, 0);
    glyphs.clear(glyphs.COLOR_BUFFER_BIT);
    glyphs.enable(glyphs.SCISSOR_TEST), glyphs.scissor(0, 0, 2, 2), glyphs.clearColor(1, 1, 1, 1), glyphs.clear(glyphs.COLOR_BUFFER_BIT);
    const app = both((gl) => {
      const map = texture(gl, 8);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, glyphs.canvas);
      return { sum: () => sampled(gl, map, 8) };
    });
    await rest();
    await lose();
    return { sums: app('sum') };`);
  expectAlike(sums);
});

test('a buffer whose content is lost keeps its size, so that the app can fill it again', async () => {
  const { pixel } = await run(`
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, gl.createBuffer());
    gl.bufferData(gl.PIXEL_PACK_BUFFER, 4, gl.DYNAMIC_COPY);
    gl.clearColor(0, 1, 0, 1);
    const pick = () => (gl.clear(gl.COLOR_BUFFER_BIT), gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, 0));
    for (let frame = 0; frame < 4; frame++) await nextFrame(), pick();
    await lose();
    pick();
    const pixel = new Uint8Array(4);
    gl.getBufferSubData(gl.PIXEL_PACK_BUFFER, 0, pixel);
    return { pixel: [...pixel] };`);
  expect(pixel).toEqual([0, 255, 0, 255]);
});

test('a large buffer that is orphaned and filled in every frame comes back', async () => {
  const { sums } = await run(`
    const app = both((gl) => {
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      return {
        write: (bytes) => (gl.bufferData(gl.ARRAY_BUFFER, MIB, gl.STREAM_DRAW), gl.bufferSubData(gl.ARRAY_BUFFER, 0, bytes)),
        sum: (bytes = new Uint8Array(MIB)) => (gl.getBufferSubData(gl.ARRAY_BUFFER, 0, bytes), checksum(bytes)),
      };
    });
    for (let frame = 0; frame < 12; frame++) await nextFrame(), app('write', noise(MIB, frame));
    await lose();
    return { sums: app('sum') };`);
  expectAlike(sums);
});

test('a canvas in a texture that cannot be read back comes back as it was uploaded, and raises no error', async () => {
  const { sums, error } = await run(`
    const pen = new OffscreenCanvas(16, 16).getContext('2d');
    const app = both((gl) => {
      const map = texture(gl, 16, null, gl.ALPHA);
      gl.bindTexture(gl.TEXTURE_CUBE_MAP, gl.createTexture());
      gl.texImage2D(gl.TEXTURE_CUBE_MAP_POSITIVE_X, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, pen.canvas);
      return {
        upload: () => gl.texImage2D(gl.TEXTURE_2D, 0, gl.ALPHA, gl.ALPHA, gl.UNSIGNED_BYTE, pen.canvas),
        sum: () => sampled(gl, map, 16),
      };
    });
    for (let frame = 0; frame < 12; frame++) await nextFrame(), pen.fillRect(frame, 0, 1, 9), app('upload');
    await sleep(400);
    pen.fillRect(0, 0, 16, 16);
    const error = gl.getError();
    await lose();
    return { error, sums: app('sum') };`);
  expect(error).toBe(0);
  expectAlike(sums);
});

test('nothing that the app has dropped is kept alive', async () => {
  const page = await open(
    rawPage(`
      const file = await new OffscreenCanvas(64, 64).getContext('2d').canvas.convertToBlob();
      const bitmap = await createImageBitmap(file);
      globalThis.kept = texture(gl, 1);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
      const dropped = [bitmap, texture(gl, 512, noise(MIB, 1))];
      gl.generateMipmap(gl.TEXTURE_2D);
      dropped.push(target(gl, 64).texture);
      gl.clear(gl.COLOR_BUFFER_BIT);
      target(gl, 1);
      gl.clear(gl.COLOR_BUFFER_BIT);
      // With no view nothing is read back, so the work stays queued.
      ledger.adopt({})();
      globalThis.refs = dropped.map((it) => new WeakRef(it));
      return {};`),
  );
  await resultOf(page);
  await page.page.requestGC();
  expect(await page.run('[refs.map((ref) => Boolean(ref.deref())), ledger.bytes < 4096]')).toEqual([
    [false, false, false],
    true,
  ]);
});

test('a call that names a whole WebAssembly heap reads only its part of it', async () => {
  const { wholeReads, sums } = await run(`
    let wholeReads = 0;
    const heap = new Float32Array(2 ** 16);
    heap.set([0.2, 0.4, 0.6, 1], 100);
    for (const name of ['toString', 'slice']) heap[name] = () => (wholeReads++, Float32Array.prototype[name].call(heap));
    const app = both((gl) => {
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ARRAY_BUFFER, heap, gl.DYNAMIC_COPY, 100, 4);
      target(gl, 8);
      gl.clearBufferfv(gl.COLOR, 0, heap, 100);
      return { sum: () => checksum(pixels(gl, 8)) };
    });
    heap.fill(0);
    await lose();
    return { wholeReads, sums: app('sum') };`);
  expect([wholeReads, sums[1]]).toEqual([0, sums[0]]);
  expect(sums[0]).not.toBe(0);
});

test('a renderbuffer whose copy was going up as the context died comes back on the next', async () => {
  const { sums } = await run(`
    const app = both((gl) => {
      gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
      const renderbuffer = gl.createRenderbuffer();
      gl.bindRenderbuffer(gl.RENDERBUFFER, renderbuffer);
      gl.renderbufferStorage(gl.RENDERBUFFER, gl.RGBA8, 8, 8);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, renderbuffer);
      gl.viewport(0, 0, 8, 8);
      program(gl, COVER, 'colour = vec4(gl_FragCoord.xy / 8., .5, 1.);');
      gl.drawArrays(gl.TRIANGLES, 0, 3);
      gl.enable(gl.SCISSOR_TEST);
      gl.scissor(0, 0, 2, 2);
      return { mark: () => gl.clear(gl.COLOR_BUFFER_BIT), sum: () => checksum(pixels(gl, 8)) };
    });
    await rest();
    await lose();
    const dying = ledger.real;
    const control = dying.getExtension('WEBGL_lose_context');
    control.loseContext();
    app('mark');
    dying.getExtension = () => ({ loseContext() {} });
    await lose();
    return { sums: app('sum') };`);
  expectAlike(sums);
});
