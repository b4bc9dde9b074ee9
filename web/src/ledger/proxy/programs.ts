import { withSavedState } from '../replay/replay.ts';
import { Link, type Program, type Shader } from '../state/program.ts';
import { type Handle, handleFor, RECORD, realOf } from '../state/resource.ts';
import type { Location } from '../state/uniforms.ts';
import { GL, invoke } from '../webgl/gl.ts';
import { type Methods, methodsFor } from './forwarder.ts';
import type { Uses } from './parts.ts';

const COMPLETION_STATUS_KHR = 0x91b1;
const REFLECTION = [
  'getActiveAttrib',
  'getActiveUniform',
  'getActiveUniformBlockName',
  'getActiveUniformBlockParameter',
  'getActiveUniforms',
  'getFragDataLocation',
  'getTransformFeedbackVarying',
  'getUniformBlockIndex',
  'getUniformIndices',
];

export function programMethods({
  context,
  state,
  pending,
  reflection,
  lostContent,
  forward,
  noted,
}: Uses<'context' | 'state' | 'pending' | 'reflection' | 'lostContent' | 'forward' | 'noted'>): Methods {
  const change = (method: string, note: (program: Program, ...args: never[]) => void): Methods =>
    noted(method, (handle: Handle<Program>, ...args: never[]) => {
      const program = state.objects.owned(handle);
      if (program) note(program, ...args);
    });

  /** Asks about a linked program, on whichever context can answer. */
  function reflect(method: string, args: [Handle<Program>, ...unknown[]], unanswered: unknown = null): unknown {
    const link = state.objects.owned(args[0])?.link;
    if (!link || (link.program.deleted && !context.inOutage)) return forward(method, args);
    const answer = reflection.ask(link, (gl, program) => invoke(gl, method, [program, ...args.slice(1)]));
    if (answer !== undefined) return answer;
    lostContent.reportUnrecordable(`${link.program.label} was asked about while no context was to be had`);
    return unanswered;
  }

  return {
    useProgram(handle: Handle<Program> | null): void {
      const program = state.objects.usable(handle);
      if (program?.pending) pending.flush(program);
      context.gl.useProgram(realOf(handle));
      if (program?.link?.uniformsPending) pending.flushUniforms(program.link);
      const link = program?.link;
      // Which calls a uniform accepts must be known before the first.
      if (link && !link.samplers) reflection.samplersOf(link);
      const usable = program === null || (link && (link.everLinked || !link.samplers));
      if (usable && !state.bindings.feedback.running) state.bindings.program = program ?? null;
    },
    ...change('attachShader', (program, handle: Handle<Shader>) => {
      const shader = state.objects.usable(handle);
      if (shader && program.shaders.every(({ type }) => type !== shader.type))
        program.shaders = [...program.shaders, shader];
    }),
    ...change('detachShader', (program, handle: Handle<Shader>) => {
      program.shaders = program.shaders.filter((shader) => shader !== handle[RECORD]);
    }),
    ...change('bindAttribLocation', (program, index: number, name: string) => {
      program.options = { ...program.options, attributes: { ...program.options.attributes, [name]: index } };
    }),
    ...change('transformFeedbackVaryings', (program, names: string[], mode: number) => {
      program.options = { ...program.options, varyings: { names: [...names], mode } };
    }),
    ...change('linkProgram', (program) => {
      program.link = new Link(program);
      if (program === state.bindings.program) reflection.samplersOf(program.link);
    }),
    ...change('uniformBlockBinding', ({ link }, block: number, binding: number) => {
      if (link && link.blocks.get(block) !== binding) link.blocks = new Map(link.blocks).set(block, binding);
    }),
    ...methodsFor(
      REFLECTION,
      (method) =>
        (...args: [Handle<Program>]): unknown =>
          reflect(method, args),
    ),
    getUniform(...args: [Handle<Program>, Handle<Location>]): unknown {
      const program = state.objects.usable(args[0]);
      if (program?.pending) pending.flush(program);
      const link = program?.link;
      if (link?.uniformsPending) {
        withSavedState(context.gl, state, (replay) => {
          replay.useProgram(link.program.real as WebGLProgram);
          pending.flushUniforms(link);
        });
      }
      return forward('getUniform', args);
    },
    getProgramInfoLog: (...args: [Handle<Program>]): unknown =>
      context.inOutage
        ? reflect('getProgramInfoLog', args, '')
        : (forward('getProgramInfoLog', args) ?? (context.adopted ? '' : null)),
    getAttachedShaders: (...args: [Handle<Program>]): unknown =>
      context.inOutage
        ? state.objects.owned(args[0])?.shaders.map(({ handle }) => handle)
        : forward('getAttachedShaders', args),
    getProgramParameter(...args: [Handle<Program>, number]): unknown {
      const [handle, name] = args;
      const program = state.objects.owned(handle);
      const known: Record<number, unknown> = {
        [COMPLETION_STATUS_KHR]: true,
        [GL.VALIDATE_STATUS]: true,
        [GL.DELETE_STATUS]: program?.deleted,
        [GL.ATTACHED_SHADERS]: program?.shaders.length,
      };
      // These must not wait for the link.
      if (name in known) return context.inOutage ? known[name] : forward('getProgramParameter', args);
      return reflect('getProgramParameter', args, name === GL.LINK_STATUS || 0);
    },
    getAttribLocation(...args: [Handle<Program>, string]): number {
      const link = state.objects.owned(args[0])?.link;
      const known = context.inOutage ? link?.attributes[args[1]] : undefined;
      const location = known ?? (reflect('getAttribLocation', args) as number | null) ?? -1;
      if (link && location >= 0) link.attributes[args[1]] = location;
      return location;
    },
    getUniformLocation(...args: [Handle<Program>, string]): Handle<Location> | null {
      const link = state.objects.owned(args[0])?.link;
      const name = args[1];
      let location = link?.locations.get(name);
      if (!context.inOutage || location === undefined) {
        const real = reflect('getUniformLocation', args) as WebGLUniformLocation | null;
        if (!link) return null;
        location = real && (location ?? link.locate(name));
        if (location && link.linked && !context.inOutage) location.real = real;
        if (real || !link.locations.has(name)) link.locations.set(name, location);
      }
      return location && handleFor('UniformLocation', location);
    },
  };
}
