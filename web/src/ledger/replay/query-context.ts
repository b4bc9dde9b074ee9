import type { Link } from '../state/program.ts';
import { GL, type Gl } from '../webgl/gl.ts';
import { addWebGL2Names } from '../webgl/webgl1.ts';
import { linkInto } from './programs.ts';

/** While contexts are refused, a frame loop that keeps asking must not make a canvas at every call. */
const ASK_AGAIN_MS = 1000;

/** Marks the canvas for the guard, which may be of another bundle and must leave it alone. */
export const QUERY_CANVAS = Symbol.for('scenerevive.query-canvas');

/**
 * A tiny context that answers the engine's questions in an outage, such as which uniforms a new program has. It is
 * made only when such a question comes, and never drawn on.
 */
export class QueryContext {
  private gl: Gl | null = null;
  private askedAt = -Infinity;
  private programs = new WeakMap<Link, WebGLProgram>();

  /** `extensions` are those that the engine has switched on, by name. */
  constructor(
    private readonly webgl1: boolean,
    private readonly attributes: WebGLContextAttributes | null,
    private readonly extensions: ReadonlyMap<string, unknown>,
  ) {}

  open(): Gl | null {
    if (this.gl?.isContextLost()) this.release();
    if (!this.gl && performance.now() - this.askedAt > ASK_AGAIN_MS) {
      const canvas = Object.assign(new OffscreenCanvas(1, 1), { [QUERY_CANVAS]: true });
      this.gl = canvas.getContext(this.webgl1 ? 'webgl' : 'webgl2', this.attributes) as Gl | null;
      if (!this.gl) this.askedAt = performance.now();
      else if (this.webgl1) addWebGL2Names(this.gl, this.extensions);
    }
    for (const name of this.extensions.keys()) this.gl?.getExtension(name);
    return this.gl;
  }

  program(link: Link): [Gl, WebGLProgram] | null {
    const gl = this.open();
    if (!gl) return null;
    let program = this.programs.get(link);
    if (!program) {
      program = gl.createProgram();
      linkInto(gl, program, link);
      this.programs.set(link, program);
      link.everLinked ||= gl.getProgramParameter(program, GL.LINK_STATUS);
    }
    return [gl, program];
  }

  release(): void {
    this.gl?.getExtension('WEBGL_lose_context')?.loseContext();
    this.gl = null;
    this.programs = new WeakMap();
  }
}
