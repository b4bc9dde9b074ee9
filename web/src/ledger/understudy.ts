import { GL, type Gl } from './gl.ts';
import type { Mirror } from './mirror.ts';
import type { Link } from './objects/link.ts';

/** While contexts are refused, a frame loop that keeps asking must not make a canvas at every call. */
const ASK_AGAIN_MS = 1000;

/**
 * A tiny context that answers the engine's questions in an outage, such as which uniforms a new program has. It is
 * made only when such a question comes, and never drawn on.
 */
export class Understudy {
  private gl: Gl | null = null;
  private askedAt = -Infinity;
  private programs = new WeakMap<Link, WebGLProgram>();

  constructor(private readonly mirror: Mirror) {}

  context(): Gl | null {
    if (this.gl?.isContextLost()) this.release();
    if (!this.gl && performance.now() - this.askedAt > ASK_AGAIN_MS) {
      this.gl = new OffscreenCanvas(1, 1).getContext('webgl2', this.mirror.attributes);
      if (!this.gl) this.askedAt = performance.now();
    }
    for (const name of this.mirror.capabilities.extensions.keys()) this.gl?.getExtension(name);
    return this.gl;
  }

  program(link: Link): [Gl, WebGLProgram] | null {
    const gl = this.context();
    if (!gl) return null;
    let program = this.programs.get(link);
    if (!program) {
      program = gl.createProgram();
      link.build(gl, program);
      this.programs.set(link, program);
      link.proven ||= gl.getProgramParameter(program, GL.LINK_STATUS);
    }
    return [gl, program];
  }

  release(): void {
    this.gl?.getExtension('WEBGL_lose_context')?.loseContext();
    this.gl = null;
    this.programs = new WeakMap();
  }
}

/** Asks what a link holds, on whichever context can answer; undefined if there is none to be had. */
export function askAbout<T>(mirror: Mirror, link: Link, ask: (gl: Gl, program: WebGLProgram) => T): T | undefined {
  const linked = linkedSomewhere(mirror, link);
  if (!linked) return undefined;
  const answer = ask(...linked);
  // The context went during the question, and an engine would keep its empty answer for good.
  return linked[0] === mirror.gl && mirror.inOutage ? askAbout(mirror, link, ask) : answer;
}

function linkedSomewhere(mirror: Mirror, link: Link): [Gl, WebGLProgram] | null {
  if (link.program.dormant) mirror.dormancy.wake(link.program);
  const { gl } = mirror;
  const { real } = link.program;
  if (real && !mirror.inOutage) {
    link.confirmed ||= gl.getProgramParameter(real, GL.LINK_STATUS);
    link.proven ||= link.confirmed;
    if (link.confirmed || link.refuted || !mirror.listener) return [gl, real];
  }
  // A GPU process that has just died fails every link while the context still looks alive, so get a second opinion.
  const second = mirror.understudy.program(link);
  if (!real || mirror.inOutage || (second && link.proven)) return second;
  link.refuted = true;
  if (!second) mirror.uncovered ??= `${link.program.label} did not link, and no second context could say why`;
  mirror.understudy.release();
  return [gl, real];
}
