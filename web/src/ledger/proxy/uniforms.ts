import { type Handle, RECORD, realOf } from '../state/resource.ts';
import type { Location, UniformForm } from '../state/uniforms.ts';
import { GL, invoke } from '../webgl/gl.ts';
import type { Methods } from './forwarder.ts';
import type { Uses } from './parts.ts';

type At = Handle<Location> | null;
type List = ArrayLike<number>;

const FORMS: Record<string, UniformForm> = {};
for (const width of [1, 2, 3, 4]) {
  for (const type of ['f', 'i', 'ui']) {
    const method = `uniform${width}${type}`;
    FORMS[method] = { method, width, scalar: true };
    FORMS[`${method}v`] = { method: `${method}v`, width };
  }
  for (const rows of width > 1 ? [2, 3, 4] : []) {
    const method = `uniformMatrix${width}${rows === width ? '' : `x${rows}`}fv`;
    FORMS[method] = { method, width: width * rows, transpose: false };
  }
}

const { uniform1f, uniform1i, uniform3f, uniformMatrix3fv, uniformMatrix4fv } = FORMS;

export function uniformMethods({ context, state, validator }: Uses<'context' | 'state' | 'validator'>): Methods {
  /** A location of any program but the one in use sets nothing. */
  function inUse(handle: At): Location | undefined {
    const location = handle?.[RECORD];
    return location?.owner === state.bindings.program?.link ? location : undefined;
  }

  const isUnit = (value: number): boolean => value >>> 0 < validator.limit(GL.MAX_COMBINED_TEXTURE_IMAGE_UNITS);

  function note(handle: At, form: UniformForm, data: List, skip = 0, count = 0): void {
    const location = inUse(handle);
    const length = count || data.length - skip;
    if (!location || !(length > 0) || length % form.width || skip + length > data.length) return;
    for (let at = 0; at < length && location.uniform.isSampler; at++) if (!isUnit(data[skip + at])) return;
    const start = location.reserve(form, length);
    if (start < 0) return;
    const { values } = location.uniform;
    for (let at = 0; at < length; at++) values[start + at] = data[skip + at];
  }

  /** The values of a uniform that has been set in this way already, and so has room for one element. */
  function seenBefore(handle: At, form: UniformForm): Float64Array | null {
    const location = inUse(handle);
    return location?.element === 0 && location.uniform.forms[0] === form ? location.uniform.values : null;
  }

  function noteOne(handle: At, form: UniformForm, value: number): void {
    const location = inUse(handle);
    if (!location || (location.uniform.isSampler && !isUnit(value))) return;
    const start = location.reserve(form, 1);
    if (start >= 0) location.uniform.values[start] = value;
  }

  const methods: Methods = {};
  for (const form of Object.values(FORMS)) {
    const transposed = { ...form, transpose: true };
    methods[form.method] = (handle: At, ...args: never[]): void => {
      invoke(context.gl, form.method, [realOf(handle), ...args]);
      if (form.scalar) note(handle, form, args, 0, form.width);
      else if (form.transpose === undefined) note(handle, form, args[0], args[1], args[2]);
      else note(handle, args[0] ? transposed : form, args[1], args[2], args[3]);
    };
  }

  // Engines call these for every object in every frame. Written out, each has a call site that the JIT can specialise.
  const general = { ...methods } as Record<string, (...args: unknown[]) => void>;
  return Object.assign(methods, {
    uniformMatrix4fv(handle: At, transpose: boolean, data: Float32Array, skip?: number, count?: number): void {
      if (transpose || skip || count) {
        general.uniformMatrix4fv(handle, transpose, data, skip, count);
        return;
      }
      context.gl.uniformMatrix4fv(realOf(handle), false, data);
      const values = data.length === 16 && seenBefore(handle, uniformMatrix4fv);
      if (values) for (let at = 0; at < 16; at++) values[at] = data[at];
      else note(handle, uniformMatrix4fv, data);
    },
    uniformMatrix3fv(handle: At, transpose: boolean, data: Float32Array, skip?: number, count?: number): void {
      if (transpose || skip || count) {
        general.uniformMatrix3fv(handle, transpose, data, skip, count);
        return;
      }
      context.gl.uniformMatrix3fv(realOf(handle), false, data);
      const values = data.length === 9 && seenBefore(handle, uniformMatrix3fv);
      if (values) for (let at = 0; at < 9; at++) values[at] = data[at];
      else note(handle, uniformMatrix3fv, data);
    },
    uniform3f(handle: At, x: number, y: number, z: number): void {
      context.gl.uniform3f(realOf(handle), x, y, z);
      const location = inUse(handle);
      if (!location) return;
      const start = location.reserve(uniform3f, 3);
      if (start < 0) return;
      const { values } = location.uniform;
      values[start] = x;
      values[start + 1] = y;
      values[start + 2] = z;
    },
    uniform1f(handle: At, x: number): void {
      context.gl.uniform1f(realOf(handle), x);
      noteOne(handle, uniform1f, x);
    },
    uniform1i(handle: At, x: number): void {
      context.gl.uniform1i(realOf(handle), x);
      noteOne(handle, uniform1i, x);
    },
  });
}
