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
export const BLIT_SHADERS = {
  colour: 'colour = texel;',
  depthToBytes: `colour = vec4(uvec4(floatBitsToUint(texel.r)) >> ${SHIFTS} & 255u) / 255.;`,
  bytesToDepth: `uvec4 b = uvec4(round(texel * 255.)) << ${SHIFTS}; gl_FragDepth = uintBitsToFloat(b.r | b.g | b.b | b.a);`,
  stencilBitToBytes: 'colour = vec4(bit) / 255.;',
  bytesToStencilBit: 'if ((uint(round(texel.r * 255.)) & bit) == 0u) discard;',
};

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
  draw(shader: string, width: number, height: number, prefix: Transfer['prefix'] = '', stencilBit = 0): void {
    const { gl } = this.replay;
    const program = this.program(shader, prefix);
    if (this.failed) return;
    this.replay.useProgram(program);
    gl.disable(GL.DITHER);
    gl.viewport(0, 0, width, height);
    const unbind = this.replay.bindNewVertexArray();
    gl.drawArrays(GL.TRIANGLES, stencilBit * 3, 3);
    unbind();
  }

  private program(shader: string, prefix: string): WebGLProgram {
    const { gl } = this.replay;
    const fragment = `#version 300 es
precision highp float; precision highp int;
uniform highp ${prefix}sampler2D source; flat in uint bit; out ${prefix}vec4 colour;
void main() { ${prefix}vec4 texel = texelFetch(source, ivec2(gl_FragCoord), 0); ${shader} }`;
    let program = this.programs.get(fragment);
    if (!program) {
      program = this.replay.temporary<WebGLProgram>('Program');
      this.programs.set(fragment, program);
      for (const stage of [compile(gl, GL.VERTEX_SHADER, VERTEX), compile(gl, GL.FRAGMENT_SHADER, fragment)]) {
        if (stage) gl.attachShader(program, stage);
        gl.deleteShader(stage);
      }
      gl.linkProgram(program);
      this.failed ||= !gl.getProgramParameter(program, GL.LINK_STATUS);
    }
    return program;
  }
}
