// The calls that bring content to the page. Each gives the right data, or raises an error.
import type { Buffer } from '../state/buffer.ts';
import { pixelLayout } from '../state/pixel-layout.ts';
import type { Sync } from '../state/query.ts';
import type { Handle } from '../state/resource.ts';
import { zeroStepOf } from '../tracking/patches.ts';
import { attachmentAllocationsOf, contentOf } from '../tracking/records.ts';
import { pixelBytes } from '../webgl/formats.ts';
import { asIntegers, bytesOf, fitsIn, GL, invoke, responds } from '../webgl/gl.ts';
import { covers, rectOf } from '../webgl/rect.ts';
import type { Methods } from './forwarder.ts';
import type { Uses } from './parts.ts';

export function readMethods({
  context,
  state,
  frames,
  targets,
  gpuWrites,
  buffers,
  failedReads,
  forward,
}: Uses<'context' | 'state' | 'frames' | 'targets' | 'gpuWrites' | 'buffers' | 'failedReads' | 'forward'>): Methods {
  /** Ask after a read: one that races a crash gives nothing, while the context still looks alive. */
  const gone = (): boolean => context.adopted && !responds(context.gl);
  /** An older copy may stand in for a picture, but not for the answer to a read. */
  const isLost = (buffer: Buffer): boolean =>
    contentOf(buffer).lostWith !== null || (buffer.forReading && contentOf(buffer).rolledBackMs > 0);

  /** Takes a buffer's bytes from the GPU, so that a loss cannot come between its fence and the app's read. */
  function fetch(buffer: Buffer): boolean {
    const { gl } = context;
    const bytes = new Uint8Array(buffer.size);
    gl.bindBuffer(GL.COPY_READ_BUFFER, buffer.real);
    gl.getBufferSubData(GL.COPY_READ_BUFFER, 0, bytes);
    gl.bindBuffer(GL.COPY_READ_BUFFER, state.bindings.buffer(GL.COPY_READ_BUFFER)?.real ?? null);
    if (gone()) return false;
    buffers.fetched(buffer, bytes);
    return true;
  }

  /** A fence is set again on the next context. It passes only once the reads before it can be answered. */
  function statusOf(handle: Handle<Sync>, passed: boolean): number {
    const sync = state.objects.usable(handle);
    if (!passed || context.inOutage) return GL.TIMEOUT_EXPIRED;
    if (!sync || !context.adopted) return GL.ALREADY_SIGNALED;
    let status: number = GL.ALREADY_SIGNALED;
    const { unread } = gpuWrites;
    for (const buffer of unread.keys()) {
      const write = unread.get(buffer);
      if (!write || write.after >= sync.serial) continue;
      if (buffer.deleted || !buffer.forReading || state.bindings.captures(buffer)) {
        unread.delete(buffer);
      } else if (isLost(buffer)) {
        // Fences that are made from now on have nothing to do with it.
        write.until ??= state.objects.made;
        if (sync.serial <= write.until) status = GL.WAIT_FAILED;
      } else if (fetch(buffer)) unread.delete(buffer);
      else return GL.TIMEOUT_EXPIRED;
    }
    return status;
  }

  return {
    readPixels(...given: unknown[]): void {
      const args = asIntegers(given);
      const [, , width, height, format, type, , skip] = args;
      const into: unknown = args[6];
      const { pixelStore: pack, bindings } = state;
      const source = bindings.readFramebuffer.state;
      const sources = targets.at(bindings.readFramebuffer, source.readBuffer);
      const buffer = bindings.buffer(GL.PIXEL_PACK_BUFFER);
      const pixel = pixelBytes(format, type);
      frames.begin();
      if (buffer) {
        const inBounds = sources.every((it) => covers(it, rectOf(args)));
        const whole = inBounds && width * height * pixel === buffer.size;
        const command = { kind: 'readPixels', call: { method: 'readPixels', args }, source, buffer, pack } as const;
        gpuWrites.write(buffer, whole, sources, () => {
          const needs = attachmentAllocationsOf(bindings.readFramebuffer);
          // A write that replaces a buffer drops the step that gave it its size.
          return sources.length ? { command, needs: whole ? [zeroStepOf(buffer), ...needs] : needs } : null;
        });
      }
      const lostWith = !buffer && gpuWrites.read(sources);
      invoke(context.gl, 'readPixels', given);
      if (buffer || !ArrayBuffer.isView(into)) return;
      const { first, end } = pixelLayout(pack, 'pack', pixel, width, height);
      failedReads.note(bytesOf(into, context.webgl1 ? 0 : skip).subarray(first, end), Boolean(lostWith) || gone());
    },
    getBufferSubData(
      ...args: [target: number, offset: number, into: ArrayBufferView, skip?: number, count?: number]
    ): void {
      const [target, offset, into, skip, count] = args;
      const buffer = state.bindings.buffer(target);
      const bytes = ArrayBuffer.isView(into) && fitsIn(into, skip, count) && bytesOf(into, skip, count);
      if (!buffer || !bytes || !(offset >= 0 && offset + bytes.length <= buffer.size)) {
        forward('getBufferSubData', args);
        return;
      }
      const fill = (): boolean => {
        const known = buffers.bytesOf(buffer);
        if (known) bytes.set(known.subarray(offset, offset + bytes.length));
        return known !== null;
      };
      // The browser gives up its own copy at the first read, which may have been ours.
      let filled = buffer.forReading && !state.bindings.captures(buffer) && fill();
      if (!filled) {
        forward('getBufferSubData', args);
        filled = !gone() || fill();
      }
      gpuWrites.unread.delete(buffer);
      failedReads.note(bytes, !filled || isLost(buffer));
    },
    clientWaitSync(...args: [Handle<Sync>, number, number]): unknown {
      const answer = forward('clientWaitSync', args) ?? GL.WAIT_FAILED;
      if (answer === GL.WAIT_FAILED && !context.inOutage) return answer;
      const status = statusOf(args[0], answer !== GL.TIMEOUT_EXPIRED);
      return status === GL.ALREADY_SIGNALED ? answer : status;
    },
    getSyncParameter(...args: [Handle<Sync>, number]): unknown {
      const answer = forward('getSyncParameter', args);
      if (args[1] !== GL.SYNC_STATUS || (answer === null && !context.inOutage)) return answer;
      return statusOf(args[0], answer === GL.SIGNALED) === GL.TIMEOUT_EXPIRED ? GL.UNSIGNALED : GL.SIGNALED;
    },
  };
}
