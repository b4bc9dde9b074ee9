import { GL, type Gl } from '../webgl/gl.ts';

export const MARK = new TextEncoder().encode('SceneRevive mark');

export function isMarked(bytes: Uint8Array, offset: number, count = MARK.length): boolean {
  return MARK.subarray(0, count).every((byte, at) => bytes[offset + at] === byte);
}

/** Bytes that have been set aside on the GPU, and wait there to be taken. They begin with a mark that `fill` must erase. */
export class Readback {
  readonly buffer: WebGLBuffer;

  /** `fill` writes `length` bytes to the start of the buffer on `PIXEL_PACK_BUFFER`. */
  constructor(
    private readonly gl: Gl,
    readonly length: number,
    fill: () => void,
  ) {
    this.buffer = gl.createBuffer();
    gl.bindBuffer(GL.PIXEL_PACK_BUFFER, this.buffer);
    gl.bufferData(GL.PIXEL_PACK_BUFFER, Math.max(length, MARK.length), GL.STREAM_COPY);
    gl.bufferSubData(GL.PIXEL_PACK_BUFFER, 0, MARK);
    fill();
  }

  discard(): void {
    this.gl.deleteBuffer(this.buffer);
  }
}

/**
 * Brings a few read-backs to the page. The browser keeps shared memory for the largest such buffer for good, so each
 * is small. A read that races a GPU crash gives nothing while the context still looks alive, so it ends in a mark.
 */
export class ReadbackTransfer {
  private readonly buffer: WebGLBuffer;
  private readonly length: number;

  /** It changes the bindings of `COPY_READ_BUFFER` and `COPY_WRITE_BUFFER`, as `take` does. */
  constructor(
    private readonly gl: Gl,
    private readonly readbacks: readonly Readback[],
  ) {
    this.length = readbacks.reduce((sum, { length }) => sum + length, 0);
    this.buffer = gl.createBuffer();
    gl.bindBuffer(GL.COPY_WRITE_BUFFER, this.buffer);
    gl.bufferData(GL.COPY_WRITE_BUFFER, this.length + MARK.length, GL.STREAM_READ);
    gl.bufferSubData(GL.COPY_WRITE_BUFFER, this.length, MARK);
    let at = 0;
    for (const { buffer, length } of readbacks) {
      gl.bindBuffer(GL.COPY_READ_BUFFER, buffer);
      gl.copyBufferSubData(GL.COPY_READ_BUFFER, GL.COPY_WRITE_BUFFER, 0, at, length);
      at += length;
    }
  }

  /** One array for each read-back, with a buffer of its own, or null where the read failed. */
  take(): (Uint8Array | null)[] {
    const { gl, readbacks } = this;
    const all = new Uint8Array(this.length + MARK.length);
    gl.bindBuffer(GL.COPY_READ_BUFFER, this.buffer);
    gl.getBufferSubData(GL.COPY_READ_BUFFER, 0, all);
    const arrived = isMarked(all, this.length);
    let end = 0;
    return readbacks.map(({ length }) => {
      const start = end;
      end += length;
      if (!arrived || (length >= 4 && isMarked(all, start, length))) return null;
      return readbacks.length === 1 ? all.subarray(0, end) : all.slice(start, end);
    });
  }

  discard(): void {
    this.gl.deleteBuffer(this.buffer);
  }
}
