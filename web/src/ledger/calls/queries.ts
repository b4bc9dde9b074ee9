// Questions to the context. In an outage they are answered from the mirror, or failing that by the understudy.
import { type Calls, callsFor, GL, invoke } from '../gl.ts';
import type { Mirror } from '../mirror.ts';
import type { Query } from '../objects/query.ts';
import { type Handle, RECORD } from '../objects/resource.ts';
import { parameterOf, type Sampler } from '../objects/texture.ts';
import { forward, noted } from './objects.ts';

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

export function queryCalls(mirror: Mirror): Calls {
  const lastAnswers = new Map<string, unknown>();

  /** Asks the real context, and `otherwise` if it is gone: it may be found so only by asking. */
  const asking = <Args extends unknown[]>(method: string, otherwise: (...args: Args) => unknown): Calls => ({
    [method](...args: Args): unknown {
      const answer = forward(mirror, method, args);
      return mirror.inOutage ? otherwise(...args) : answer;
    },
  });

  function askUnderstudy(method: string, args: unknown[]): unknown {
    const gl = mirror.understudy.context();
    const key = `${method} ${args}`;
    if (gl) {
      mirror.settings.apply(gl, mirror.settings.snapshot());
      lastAnswers.set(key, invoke(gl, method, args));
    }
    return lastAnswers.get(key) ?? null;
  }

  function parameter(name: number): unknown {
    const { bindings, pixelStore, settings, capabilities } = mirror;
    const bound = bindings.boundTo(name);
    if (bound !== undefined) return bound?.handle ?? null;
    if (name === GL.ACTIVE_TEXTURE) return GL.TEXTURE0 + bindings.activeUnit;
    if (name === GL.UNPACK_FLIP_Y_WEBGL || name === GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL) return Boolean(pixelStore[name]);
    if (name === GL.VIEWPORT || name === GL.SCISSOR_BOX) {
      return Int32Array.from(settings.argsOf(name === GL.VIEWPORT ? 'viewport' : 'scissor') as number[]);
    }
    return pixelStore[name] ?? capabilities.promisedLimit(name) ?? askUnderstudy('getParameter', [name]);
  }

  return Object.assign(
    callsFor(
      PASSED_ON,
      (method) =>
        (...args: unknown[]): unknown =>
          forward(mirror, method, args),
    ),
    ...FIXED.map((method) => asking(method, (...args: unknown[]) => askUnderstudy(method, args))),
    asking('getParameter', parameter),
    asking('isEnabled', (capability: number) => mirror.settings.isEnabled(capability)),
    asking('getContextAttributes', () => ({ ...mirror.attributes })),
    asking('getSupportedExtensions', () => mirror.capabilities.supported?.slice()),
    asking('getBufferParameter', (target: number, name: number) => {
      const buffer = mirror.bindings.buffer(target);
      return (name === GL.BUFFER_SIZE ? buffer?.size : buffer?.usage) ?? null;
    }),
    asking(
      'getTexParameter',
      (target: number, name: number) => parameterOf(mirror.bindings.texture(target)?.parameters ?? {}, name) ?? null,
    ),
    asking(
      'getSamplerParameter',
      (handle: Handle<Sampler>, name: number) => parameterOf(handle[RECORD]?.parameters ?? {}, name) ?? null,
    ),
    // A fence is set again on the next context, and is passed there.
    asking('clientWaitSync', () => GL.TIMEOUT_EXPIRED),
    asking('getSyncParameter', (_sync: unknown, name: number) => (name === GL.SYNC_STATUS ? GL.UNSIGNALED : null)),
    asking('getQuery', (target: number) => mirror.bindings.queries.get(slotOf(target))?.handle ?? null),
    noted(mirror, 'beginQuery', (target: number, handle: Handle<Query>) => {
      const query = mirror.objects.usable(handle);
      if (!query || mirror.bindings.queries.has(slotOf(target))) return;
      Object.assign(query, { target, bound: true, orphaned: mirror.inOutage });
      mirror.bindings.queries.set(slotOf(target), query);
    }),
    noted(mirror, 'endQuery', (target: number) => void mirror.bindings.queries.delete(slotOf(target))),
    {
      getError(): number {
        const raised = mirror.gl.getError();
        if (raised && !mirror.inOutage) mirror.errors.add(raised);
        const [error = GL.NO_ERROR] = mirror.errors;
        mirror.errors.delete(error);
        return error;
      },
      isContextLost: (): boolean => !mirror.listener && mirror.gl.isContextLost() !== false,
      getQueryParameter(...args: [Handle<Query>, number]): unknown {
        const query = mirror.objects.usable(args[0]);
        if (!query || !(query.orphaned || mirror.inOutage)) return forward(mirror, 'getQueryParameter', args);
        return args[1] === GL.QUERY_RESULT_AVAILABLE || query.safeAnswer;
      },
    },
  );
}

/** The two kinds of occlusion query cannot run at once. */
function slotOf(target: number): number {
  return target === GL.ANY_SAMPLES_PASSED_CONSERVATIVE ? GL.ANY_SAMPLES_PASSED : target;
}
