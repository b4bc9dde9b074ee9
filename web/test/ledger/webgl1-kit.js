// What the WebGL 1 tests share: a ledger beside a plain context, and GLSL 100.
import { Ledger } from '../../src/ledger/index.ts';

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const lose = (gl) => gl?.getExtension('WEBGL_lose_context')?.loseContext();

export function context(width, height, attributes) {
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  return canvas.getContext('webgl', { antialias: false, ...attributes });
}

export function adopted(gl) {
  const ledger = new Ledger(gl);
  ledger.adopt({});
  return ledger;
}

/** Leaves it in use. `corner` is attribute 0 and `tint` is attribute 5. */
export function program(gl, vertex, fragment) {
  const made = gl.createProgram();
  for (const [type, source] of [
    [gl.VERTEX_SHADER, vertex],
    [gl.FRAGMENT_SHADER, fragment],
  ]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(made, shader);
    gl.deleteShader(shader);
  }
  gl.bindAttribLocation(made, 0, 'corner');
  gl.bindAttribLocation(made, 5, 'tint');
  gl.linkProgram(made);
  gl.useProgram(made);
  return made;
}
