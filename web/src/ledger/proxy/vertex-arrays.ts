import { type Handle, realOf } from '../state/resource.ts';
import type { Pointer, VertexArray } from '../state/vertex-array.ts';
import { GL } from '../webgl/gl.ts';
import type { Methods } from './forwarder.ts';
import type { Uses } from './parts.ts';

export function vertexMethods({ context, state, noted }: Uses<'context' | 'state' | 'noted'>): Methods {
  const change: VertexArray['change'] = (index, attribute) => state.bindings.vertexArray.change(index >>> 0, attribute);
  const point = (index: number, pointer: Omit<Pointer, 'buffer'>): void =>
    change(index, { pointer: { ...pointer, buffer: state.bindings.buffer(GL.ARRAY_BUFFER) } });
  return {
    bindVertexArray(handle: Handle<VertexArray> | null): void {
      context.gl.bindVertexArray(realOf(handle));
      const vertexArray = state.objects.usable(handle);
      if (vertexArray === undefined) return;
      const { bindings } = state;
      bindings.vertexArray = vertexArray ?? bindings.defaultVertexArray;
      bindings.vertexArray.bound = true;
    },
    ...noted('enableVertexAttribArray', (index: number) => change(index, { enabled: true })),
    ...noted('disableVertexAttribArray', (index: number) => change(index, { enabled: false })),
    ...noted('vertexAttribDivisor', (index: number, divisor: number) => change(index, { divisor })),
    ...noted(
      'vertexAttribPointer',
      (index: number, size: number, type: number, normalized: boolean, stride: number, offset: number) =>
        point(index, { size, type, normalized, stride, offset, integer: false }),
    ),
    ...noted('vertexAttribIPointer', (index: number, size: number, type: number, stride: number, offset: number) =>
      point(index, { size, type, normalized: false, stride, offset, integer: true }),
    ),
  };
}
