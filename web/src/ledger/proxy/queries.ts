// Questions to the context. In an outage they are answered from the shadow state, or else by the query context.
import { applySettings } from '../replay/settings.ts';
import type { Query } from '../state/query.ts';
import { type Handle, RECORD } from '../state/resource.ts';
import { parameterOf, type Sampler } from '../state/texture.ts';
import { GL, invoke } from '../webgl/gl.ts';
import { type Methods, methodsFor } from './forwarder.ts';
import type { Uses } from './parts.ts';

/** Their answers depend on the device alone. */
const FIXED = ['getInternalformatParameter', 'getShaderPrecisionFormat'];

/** Their answers are of use only to a debugger, and in an outage are null as on any lost context. */
const PASSED_ON = [
  'finish',
  'flush',
  'getFramebufferAttachmentParameter',
  'getIndexedParameter',
  'getRenderbufferParameter',
  'getVertexAttrib',
  'getVertexAttribOffset',
  'validateProgram',
  'waitSync',
];

const TIME_ELAPSED_EXT = 0x88bf;
const QUERY_TARGETS: readonly number[] = [
  GL.ANY_SAMPLES_PASSED,
  GL.ANY_SAMPLES_PASSED_CONSERVATIVE,
  GL.TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN,
  TIME_ELAPSED_EXT,
];

export function queryMethods({
  context,
  state,
  capabilities,
  queryContext,
  failedReads,
  forward,
  noted,
}: Uses<'context' | 'state' | 'capabilities' | 'queryContext' | 'failedReads' | 'forward' | 'noted'>): Methods {
  const lastAnswers = new Map<string, unknown>();

  /** Asks the real context, and `otherwise` if it is gone: it may be found so only by asking. */
  const asking = <Args extends unknown[]>(method: string, otherwise: (...args: Args) => unknown): Methods => ({
    [method](...args: Args): unknown {
      const answer = forward(method, args);
      return context.inOutage ? otherwise(...args) : answer;
    },
  });

  function askQueryContext(method: string, args: unknown[]): unknown {
    const gl = queryContext.open();
    const key = `${method} ${args}`;
    if (gl) {
      applySettings(gl, state.settings);
      lastAnswers.set(key, invoke(gl, method, args));
    }
    return lastAnswers.get(key) ?? null;
  }

  function parameter(name: number): unknown {
    const { bindings, pixelStore, settings } = state;
    const bound = bindings.boundTo(name);
    if (bound !== undefined) return bound?.handle ?? null;
    if (name === GL.ACTIVE_TEXTURE) return GL.TEXTURE0 + bindings.activeUnit;
    if (name === GL.UNPACK_FLIP_Y_WEBGL || name === GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL) return Boolean(pixelStore[name]);
    if (name === GL.VIEWPORT || name === GL.SCISSOR_BOX) {
      return Int32Array.from(settings.argsOf(name === GL.VIEWPORT ? 'viewport' : 'scissor') as number[]);
    }
    return pixelStore[name] ?? capabilities.firstLimit(name) ?? askQueryContext('getParameter', [name]);
  }

  return Object.assign(
    methodsFor(
      PASSED_ON,
      (method) =>
        (...args: unknown[]): unknown =>
          forward(method, args),
    ),
    ...FIXED.map((method) => asking(method, (...args: unknown[]) => askQueryContext(method, args))),
    asking('getParameter', parameter),
    asking('isEnabled', (capability: number) => state.settings.isEnabled(capability)),
    asking('getContextAttributes', () => ({ ...context.attributes })),
    asking('getSupportedExtensions', () => capabilities.supported?.slice()),
    asking('getBufferParameter', (target: number, name: number) => {
      const buffer = state.bindings.buffer(target);
      return (name === GL.BUFFER_SIZE ? buffer?.size : buffer?.usage) ?? null;
    }),
    asking(
      'getTexParameter',
      (target: number, name: number) => parameterOf(state.bindings.texture(target)?.parameters ?? {}, name) ?? null,
    ),
    asking(
      'getSamplerParameter',
      (handle: Handle<Sampler>, name: number) => parameterOf(handle[RECORD]?.parameters ?? {}, name) ?? null,
    ),
    asking('getQuery', (target: number) => state.bindings.queries.get(slotOf(target))?.handle ?? null),
    noted('beginQuery', (target: number, handle: Handle<Query>) => {
      const query = state.objects.usable(handle);
      const fits = query?.bound ? query.target === target : QUERY_TARGETS.includes(target);
      if (!query || !fits || state.bindings.queries.has(slotOf(target))) return;
      Object.assign(query, { target, bound: true, resultLost: context.inOutage });
      state.bindings.queries.set(slotOf(target), query);
    }),
    noted('endQuery', (target: number) => {
      const { queries } = state.bindings;
      if (queries.get(slotOf(target))?.target === target) queries.delete(slotOf(target));
    }),
    {
      getError(): number {
        const raised = context.gl.getError();
        if (raised && !context.inOutage) context.errors.add(raised);
        const [error = GL.NO_ERROR] = context.errors;
        context.errors.delete(error);
        if (error === GL.INVALID_OPERATION) failedReads.clear();
        return error;
      },
      isContextLost: (): boolean => !context.adopted && context.gl.isContextLost() !== false,
      getQueryParameter(...args: [Handle<Query>, number]): unknown {
        const query = state.objects.usable(args[0]);
        if (!query || !(query.resultLost || context.inOutage)) return forward('getQueryParameter', args);
        if (args[1] === GL.QUERY_RESULT_AVAILABLE) return true;
        // No count is safe to give, so this is a read that failed.
        if (query.target === GL.TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN) context.errors.add(GL.INVALID_OPERATION);
        return query.safeAnswer;
      },
    },
  );
}

/** The two kinds of occlusion query cannot run at once. */
function slotOf(target: number): number {
  return target === GL.ANY_SAMPLES_PASSED_CONSERVATIVE ? GL.ANY_SAMPLES_PASSED : target;
}
