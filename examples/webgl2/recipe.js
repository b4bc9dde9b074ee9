// The blocks in WebGL 2. Every handle comes from the table, which runs again if the ledger cannot restore it.
import { table } from 'scenerevive/webgl2';
import { BACKGROUND, uniforms, VERTEX_BYTES, VERTEX_COUNT, VERTICES } from './blocks.js';

const VERTEX_SHADER = `#version 300 es
  layout(location = 0) in vec4 corner;
  layout(location = 1) in vec3 colour;
  uniform vec4 scene;
  out vec3 tint;
  void main() {
    vec2 turned = mat2(cos(scene.x), sin(scene.x), -sin(scene.x), cos(scene.x)) * corner.xz;
    float height = corner.y + (corner.w == scene.z ? scene.w : 0.0);
    float depth = 3.0 - 0.4 * turned.y - 0.3 * height;
    gl_Position = vec4(turned.x / scene.y, 0.8 * height - 0.6 * turned.y, depth - 1.0, depth);
    tint = colour;
  }`;
const FRAGMENT_SHADER = `#version 300 es
  precision mediump float;
  in vec3 tint;
  out vec4 pixel;
  void main() { pixel = vec4(tint, 1.0); }`;

const resources = table()
  .add('program', (gl) => {
    const program = gl.createProgram();
    for (const [type, source] of [
      [gl.VERTEX_SHADER, VERTEX_SHADER],
      [gl.FRAGMENT_SHADER, FRAGMENT_SHADER],
    ]) {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    return program;
  })
  .add('sceneLocation', (gl, { program }) => gl.getUniformLocation(program, 'scene'))
  .add('blocks', (gl) => {
    const blocks = gl.createVertexArray();
    gl.bindVertexArray(blocks);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, VERTICES, gl.STATIC_DRAW);
    gl.vertexAttribPointer(0, 4, gl.FLOAT, false, VERTEX_BYTES, 0);
    gl.vertexAttribPointer(1, 3, gl.FLOAT, false, VERTEX_BYTES, 16);
    gl.enableVertexAttribArray(0);
    gl.enableVertexAttribArray(1);
    return blocks;
  });

function draw(gl, { program, sceneLocation, blocks }, timeMs) {
  gl.enable(gl.DEPTH_TEST);
  gl.clearColor(...BACKGROUND);
  gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  // biome-ignore lint/correctness/useHookAtTopLevel: this is WebGL, not a React hook
  gl.useProgram(program);
  gl.uniform4fv(sceneLocation, uniforms(gl.canvas, timeMs));
  gl.bindVertexArray(blocks);
  gl.drawArrays(gl.TRIANGLES, 0, VERTEX_COUNT);
}

export const webgl2 = { resources, draw };
