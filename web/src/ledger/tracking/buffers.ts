import type { Buffer } from '../state/buffer.ts';
import type { ByteWrites } from './byte-writes.ts';
import type { CpuWrites } from './cpu-writes.ts';
import type { GpuWrites, Recording } from './gpu-writes.ts';
import { BUFFER_ENCODING, bytesIn, wholeStepOf, zeroStepOf } from './patches.ts';
import { contentOf } from './records.ts';

/** Follows what is written to buffers. */
export class BufferWrites {
  constructor(
    private readonly cpuWrites: CpuWrites,
    private readonly byteWrites: ByteWrites,
    private readonly gpuWrites: GpuWrites,
  ) {}

  /** `bufferData`. Without `data` the buffer is all zero. */
  define(buffer: Buffer, size: number, usage: number, data: Uint8Array | null): void {
    const same = size === buffer.size && usage === buffer.usage;
    buffer.size = size;
    buffer.usage = usage;
    if (!same || !data?.length) {
      this.cpuWrites.beginWhole(buffer);
      this.cpuWrites.addWhole(buffer, zeroStepOf(buffer), 0);
    }
    if (data) this.write(buffer, 0, data);
  }

  write(buffer: Buffer, offset: number, source: Uint8Array): void {
    const { length } = source;
    if (!(offset >= 0 && length > 0 && offset + length <= buffer.size)) return;
    const rect = { x: offset, y: 0, width: length, height: 1 };
    this.byteWrites.write(buffer, rect, BUFFER_ENCODING, { source, start: 0, stride: length });
  }

  copy(source: Buffer, from: number, destination: Buffer, to: number, size: number): void {
    if (!(from >= 0 && to >= 0 && size > 0 && from + size <= source.size && to + size <= destination.size)) return;
    const record = (): Recording => ({
      command: { kind: 'copyBuffer', source, destination, from, to, size },
      needs: [],
    });
    this.gpuWrites.write(destination, false, [source], record);
  }

  /** The app is about to read `bytes`, which are all that the buffer holds. */
  fetched(buffer: Buffer, bytes: Uint8Array): void {
    this.cpuWrites.addWhole(buffer, wholeStepOf(buffer, BUFFER_ENCODING, bytes), bytes.length);
  }

  /** What the buffer holds, if that is known without a context. It must not be changed. */
  bytesOf(buffer: Buffer): Uint8Array | null {
    const { reproducible, head } = contentOf(buffer);
    if (!reproducible) return null;
    return (head?.command.kind === 'bufferData' && head.command.data?.value) || bytesIn(buffer, head, BUFFER_ENCODING);
  }
}
