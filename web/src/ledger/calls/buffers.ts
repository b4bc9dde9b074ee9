import { BUFFER_TARGETS } from '../bindings.ts';
import { unfilled } from '../content/uploads.ts';
import { bytesOf, type Calls, GL } from '../gl.ts';
import type { Mirror } from '../mirror.ts';
import type { Buffer } from '../objects/buffer.ts';
import type { TransformFeedback } from '../objects/feedback.ts';
import { type Handle, realOf } from '../objects/resource.ts';
import type { Pointer, VertexArray } from '../objects/vertex-array.ts';
import { forward, noted } from './objects.ts';

type Data = ArrayBufferView | ArrayBufferLike;

/** More than any context has, so that a bad index cannot make the ledger allocate for it. */
export const INDEX_MAX = 256;

export function bufferCalls(mirror: Mirror): Calls {
  function bind(target: number, handle: Handle<Buffer> | null): Buffer | null | undefined {
    const buffer = mirror.objects.usable(handle);
    const forIndices = target === GL.ELEMENT_ARRAY_BUFFER;
    if (buffer === undefined || !(forIndices || BUFFER_TARGETS.includes(target))) return undefined;
    if (buffer) {
      const forCopying = target === GL.COPY_READ_BUFFER || target === GL.COPY_WRITE_BUFFER;
      if (!buffer.bound) buffer.target = target;
      else if ((buffer.target === GL.ELEMENT_ARRAY_BUFFER) !== forIndices && !forCopying) return undefined;
      buffer.bound = true;
      // What `readPixels` put in a buffer matters only once it is used for something else.
      if (buffer.behind && target !== GL.PIXEL_PACK_BUFFER && !forCopying) mirror.copier.want(buffer);
    }
    if (forIndices) mirror.bindings.vertexArray.indices = buffer;
    else mirror.bindings.buffers.set(target, buffer);
    return buffer;
  }

  function write(buffer: Buffer | null, offset: number, data: Uint8Array): void {
    const wasBehind = buffer?.behind;
    buffer?.write(offset, data);
    // Part of a buffer whose copy the budget has dropped.
    if (buffer?.behind && !wasBehind) mirror.copier.fed(buffer);
    if (buffer?.kept?.origin) mirror.copier.review(buffer.kept);
  }

  function bindRange(target: number, index: number, handle: Handle<Buffer> | null, offset = 0, size?: number): void {
    const { uniformBuffers, feedback } = mirror.bindings;
    const forFeedback = target === GL.TRANSFORM_FEEDBACK_BUFFER && !feedback.active;
    if (!(index >= 0 && index < INDEX_MAX && (forFeedback || target === GL.UNIFORM_BUFFER))) return;
    const buffer = bind(target, handle);
    if (buffer === undefined) return;
    (forFeedback ? feedback.ranges : uniformBuffers)[index] = buffer ? { buffer, offset, size } : undefined;
  }

  return {
    bindBuffer(target: number, handle: Handle<Buffer> | null): void {
      mirror.gl.bindBuffer(target, realOf(handle));
      bind(target, handle);
    },
    ...noted(mirror, 'bindBufferBase', (target: number, index: number, handle: Handle<Buffer> | null) =>
      bindRange(target, index, handle),
    ),
    ...noted(mirror, 'bindBufferRange', bindRange),
    ...noted(
      mirror,
      'bufferData',
      (target: number, data: Data | number | null, usage: number, skip?: number, count?: number) => {
        const buffer = mirror.bindings.buffer(target);
        if (!buffer || data === null || data === undefined) return;
        const bytes = typeof data === 'object' ? bytesOf(data, skip, count) : null;
        const size = bytes?.length ?? Math.trunc(Number(data) || 0);
        if (size < 0 || size > 2 ** 31) return;
        mirror.copier.drop(buffer);
        buffer.define(size, usage);
        if (bytes) write(buffer, 0, bytes);
      },
    ),
    ...noted(mirror, 'bufferSubData', (target: number, offset: number, data: Data, skip?: number, count?: number) =>
      write(mirror.bindings.buffer(target), offset | 0, bytesOf(data, skip, count)),
    ),
    ...noted(
      mirror,
      'copyBufferSubData',
      (readTarget: number, writeTarget: number, from: number, to: number, size: number) => {
        const source = mirror.bindings.buffer(readTarget);
        const destination = mirror.bindings.buffer(writeTarget);
        if (!source || !(from >= 0 && size >= 0 && from + size <= source.size)) return;
        if (!source.known) mirror.copier.fed(destination);
        else write(destination, to, source.read(from, size));
      },
    ),
    getBufferSubData(
      ...args: [target: number, offset: number, into: ArrayBufferView, skip?: number, count?: number]
    ): void {
      forward(mirror, 'getBufferSubData', args);
      const [target, offset, into, skip, count] = args;
      const buffer = mirror.bindings.buffer(target);
      if (!buffer || !mirror.inOutage) return;
      const bytes = bytesOf(into, skip, count);
      bytes.set(buffer.read(offset, bytes.length));
      if (!buffer.known) unfilled.add(into.buffer);
    },
  };
}

export function vertexCalls(mirror: Mirror): Calls {
  const change: VertexArray['change'] = (index, attribute) => {
    if (index >= 0 && index < INDEX_MAX) mirror.bindings.vertexArray.change(index, attribute);
  };
  const point = (index: number, pointer: Omit<Pointer, 'buffer'>): void =>
    change(index, { pointer: { ...pointer, buffer: mirror.bindings.buffer(GL.ARRAY_BUFFER) } });
  return {
    bindVertexArray(handle: Handle<VertexArray> | null): void {
      mirror.gl.bindVertexArray(realOf(handle));
      const vertexArray = mirror.objects.usable(handle);
      if (vertexArray === undefined) return;
      const { bindings } = mirror;
      bindings.vertexArray = vertexArray ?? bindings.defaultVertexArray;
      bindings.vertexArray.bound = true;
    },
    ...noted(mirror, 'enableVertexAttribArray', (index: number) => change(index, { enabled: true })),
    ...noted(mirror, 'disableVertexAttribArray', (index: number) => change(index, { enabled: false })),
    ...noted(mirror, 'vertexAttribDivisor', (index: number, divisor: number) => change(index, { divisor })),
    ...noted(
      mirror,
      'vertexAttribPointer',
      (index: number, size: number, type: number, normalized: boolean, stride: number, offset: number) =>
        point(index, { size, type, normalized, stride, offset, integer: false }),
    ),
    ...noted(
      mirror,
      'vertexAttribIPointer',
      (index: number, size: number, type: number, stride: number, offset: number) =>
        point(index, { size, type, normalized: false, stride, offset, integer: true }),
    ),
  };
}

export function feedbackCalls(mirror: Mirror): Calls {
  const pause = (paused: boolean) => (): void => {
    const { active } = mirror.bindings.feedback;
    if (active) active.paused = paused;
  };
  return {
    ...noted(mirror, 'bindTransformFeedback', (target: number, handle: Handle<TransformFeedback> | null) => {
      const { bindings } = mirror;
      const feedback = mirror.objects.usable(handle);
      if (feedback === undefined || target !== GL.TRANSFORM_FEEDBACK || bindings.feedback.running) return;
      bindings.feedback = feedback ?? bindings.defaultFeedback;
      bindings.feedback.bound = true;
    }),
    ...noted(mirror, 'beginTransformFeedback', (mode: number) => {
      const { feedback, program } = mirror.bindings;
      feedback.active ??= { mode, program, paused: false };
    }),
    ...noted(mirror, 'endTransformFeedback', () => {
      mirror.bindings.feedback.active = null;
    }),
    ...noted(mirror, 'pauseTransformFeedback', pause(true)),
    ...noted(mirror, 'resumeTransformFeedback', pause(false)),
  };
}
