import { type Calls, callsFor, GL, invoke } from '../gl.ts';
import type { Mirror } from '../mirror.ts';
import type { Location } from '../objects/link.ts';
import { compile, type Program, type Shader } from '../objects/program.ts';
import { type Handle, handleFor, RECORD, realOf } from '../objects/resource.ts';
import { askAbout } from '../understudy.ts';
import { forward, noted } from './objects.ts';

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

/** The record behind a handle of this context, even if it is deleted: one in use or attached still works. */
function recordOf<T extends Program | Shader>(mirror: Mirror, handle: Handle<T> | null): T | undefined {
  const record = handle?.[RECORD];
  return record?.owner === mirror.objects ? record : undefined;
}

export function shaderCalls(mirror: Mirror): Calls {
  function ask(method: string, args: [Handle<Shader>, ...unknown[]], unanswered: unknown): unknown {
    const shader = recordOf(mirror, args[0]);
    if (!shader || !mirror.inOutage) return forward(mirror, method, args);
    const gl = mirror.understudy.context();
    const real = gl && compile(gl, shader.type, shader.compiled ?? '');
    if (!real) return unanswered;
    const answer = invoke(gl, method, [real, ...args.slice(1)]);
    gl.deleteShader(real);
    return answer;
  }
  return {
    ...noted(mirror, 'shaderSource', (handle: Handle<Shader>, source: string) => {
      const shader = recordOf(mirror, handle);
      if (shader) shader.source = String(source);
    }),
    ...noted(mirror, 'compileShader', (handle: Handle<Shader>) => {
      const shader = recordOf(mirror, handle);
      if (shader) shader.compiled = shader.source;
    }),
    getShaderSource: (...args: [Handle<Shader>]): unknown =>
      mirror.inOutage ? recordOf(mirror, args[0])?.source : forward(mirror, 'getShaderSource', args),
    getShaderInfoLog: (...args: [Handle<Shader>]): unknown => ask('getShaderInfoLog', args, '') ?? unlost(mirror, ''),
    getShaderParameter(...args: [Handle<Shader>, number]): unknown {
      if (mirror.inOutage && args[1] === GL.DELETE_STATUS) return recordOf(mirror, args[0])?.deleted;
      return ask('getShaderParameter', args, true);
    },
  };
}

/** What to say where a context that is dying, but does not know it yet, has answered null. */
function unlost<T>(mirror: Mirror, answer: T): T | null {
  return mirror.listener ? answer : null;
}

export function programCalls(mirror: Mirror): Calls {
  const change = (method: string, note: (program: Program, ...args: never[]) => void): Calls =>
    noted(mirror, method, (handle: Handle<Program>, ...args: never[]) => {
      const program = recordOf(mirror, handle);
      if (program) note(program, ...args);
    });

  /** Asks about a linked program, on whichever context can answer. */
  function reflect(method: string, args: [Handle<Program>, ...unknown[]], unanswered: unknown = null): unknown {
    const link = recordOf(mirror, args[0])?.link;
    if (!link || (link.program.deleted && !mirror.inOutage)) return forward(mirror, method, args);
    const answer = askAbout(mirror, link, (gl, program) => invoke(gl, method, [program, ...args.slice(1)]));
    if (answer !== undefined) return answer;
    mirror.uncovered ??= `${link.program.label} was asked about while no context was to be had`;
    return unanswered;
  }

  return {
    useProgram(handle: Handle<Program> | null): void {
      const program = mirror.objects.usable(handle);
      if (program?.dormant) mirror.dormancy.wake(program);
      mirror.gl.useProgram(realOf(handle));
      if (program?.link?.blank) mirror.dormancy.fillIn(program.link);
      if (program === null || (program?.link && !program.link.refuted)) mirror.bindings.program = program;
    },
    ...change('attachShader', (program, handle: Handle<Shader>) => {
      const shader = mirror.objects.usable(handle);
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
    ...change('linkProgram', (program) => program.relink()),
    ...change('uniformBlockBinding', ({ link }, block: number, binding: number) => {
      if (link && link.blocks.get(block) !== binding) link.blocks = new Map(link.blocks).set(block, binding);
    }),
    ...callsFor(
      REFLECTION,
      (method) =>
        (...args: [Handle<Program>]): unknown =>
          reflect(method, args),
    ),
    getUniform(...args: [Handle<Program>, Handle<Location>]): unknown {
      const program = mirror.objects.usable(args[0]);
      if (program?.dormant) mirror.dormancy.wake(program);
      const link = program?.link;
      if (link?.blank) {
        mirror.aside((replay) => {
          replay.useProgram(link.program.real as WebGLProgram);
          mirror.dormancy.fillIn(link);
        });
      }
      return forward(mirror, 'getUniform', args);
    },
    getProgramInfoLog: (...args: [Handle<Program>]): unknown =>
      mirror.inOutage
        ? reflect('getProgramInfoLog', args, '')
        : (forward(mirror, 'getProgramInfoLog', args) ?? unlost(mirror, '')),
    getAttachedShaders: (...args: [Handle<Program>]): unknown =>
      mirror.inOutage
        ? recordOf(mirror, args[0])?.shaders.map(({ handle }) => handle)
        : forward(mirror, 'getAttachedShaders', args),
    getProgramParameter(...args: [Handle<Program>, number]): unknown {
      const [handle, name] = args;
      const program = recordOf(mirror, handle);
      const known: Record<number, unknown> = {
        [COMPLETION_STATUS_KHR]: true,
        [GL.VALIDATE_STATUS]: true,
        [GL.DELETE_STATUS]: program?.deleted,
        [GL.ATTACHED_SHADERS]: program?.shaders.length,
      };
      // These must not wait for the link.
      if (name in known) return mirror.inOutage ? known[name] : forward(mirror, 'getProgramParameter', args);
      return reflect('getProgramParameter', args, name === GL.LINK_STATUS || 0);
    },
    getAttribLocation(...args: [Handle<Program>, string]): number {
      const link = recordOf(mirror, args[0])?.link;
      const known = mirror.inOutage ? link?.attributes[args[1]] : undefined;
      const location = known ?? (reflect('getAttribLocation', args) as number | null) ?? -1;
      if (link && location >= 0) link.attributes[args[1]] = location;
      return location;
    },
    getUniformLocation(...args: [Handle<Program>, string]): Handle<Location> | null {
      const link = recordOf(mirror, args[0])?.link;
      const name = args[1];
      let location = link?.locations.get(name);
      if (!mirror.inOutage || location === undefined) {
        const real = reflect('getUniformLocation', args) as WebGLUniformLocation | null;
        if (!link) return null;
        location = real && (location ?? link.locate(name));
        if (location && link.confirmed && !mirror.inOutage) location.real = real;
        if (real || !link.locations.has(name)) link.locations.set(name, location);
      }
      return location && handleFor('UniformLocation', location);
    },
  };
}
