import { Pace } from '../content/pace.ts';
import { newWrite, type Write } from '../content/write.ts';
import { GL, type Gl } from '../gl.ts';
import { KeptBytes } from '../sources/files.ts';
import { Resource } from './resource.ts';

/** A buffer's bytes are always copied: an app may reuse or drop its array the moment the call returns. */
export class Buffer extends Resource<WebGLBuffer> {
  /** Where it was first bound. That fixes whether it holds indices, and a driver may place it by that. */
  target = 0;
  usage: number = GL.STATIC_DRAW;
  size = 0;
  /** The GPU has written what `kept` lacks. */
  behind = false;
  /** Counts writes of each side, so that a read-back can tell whether it was overtaken. */
  cpuWrites = 0;
  gpuWrites = 0;
  /** How transform feedback has been writing it. */
  readonly pace = new Pace();
  /** Null while all zero. */
  kept: KeptBytes | null = null;
  private frozen: Write | null = null;

  constructor() {
    super('Buffer');
  }

  create(gl: Gl): WebGLBuffer {
    const real = gl.createBuffer();
    if (this.bound) for (const bound of [real, null]) gl.bindBuffer(this.target, bound);
    return real;
  }

  define(size: number, usage: number): void {
    if (size !== this.size || this.frozen || !this.kept?.data) this.kept = null;
    else this.kept.copied(null).data?.fill(0);
    this.frozen = null;
    this.size = size;
    this.usage = usage;
    this.behind = false;
    this.cpuWrites++;
  }

  /** Whether `read` gives what the GPU has. */
  get known(): boolean {
    return !this.behind && this.kept?.data !== null;
  }

  write(offset: number, data: Uint8Array): void {
    if (!(offset >= 0 && offset + data.length <= this.size)) return;
    const whole = data.length === this.size;
    this.behind = !whole && !this.known;
    let bytes = this.kept?.data;
    // A recorded draw may still need the bytes as they were.
    if (this.frozen || !this.kept || !bytes) {
      bytes = bytes && !whole ? bytes.slice() : new Uint8Array(this.size);
      this.kept = new KeptBytes(bytes);
    }
    bytes.set(data, offset);
    this.kept.copied(whole ? data : null);
    this.frozen = null;
    this.cpuWrites++;
  }

  /** Takes a read-back that began when the counts of writes were as given. */
  takeCopy(bytes: Uint8Array, cpuWrites: number, gpuWrites: number): void {
    if (cpuWrites !== this.cpuWrites) return;
    this.kept = new KeptBytes(bytes);
    this.frozen = null;
    this.behind = gpuWrites !== this.gpuWrites;
  }

  read(offset: number, length: number): Uint8Array {
    return this.kept?.data?.subarray(offset, offset + length) ?? new Uint8Array(length);
  }

  override writes(): readonly Write[] {
    if (!this.bound) return [];
    const { kept, size, usage, target } = this;
    this.frozen ??= newWrite({
      held: kept ?? undefined,
      run: (replay) => {
        replay.gl.bindBuffer(target, replay.real(this));
        if (kept?.data) replay.gl.bufferData(target, kept.data, usage);
        else replay.gl.bufferData(target, size, usage);
        replay.gl.bindBuffer(target, null);
      },
    });
    return [this.frozen];
  }
}

/** A buffer on an indexed binding point. Without a size it is the whole buffer. */
export interface BufferRange {
  readonly buffer: Buffer;
  readonly offset: number;
  readonly size?: number;
}
