// A raw WebGL 2 view whose picture only the GPU has: the user paints on a target, outside any frame.
import { revive, table } from 'scenerevive/webgl2';
import './page.js';

const SIDE = 64;
const PARTICLES = new Uint8Array(1 << 20);

function paper(gl) {
  const texture = gl.createTexture();
  const framebuffer = gl.createFramebuffer();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, 1, gl.RGBA8, SIDE, SIDE);
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  gl.clearBufferfv(gl.COLOR, 0, [1, 1, 1, 1]);
  globalThis.paint = (x, ...colour) => {
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    gl.enable(gl.SCISSOR_TEST);
    gl.scissor(x, 8, 12, 48);
    gl.clearBufferfv(gl.COLOR, 0, [...colour, 1]);
    gl.disable(gl.SCISSOR_TEST);
    globalThis.dirty = true;
    view.invalidate();
  };
  paint(0, 0, 0, 0);
  runs.push('paper');
  return framebuffer;
}

globalThis.runs = [];
globalThis.easel = (more) => {
  globalThis.view = revive({
    container: document.querySelector('#view'),
    attributes: { antialias: false },
    resources: table()
      .add('paper', paper)
      .add('particles', (gl) => gl.createBuffer())
      .add('brush', async (_, __, { signal }) => {
        await globalThis.gate;
        if (globalThis.broken) throw new Error('404');
        runs.push(signal.aborted ? 'late brush' : 'brush');
      }),
    draw(gl, { paper, particles }) {
      globalThis.gl = gl;
      if (globalThis.onlyIfDirty && !globalThis.dirty) return;
      globalThis.dirty = false;
      if (globalThis.streaming) {
        gl.bindBuffer(gl.ARRAY_BUFFER, particles);
        gl.bufferData(gl.ARRAY_BUFFER, PARTICLES.fill(Math.random() * 255), gl.STREAM_DRAW);
      }
      gl.bindFramebuffer(gl.READ_FRAMEBUFFER, paper);
      gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, null);
      gl.blitFramebuffer(0, 0, SIDE, SIDE, 0, 0, gl.canvas.width, gl.canvas.height, gl.COLOR_BUFFER_BIT, gl.NEAREST);
    },
    ...more,
  });
};
