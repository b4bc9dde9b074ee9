import { BUFFER_TARGETS } from '../state/bindings.ts';
import type { Buffer } from '../state/buffer.ts';
import { type Handle, realOf } from '../state/resource.ts';
import { contentOf } from '../tracking/records.ts';
import { bytesOf, GL } from '../webgl/gl.ts';
import type { Methods } from './forwarder.ts';
import type { Uses } from './parts.ts';

type Data = ArrayBufferView | ArrayBufferLike;

export function bufferMethods({
  context,
  state,
  buffers,
  gpuWrites,
  noted,
}: Uses<'context' | 'state' | 'buffers' | 'gpuWrites' | 'noted'>): Methods {
  function bind(target: number, handle: Handle<Buffer> | null): Buffer | null | undefined {
    const buffer = state.objects.usable(handle);
    const forIndices = target === GL.ELEMENT_ARRAY_BUFFER;
    if (buffer === undefined || !(forIndices || BUFFER_TARGETS.includes(target))) return undefined;
    if (buffer) {
      const forCopying = target === GL.COPY_READ_BUFFER || target === GL.COPY_WRITE_BUFFER;
      if (!buffer.bound) buffer.target = target;
      else if (buffer.forIndices !== forIndices && !forCopying) return undefined;
      buffer.bound = true;
      if (target !== GL.PIXEL_PACK_BUFFER && !forCopying && contentOf(buffer).state === 'gpuDirty')
        gpuWrites.read([buffer]);
    }
    if (forIndices) state.bindings.vertexArray.indices = buffer;
    else state.bindings.buffers.set(target, buffer);
    return buffer;
  }

  function bindRange(target: number, index: number, handle: Handle<Buffer> | null, offset = 0, size?: number): void {
    const { uniformBuffers, feedback } = state.bindings;
    const forFeedback = target === GL.TRANSFORM_FEEDBACK_BUFFER && !feedback.active;
    if (!forFeedback && target !== GL.UNIFORM_BUFFER) return;
    const buffer = bind(target, handle);
    if (buffer === undefined) return;
    (forFeedback ? feedback.ranges : uniformBuffers)[index] = buffer ? { buffer, offset, size } : undefined;
  }

  return {
    bindBuffer(target: number, handle: Handle<Buffer> | null): void {
      context.gl.bindBuffer(target, realOf(handle));
      bind(target, handle);
    },
    ...noted('bindBufferBase', (target: number, index: number, handle: Handle<Buffer> | null) =>
      bindRange(target, index, handle),
    ),
    ...noted('bindBufferRange', bindRange),
    ...noted(
      'bufferData',
      (target: number, data: Data | number | null, usage: number, skip?: number, count?: number) => {
        const buffer = state.bindings.buffer(target);
        if (!buffer || data === null || data === undefined) return;
        const bytes = typeof data === 'object' ? bytesOf(data, skip, count) : null;
        const size = bytes?.length ?? Math.trunc(Number(data) || 0);
        if (size < 0 || size > 2 ** 31) return;
        buffers.define(buffer, size, usage, bytes);
      },
    ),
    bufferSubData(target: number, offset: number, data: Data, skip?: number, count?: number): void {
      if (skip === undefined) context.gl.bufferSubData(target, offset, data);
      else context.gl.bufferSubData(target, offset, data as ArrayBufferView, skip, count);
      const buffer = state.bindings.buffer(target);
      if (buffer) buffers.write(buffer, offset | 0, bytesOf(data, skip, count));
    },
    ...noted('copyBufferSubData', (readTarget: number, writeTarget: number, from: number, to: number, size: number) => {
      const source = state.bindings.buffer(readTarget);
      const destination = state.bindings.buffer(writeTarget);
      if (source && destination) buffers.copy(source, from, destination, to, size);
    }),
  };
}
