import type { Transfer } from '../webgl/formats.ts';
import { GL } from '../webgl/gl.ts';
import { compile } from './programs.ts';
import type { Replay } from './replay.ts';

/** One triangle over the whole target. Each further three vertices give the same triangle for the next stencil bit. */
const VERTEX = `#version 300 es
flat out uint bit;
void main() {
  int corner = gl_VertexID % 3;
  bit = 1u << gl_VertexID / 3;
  gl_Position = vec4(corner == 1 ? 3. : -1., corner == 2 ? 3. : -1., 0., 1.);
}`;

const SHIFTS = 'uvec4(0, 8, 16, 24)';

/** Each is the body of a fragment shader that has `texel`, the source's pixel at the same place. */
const SHADERS = {
  colour: 'colour = texel;',
  depthToBytes: `colour = vec4(uvec4(floatBitsToUint(texel.r)) >> ${SHIFTS} & 255u) / 255.;`,
  bytesToDepth: `uvec4 b = uvec4(round(texel * 255.)) << ${SHIFTS}; gl_FragDepth = uintBitsToFloat(b.r | b.g | b.b | b.a);`,
  stencilBitToBytes: 'colour = vec4(bit) / 255.;',
  bytesToStencilBit: 'if ((uint(round(texel.r * 255.)) & bit) == 0u) discard;',
};

type Shader = keyof typeof SHADERS;

const HEADER_100 = `precision highp float;
uniform highp sampler2D source; uniform vec2 size; uniform float bit, row;`;
const VERTEX_100 = `${HEADER_100} attribute float id;
void main() { gl_Position = vec4(id == 1. ? 3. : -1., id == 2. ? 3. : -1., 0., 1.); }`;
/** Few phones let a WebGL 1 fragment shader set its depth, so each pixel is drawn as a point. */
const DEPTH_POINT_100 = `${HEADER_100} attribute float id;
void main() {
  vec2 at = (vec2(id, row) + .5) / size;
  vec4 b = floor(texture2D(source, at) * 255. + .5);
  gl_Position = vec4(at * 2. - 1., (((b.a / 256. + b.b) / 256. + b.g) / 256. + b.r) / 128. - 1., 1.);
  gl_PointSize = 1.;
}`;

/** The same in GLSL 100, where depth travels as a fraction of 32 bits. */
const SHADERS_100: Record<Shader, string> = {
  colour: 'gl_FragColor = texel;',
  depthToBytes: `float rest = texel.r; vec4 b;
    for (int i = 0; i < 4; i++) { rest *= 256.; b[i] = min(floor(rest), 255.); rest -= b[i]; }
    gl_FragColor = b / 255.;`,
  bytesToDepth: '',
  stencilBitToBytes: 'gl_FragColor = vec4(bit / 255.);',
  bytesToStencilBit: 'if (mod((texel.r * 255. + .5) / bit, 2.) < 1.) discard;',
};

function sourcesOf(shader: Shader, prefix: string, webgl1: boolean): [vertex: string, fragment: string] {
  if (webgl1) {
    const main = `void main() { vec4 texel = texture2D(source, gl_FragCoord.xy / size); ${SHADERS_100[shader]} }`;
    return [shader === 'bytesToDepth' ? DEPTH_POINT_100 : VERTEX_100, HEADER_100 + main];
  }
  const fragment = `#version 300 es
precision highp float; precision highp int;
uniform highp ${prefix}sampler2D source; flat in uint bit; out ${prefix}vec4 colour;
void main() { ${prefix}vec4 texel = texelFetch(source, ivec2(gl_FragCoord), 0); ${SHADERS[shader]} }`;
  return [VERTEX, fragment];
}

/** Draws for the ledger itself: into what cannot take an upload, and out of what cannot be read. */
export class Blitter {
  private static readonly byReplay = new WeakMap<Replay, Blitter>();
  /** A shader did not link, so what it should have drawn is not there. */
  failed = false;
  private readonly programs = new Map<string, WebGLProgram>();

  private constructor(private readonly replay: Replay) {}

  static of(replay: Replay): Blitter {
    const blitter = Blitter.byReplay.get(replay) ?? new Blitter(replay);
    Blitter.byReplay.set(replay, blitter);
    return blitter;
  }

  /** Covers the bound draw framebuffer, reading the texture on unit 0. */
  draw(shader: Shader, width: number, height: number, prefix: Transfer['prefix'] = '', stencilBit = 0): void {
    const { gl } = this.replay;
    const program = this.program(shader, prefix);
    if (this.failed) return;
    this.replay.useProgram(program);
    gl.disable(GL.DITHER);
    gl.viewport(0, 0, width, height);
    const unbind = this.replay.bindNewVertexArray();
    if (this.replay.webgl1) this.drawWebGL1(program, shader === 'bytesToDepth', width, height, stencilBit);
    else gl.drawArrays(GL.TRIANGLES, stencilBit * 3, 3);
    unbind();
  }

  /** GLSL 100 knows neither a vertex's number nor a texture's size. */
  private drawWebGL1(program: WebGLProgram, points: boolean, width: number, height: number, stencilBit: number): void {
    const { gl } = this.replay;
    const ids = Float32Array.from({ length: points ? width : 3 }, (_, id) => id);
    const row = gl.getUniformLocation(program, 'row');
    gl.bindBuffer(GL.ARRAY_BUFFER, this.replay.temporary('Buffer'));
    gl.bufferData(GL.ARRAY_BUFFER, ids, GL.STATIC_DRAW);
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 1, GL.FLOAT, false, 0, 0);
    gl.uniform2f(gl.getUniformLocation(program, 'size'), width, height);
    gl.uniform1f(gl.getUniformLocation(program, 'bit'), 1 << stencilBit);
    for (let y = 0; y < (points ? height : 1); y++) {
      gl.uniform1f(row, y);
      gl.drawArrays(points ? GL.POINTS : GL.TRIANGLES, 0, ids.length);
    }
  }

  private program(shader: Shader, prefix: string): WebGLProgram {
    const { gl, webgl1 } = this.replay;
    const [vertex, fragment] = sourcesOf(shader, prefix, webgl1);
    let program = this.programs.get(fragment);
    if (!program) {
      program = this.replay.temporary<WebGLProgram>('Program');
      this.programs.set(fragment, program);
      for (const stage of [compile(gl, GL.VERTEX_SHADER, vertex), compile(gl, GL.FRAGMENT_SHADER, fragment)]) {
        if (stage) gl.attachShader(program, stage);
        gl.deleteShader(stage);
      }
      gl.bindAttribLocation(program, 0, 'id');
      gl.linkProgram(program);
      this.failed ||= !gl.getProgramParameter(program, GL.LINK_STATUS);
    }
    return program;
  }
}
