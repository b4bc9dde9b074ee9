import { DEFAULTS } from '../state/settings.ts';
import { copyOfArgument, GL, invoke } from '../webgl/gl.ts';
import { type Methods, methodsFor } from './forwarder.ts';
import type { Uses } from './parts.ts';

const PLAIN = [...Object.keys(DEFAULTS), 'blendEquationSeparate', 'blendFuncSeparate', 'scissor', 'viewport'];
/** Their first argument says which face, hint or attribute they set. */
const KEYED = ['hint', 'stencilFuncSeparate', 'stencilMaskSeparate', 'stencilOpSeparate'];
const CONSTANT_ATTRIBUTES = ['1f', '2f', '3f', '4f', 'I4i', 'I4ui'].flatMap((form) => [
  `vertexAttrib${form}`,
  `vertexAttrib${form}v`,
]);
const FLAGS: readonly number[] = [GL.UNPACK_FLIP_Y_WEBGL, GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL];

/** Global state other than bindings. */
export function settingMethods({ context, state }: Uses<'context' | 'state'>): Methods {
  const setter =
    (keyOf: (method: string, first: number) => string | number) =>
    (method: string) =>
    (...args: unknown[]): void => {
      invoke(context.gl, method, args);
      if (typeof args[1] === 'object') args[1] = copyOfArgument(args[1]);
      state.settings.set(keyOf(method, args[0] as number), { method, args });
    };
  return {
    ...methodsFor(
      PLAIN,
      setter((method) => method),
    ),
    ...methodsFor(
      KEYED,
      setter((method, first) => method + first),
    ),
    ...methodsFor(
      CONSTANT_ATTRIBUTES,
      setter((_, index) => `attribute${index}`),
    ),
    ...methodsFor(
      ['enable', 'disable'],
      setter((_, capability) => +capability),
    ),
    pixelStorei(name: number, given: number): void {
      context.gl.pixelStorei(name, given);
      const value = FLAGS.includes(name) ? Number(Boolean(given)) : given | 0;
      const valid =
        name === GL.PACK_ALIGNMENT || name === GL.UNPACK_ALIGNMENT ? [1, 2, 4, 8].includes(value) : value >= 0;
      const { pixelStore } = state;
      if (valid && name in pixelStore && pixelStore[name] !== value)
        state.pixelStore = { ...pixelStore, [name]: value };
    },
  };
}
