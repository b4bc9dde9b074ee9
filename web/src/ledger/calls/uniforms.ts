import { type Calls, invoke } from '../gl.ts';
import type { Mirror } from '../mirror.ts';
import type { Location, UniformKind } from '../objects/link.ts';
import { type Handle, RECORD, realOf } from '../objects/resource.ts';

type At = Handle<Location> | null;
type List = ArrayLike<number>;

/** By the name of the vector form. */
const KINDS: Record<string, UniformKind> = {};
for (const width of [1, 2, 3, 4]) {
  for (const type of ['f', 'i', 'ui']) {
    const method = `uniform${width}${type}v`;
    KINDS[method] = { method, width, matrix: false };
  }
  for (const rows of width > 1 ? [2, 3, 4] : []) {
    const method = `uniformMatrix${width}${rows === width ? '' : `x${rows}`}fv`;
    KINDS[method] = { method, width: width * rows, matrix: true };
  }
}

const { uniform1fv, uniform1iv, uniform3fv, uniformMatrix3fv, uniformMatrix4fv } = KINDS;

export function uniformCalls(mirror: Mirror): Calls {
  /** A location of any program but the one in use sets nothing. */
  function inUse(handle: At): Location | undefined {
    const location = handle?.[RECORD];
    return location?.link === mirror.bindings.program?.link ? location : undefined;
  }

  function note(handle: At, kind: UniformKind, data: List, skip = 0, count = 0): void {
    const location = inUse(handle);
    const length = count || data.length - skip;
    if (!location || !(length > 0) || length % kind.width || skip + length > data.length) return;
    const start = location.reserve(kind, length);
    const { values } = location.uniform;
    for (let at = 0; at < length; at++) values[start + at] = data[skip + at];
  }

  /** The values of a uniform that has been set in this way already, and so has room for one element. */
  function seenBefore(handle: At, kind: UniformKind): Float64Array | null {
    const location = inUse(handle);
    return location?.element === 0 && location.uniform.kind === kind ? location.uniform.values : null;
  }

  function noteOne(handle: At, kind: UniformKind, value: number): void {
    const location = inUse(handle);
    if (!location) return;
    const start = location.reserve(kind, 1);
    location.uniform.values[start] = value;
  }

  const calls: Calls = {};
  for (const kind of Object.values(KINDS)) {
    const { method } = kind;
    if (kind.matrix) {
      const columns = Number(method['uniformMatrix'.length]);
      calls[method] = (handle: At, ...args: [boolean, List, number?, number?]): void => {
        invoke(mirror.gl, method, [realOf(handle), ...args]);
        const [transpose, data, skip = 0, count] = args;
        if (transpose) note(handle, kind, transposed(Array.from(data).slice(skip), columns, kind.width), 0, count);
        else note(handle, kind, data, skip, count);
      };
      continue;
    }
    calls[method] = (handle: At, ...args: [List, number?, number?]): void => {
      invoke(mirror.gl, method, [realOf(handle), ...args]);
      note(handle, kind, ...args);
    };
    const scalar = method.slice(0, -1);
    calls[scalar] = (handle: At, ...args: number[]): void => {
      invoke(mirror.gl, scalar, [realOf(handle), ...args]);
      note(handle, kind, args, 0, kind.width);
    };
  }

  // Engines call these for every object in every frame. Written out, each has a call site that the JIT can specialise.
  const general = { ...calls } as Record<string, (...args: unknown[]) => void>;
  return Object.assign(calls, {
    uniformMatrix4fv(handle: At, transpose: boolean, data: Float32Array, skip?: number, count?: number): void {
      if (transpose || skip || count) {
        general.uniformMatrix4fv(handle, transpose, data, skip, count);
        return;
      }
      mirror.gl.uniformMatrix4fv(realOf(handle), false, data);
      const values = data.length === 16 && seenBefore(handle, uniformMatrix4fv);
      if (values) for (let at = 0; at < 16; at++) values[at] = data[at];
      else note(handle, uniformMatrix4fv, data);
    },
    uniformMatrix3fv(handle: At, transpose: boolean, data: Float32Array, skip?: number, count?: number): void {
      if (transpose || skip || count) {
        general.uniformMatrix3fv(handle, transpose, data, skip, count);
        return;
      }
      mirror.gl.uniformMatrix3fv(realOf(handle), false, data);
      const values = data.length === 9 && seenBefore(handle, uniformMatrix3fv);
      if (values) for (let at = 0; at < 9; at++) values[at] = data[at];
      else note(handle, uniformMatrix3fv, data);
    },
    uniform3f(handle: At, x: number, y: number, z: number): void {
      mirror.gl.uniform3f(realOf(handle), x, y, z);
      const location = inUse(handle);
      if (!location) return;
      const start = location.reserve(uniform3fv, 3);
      const { values } = location.uniform;
      values[start] = x;
      values[start + 1] = y;
      values[start + 2] = z;
    },
    uniform1f(handle: At, x: number): void {
      mirror.gl.uniform1f(realOf(handle), x);
      noteOne(handle, uniform1fv, x);
    },
    uniform1i(handle: At, x: number): void {
      mirror.gl.uniform1i(realOf(handle), x);
      noteOne(handle, uniform1iv, x);
    },
  });
}

/** Row-major matrices as column-major ones. */
function transposed(data: number[], columns: number, width: number): number[] {
  const rows = width / columns;
  return data.map((_, at) => {
    const within = at % width;
    return data[at - within + (within % rows) * columns + Math.floor(within / rows)];
  });
}
