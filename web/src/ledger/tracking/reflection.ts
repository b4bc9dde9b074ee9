import type { QueryContext } from '../replay/query-context.ts';
import type { CurrentContext } from '../state/context.ts';
import type { Link } from '../state/program.ts';
import type { SamplerUniform } from '../state/uniforms.ts';
import { constantsLike, GL, type Gl, responds } from '../webgl/gl.ts';
import type { LostContent } from './lost-content.ts';
import type { PendingUploads } from './pending-uploads.ts';

const SAMPLER_SLOTS = new Map(
  constantsLike(/SAMPLER_(2D_ARRAY|2D|3D|CUBE)/).map(([type, [, shape]]) => [
    type,
    ['2D', 'CUBE', '3D', '2D_ARRAY'].indexOf(shape),
  ]),
);

/** By type, how the names of the methods that set it begin. A boolean takes numbers of any kind. */
const SETTERS = new Map(
  constantsLike(/^(FLOAT|INT|UNSIGNED_INT|BOOL)(?:_VEC(\d)|_MAT(.+))?$/).map(([type, [, base, width = 1, shape]]) => [
    type,
    `uniform${shape ? `Matrix${shape}` : width}${{ FLOAT: 'f', INT: 'i', UNSIGNED_INT: 'ui' }[base] ?? ''}`,
  ]),
);

/** Notes each uniform's type, and gives the samplers. */
function declareUniforms(gl: Gl, program: WebGLProgram, link: Link): SamplerUniform[] {
  const count: number = gl.getProgramParameter(program, GL.ACTIVE_UNIFORMS) ?? 0;
  return Array.from({ length: count }, (_, index) => gl.getActiveUniform(program, index)).flatMap((info) => {
    if (!info) return [];
    const { uniform } = link.locate(info.name);
    const slot = SAMPLER_SLOTS.get(info.type);
    uniform.isSampler = slot !== undefined;
    uniform.isArray = info.name.endsWith(']');
    uniform.setter = uniform.isSampler ? 'uniform1i' : (SETTERS.get(info.type) ?? '');
    return slot === undefined ? [] : [{ uniform, count: info.size, slot }];
  });
}

/** Asks what a linked program holds, on whichever context can answer. */
export class Reflection {
  constructor(
    private readonly context: CurrentContext,
    private readonly queryContext: QueryContext,
    private readonly pending: PendingUploads,
    private readonly lostContent: LostContent,
  ) {}

  /** Undefined if there is no context to be had. */
  ask<T>(link: Link, question: (gl: Gl, program: WebGLProgram) => T): T | undefined {
    const linked = this.linkedSomewhere(link);
    if (!linked) return undefined;
    const answer = question(...linked);
    // The context went during the question, and an engine would keep its empty answer for good.
    return linked[0] === this.context.gl && this.context.inOutage ? this.ask(link, question) : answer;
  }

  samplersOf(link: Link): readonly SamplerUniform[] {
    link.samplers ??=
      this.ask(link, (gl, program) => {
        const samplers = declareUniforms(gl, program, link);
        // A GPU process that has just died reports no uniforms, and that answer must not be kept.
        return samplers.length || responds(gl) ? samplers : null;
      }) ?? null;
    return link.samplers ?? [];
  }

  private linkedSomewhere(link: Link): [Gl, WebGLProgram] | null {
    const { context, queryContext } = this;
    if (link.program.pending) this.pending.flush(link.program);
    const { gl } = context;
    const { real, label } = link.program;
    if (real && !context.inOutage) {
      link.linked ||= gl.getProgramParameter(real, GL.LINK_STATUS);
      link.everLinked ||= link.linked;
      link.invalid ||= !link.everLinked && responds(gl);
      if (link.linked || link.invalid || !context.adopted) return [gl, real];
    }
    // A GPU process that has just died fails every link while the context still looks alive, so ask a second one.
    const second = queryContext.program(link);
    if (!real || context.inOutage || (second && link.everLinked)) return second;
    link.invalid = true;
    if (!second) this.lostContent.reportUnrecordable(`${label} did not link, and no second context could say why`);
    queryContext.release();
    return [gl, real];
  }
}
