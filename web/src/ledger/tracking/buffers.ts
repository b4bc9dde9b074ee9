import { RetainedBytes } from '../memory/bytes.ts';
import type { Buffer } from '../state/buffer.ts';
import type { Frames } from './frames.ts';
import type { ReadbackQueue } from './readback-queue.ts';
import { contentOf, usageOf } from './records.ts';
import { newStep } from './step.ts';

/** Counts the writes of each side, so that a read-back can tell whether it was overtaken. */
const writeCounts = new WeakMap<Buffer, { cpu: number; gpu: number }>();

function writeCountsOf(buffer: Buffer): { cpu: number; gpu: number } {
  const counts = writeCounts.get(buffer) ?? { cpu: 0, gpu: 0 };
  writeCounts.set(buffer, counts);
  return counts;
}

/** Null while the buffer is all zero. */
function bytesOf(buffer: Buffer): RetainedBytes | null {
  const command = contentOf(buffer).steps[0]?.command;
  return command?.kind === 'bufferData' ? command.data : null;
}

function setBytes(buffer: Buffer, data: RetainedBytes | null): void {
  contentOf(buffer).uploaded(newStep({ kind: 'bufferData', buffer, size: buffer.size, usage: buffer.usage, data }));
}

/** The array of the buffer's copy, if no recorded draw needs it as it is. */
function writableArrayOf(buffer: Buffer): Uint8Array | null {
  return contentOf(buffer).steps[0]?.shared ? null : (bytesOf(buffer)?.array ?? null);
}

/** Starts a read-back's bookkeeping. Returns what to call with its bytes. */
export function expectBufferCopy(buffer: Buffer): (bytes: Uint8Array) => void {
  const counts = writeCountsOf(buffer);
  const { cpu, gpu } = counts;
  return (bytes) => {
    if (cpu !== counts.cpu) return;
    setBytes(buffer, new RetainedBytes(bytes));
    if (gpu !== counts.gpu) contentOf(buffer).dirtied();
  };
}

/** Follows what is written to buffers. Bytes are always copied: an app may reuse its array once the call returns. */
export class BufferWrites {
  constructor(
    private readonly frames: Frames,
    private readonly queue: ReadbackQueue,
  ) {}

  define(buffer: Buffer, size: number, usage: number): void {
    const reused = size === buffer.size && writableArrayOf(buffer)?.fill(0);
    buffer.size = size;
    buffer.usage = usage;
    this.queue.cancel(buffer);
    setBytes(buffer, reused ? new RetainedBytes(reused) : null);
    writeCountsOf(buffer).cpu++;
  }

  write(buffer: Buffer, offset: number, data: Uint8Array): void {
    if (!(offset >= 0 && offset + data.length <= buffer.size)) return;
    const content = contentOf(buffer);
    const whole = data.length === buffer.size;
    const wasDirty = content.state === 'gpuDirty';
    const incomplete = !whole && !this.isKnown(buffer);
    let bytes = bytesOf(buffer);
    if (!bytes || !writableArrayOf(buffer)) {
      bytes = new RetainedBytes((!whole && bytes?.array?.slice()) || new Uint8Array(buffer.size));
      setBytes(buffer, bytes);
    } else if (whole && wasDirty) {
      setBytes(buffer, bytes);
    }
    bytes.array?.set(data, offset);
    if (bytes.copied(whole ? data : null).origin) this.queue.addUpload(bytes);
    writeCountsOf(buffer).cpu++;
    if (incomplete) content.dirtied();
    // Part of a buffer whose copy the budget has evicted.
    if (incomplete && !wasDirty) this.writtenByGpu(buffer);
  }

  copy(source: Buffer, from: number, destination: Buffer, to: number, size: number): void {
    if (this.isKnown(source)) this.write(destination, to, this.read(source, from, size));
    else this.writtenByGpu(destination);
  }

  /** Whether `read` gives what the GPU has. */
  isKnown(buffer: Buffer): boolean {
    return contentOf(buffer).reproducible && !bytesOf(buffer)?.evicted;
  }

  read(buffer: Buffer, offset: number, length: number): Uint8Array {
    return bytesOf(buffer)?.array?.subarray(offset, offset + length) ?? new Uint8Array(length);
  }

  writtenByGpu(buffer: Buffer): void {
    const { frames } = this;
    frames.begin();
    this.receivedPixels(buffer);
    usageOf(buffer).writes.note(frames.frame, frames.now);
    this.queue.add(buffer);
  }

  /** What `readPixels` puts in a buffer matters only once the buffer is `used` for something else. */
  receivedPixels(buffer: Buffer): void {
    contentOf(buffer).dirtied();
    writeCountsOf(buffer).gpu++;
  }

  used(buffer: Buffer): void {
    if (contentOf(buffer).state === 'gpuDirty') this.queue.add(buffer);
  }
}
