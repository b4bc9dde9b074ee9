import { compile } from '../replay/programs.ts';
import type { Shader } from '../state/program.ts';
import type { Handle } from '../state/resource.ts';
import { GL, invoke } from '../webgl/gl.ts';
import type { Methods } from './forwarder.ts';
import type { Uses } from './parts.ts';

export function shaderMethods({
  context,
  state,
  queryContext,
  forward,
  noted,
}: Uses<'context' | 'state' | 'queryContext' | 'forward' | 'noted'>): Methods {
  function ask(method: string, args: [Handle<Shader>, ...unknown[]], unanswered: unknown): unknown {
    const shader = state.objects.owned(args[0]);
    if (!shader || !context.inOutage) return forward(method, args);
    const gl = queryContext.open();
    const real = gl && compile(gl, shader.type, shader.compiled ?? '');
    if (!real) return unanswered;
    const answer = invoke(gl, method, [real, ...args.slice(1)]);
    gl.deleteShader(real);
    return answer;
  }
  return {
    ...noted('shaderSource', (handle: Handle<Shader>, source: string) => {
      const shader = state.objects.owned(handle);
      if (shader) shader.source = String(source);
    }),
    ...noted('compileShader', (handle: Handle<Shader>) => {
      const shader = state.objects.owned(handle);
      if (shader) shader.compiled = shader.source;
    }),
    getShaderSource: (...args: [Handle<Shader>]): unknown =>
      context.inOutage ? state.objects.owned(args[0])?.source : forward('getShaderSource', args),
    // A context that is dying, but does not know it yet, answers null.
    getShaderInfoLog: (...args: [Handle<Shader>]): unknown =>
      ask('getShaderInfoLog', args, '') ?? (context.adopted ? '' : null),
    getShaderParameter(...args: [Handle<Shader>, number]): unknown {
      if (context.inOutage && args[1] === GL.DELETE_STATUS) return state.objects.owned(args[0])?.deleted;
      return ask('getShaderParameter', args, true);
    },
  };
}
