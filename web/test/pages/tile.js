// A small picture for any kind of canvas. Its pattern is drawn into a texture once, so only the GPU holds it.

export const SIDE = 64;
export const heard = [];

export function element() {
  const canvas = Object.assign(document.createElement('canvas'), { width: SIDE, height: SIDE });
  return document.querySelector('#view').appendChild(canvas);
}

function program(gl, colour) {
  const linked = gl.createProgram();
  for (const [type, source] of [
    [gl.VERTEX_SHADER, 'void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }'],
    [gl.FRAGMENT_SHADER, `uniform sampler2D map; uniform float shade; out vec4 c; void main() { c = ${colour}; }`],
  ]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, `#version 300 es\nprecision highp float;\n${source}`);
    gl.compileShader(shader);
    gl.attachShader(linked, shader);
  }
  gl.linkProgram(linked);
  gl.useProgram(linked);
  return linked;
}

/** Returns the function that draws it, in one of two shades, or with `source` in place of the pattern. */
export function tile(canvas) {
  // Before the context, as engines do.
  for (const type of ['lost', 'restored']) canvas.addEventListener(`webglcontext${type}`, () => heard.push(type));
  const gl = canvas.getContext('webgl2', { antialias: false });
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, SIDE, SIDE, 0, gl.RGBA, gl.UNSIGNED_BYTE, null);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
  program(gl, `vec4(gl_FragCoord.xy / ${SIDE}.0, 0, 1)`);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  const shown = program(gl, 'texelFetch(map, ivec2(gl_FragCoord.xy), 0) + vec4(0, 0, shade, 0)');
  gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, true);
  gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, true);
  const location = gl.getUniformLocation(shown, 'shade');
  return (shade, source) => {
    if (source) gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, source);
    gl.uniform1f(location, shade);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  };
}
