// A ledger with no view around it, beside a plain context. `both` does the same on each, and only the ledger's is lost.
import { budget, Ledger, setBudget } from '../../src/ledger/index.ts';

const context = (attributes) =>
  document.createElement('canvas').getContext('webgl2', { antialias: false, ...attributes });
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const nextFrame = () => new Promise(requestAnimationFrame);
export { budget, setBudget };

export function program(gl, vertex, fragment = 'colour = vec4(1.);', varyings = []) {
  const made = gl.createProgram();
  for (const [type, source] of [
    [gl.VERTEX_SHADER, vertex],
    [gl.FRAGMENT_SHADER, `uniform sampler2D map; out vec4 colour; void main() { ${fragment} }`],
  ]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, `#version 300 es\nprecision highp float;\n${source}`);
    gl.compileShader(shader);
    gl.attachShader(made, shader);
  }
  gl.transformFeedbackVaryings(made, varyings, gl.SEPARATE_ATTRIBS);
  gl.linkProgram(made);
  gl.useProgram(made);
  return made;
}

export const COVER =
  'void main() { gl_Position = vec4(gl_VertexID == 1 ? 3. : -1., gl_VertexID == 2 ? 3. : -1., 0., 1.); }';

export function texture(gl, side, pixels = null, format = gl.RGBA) {
  const made = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, made);
  gl.texImage2D(gl.TEXTURE_2D, 0, format, side, side, 0, format, gl.UNSIGNED_BYTE, pixels);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  return made;
}

/** A new target, left bound. */
export function target(gl, side) {
  const framebuffer = gl.createFramebuffer();
  const made = texture(gl, side);
  gl.bindTexture(gl.TEXTURE_2D, null);
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, made, 0);
  gl.viewport(0, 0, side, side);
  return { framebuffer, texture: made };
}

export function checksum(bytes) {
  return new Int32Array(bytes.buffer).reduce((sum, word, at) => (sum + Math.imul(word, at * 2 + 1)) | 0, 0);
}

/** Of the bound framebuffer. */
export function pixels(gl, side) {
  const bytes = new Uint8Array(side * side * 4);
  gl.readPixels(0, 0, side, side, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
  return bytes;
}

/** What a shader sees of one level of a texture, whatever its format. */
export function sampled(gl, map, side, level = 0) {
  gl.bindVertexArray(gl.createVertexArray());
  const { framebuffer, texture: drawn } = target(gl, side);
  program(gl, COVER, `colour = texelFetch(map, ivec2(gl_FragCoord), ${level});`);
  gl.bindTexture(gl.TEXTURE_2D, map);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  const sum = checksum(pixels(gl, side));
  gl.deleteFramebuffer(framebuffer);
  gl.deleteTexture(drawn);
  return sum;
}

export function noise(length, seed) {
  const words = new Int32Array(length / 4);
  for (let at = 0; at < words.length; at++) words[at] = Math.imul(at + seed * 7919, 0x9e3779b1) ^ (at >> 5);
  return new Uint8Array(words.buffer);
}

export function start() {
  const ledger = new Ledger(context());
  const uncovered = [];
  ledger.adopt({ uncovered: (detail) => uncovered.push(detail) });
  const plain = context();
  return {
    ledger,
    gl: ledger.gl,
    uncovered,
    /** `app` is called once for each context. Returns a function that calls what it returned, on each. */
    both(app) {
      const apps = [plain, ledger.gl].map(app);
      return (name, ...args) => apps.map((it) => it[name](...args));
    },
    async rest() {
      do await sleep(20);
      while (!ledger.settled);
    },
    async lose() {
      ledger.real.getExtension('WEBGL_lose_context').loseContext();
      await sleep(0);
      await ledger.restore(context(), new AbortController().signal);
    },
  };
}

/** A video of 16 x 16 that shows a new picture at each call of `next`. */
export async function steppedVideo() {
  const pen = Object.assign(document.createElement('canvas'), { width: 16, height: 16 }).getContext('2d', {
    willReadFrequently: true,
  });
  const video = Object.assign(document.createElement('video'), { muted: true, srcObject: pen.canvas.captureStream() });
  let pictures = 0;
  video.next = async () => {
    const shown = new Promise((resolve) => video.requestVideoFrameCallback(resolve));
    for (const side of [16, 6])
      Object.assign(pen, { fillStyle: `hsl(${++pictures * 47} 80% 50%)` }).fillRect(0, 0, side, side);
    await shown;
  };
  await Promise.all([document.body.appendChild(video).play(), video.next()]);
  return video;
}
