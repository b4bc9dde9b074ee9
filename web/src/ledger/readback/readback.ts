import { copyOf, giveBack, takeArray } from '../memory/array-pool.ts';
import { GL, type Gl } from '../webgl/gl.ts';

export const MARK = new TextEncoder().encode('SceneRevive mark');

export function isMarked(bytes: Uint8Array, offset: number, count = MARK.length): boolean {
  return MARK.subarray(0, count).every((byte, at) => bytes[offset + at] === byte);
}

/** Bytes that have been set aside on the GPU, and wait there to be taken. They begin with a mark that `fill` must erase. */
export class Readback {
  readonly buffer: WebGLBuffer;

  /** `fill` writes `length` bytes to the start of the buffer on `target`. Indices can be copied only to indices. */
  constructor(
    private readonly gl: Gl,
    readonly length: number,
    fill: () => void,
    readonly target: number = GL.PIXEL_PACK_BUFFER,
  ) {
    this.buffer = gl.createBuffer();
    gl.bindBuffer(target, this.buffer);
    gl.bufferData(target, Math.max(length, MARK.length), GL.STREAM_COPY);
    gl.bufferSubData(target, 0, MARK);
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

  /** The read-backs have one target. It changes the bindings for copying, as `take` does, and of the vertex array. */
  constructor(
    private readonly gl: Gl,
    private readonly readbacks: readonly Readback[],
  ) {
    this.length = readbacks.reduce((sum, { length }) => sum + length, 0);
    this.buffer = gl.createBuffer();
    const indices = readbacks[0].target === GL.ELEMENT_ARRAY_BUFFER;
    if (indices) {
      // Its first binding decides what it can hold, and this one belongs to a vertex array.
      const vertexArray = gl.createVertexArray();
      gl.bindVertexArray(vertexArray);
      gl.bindBuffer(GL.ELEMENT_ARRAY_BUFFER, this.buffer);
      gl.deleteVertexArray(vertexArray);
    }
    gl.bindBuffer(GL.COPY_WRITE_BUFFER, this.buffer);
    // Chromium raises errors of its own when it makes its copy of indices that are for reading.
    gl.bufferData(GL.COPY_WRITE_BUFFER, this.length + MARK.length, indices ? GL.STREAM_COPY : GL.STREAM_READ);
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
    const all = takeArray(this.length + MARK.length).fill(0, this.length);
    gl.bindBuffer(GL.COPY_READ_BUFFER, this.buffer);
    gl.getBufferSubData(GL.COPY_READ_BUFFER, 0, all);
    const arrived = isMarked(all, this.length);
    let end = 0;
    const parts = readbacks.map(({ length }) => {
      const start = end;
      end += length;
      if (!arrived || (length >= 4 && isMarked(all, start, length))) return null;
      return readbacks.length === 1 ? all.subarray(0, end) : copyOf(all.subarray(start, end));
    });
    if (readbacks.length > 1) giveBack(all.buffer);
    return parts;
  }

  discard(): void {
    this.gl.deleteBuffer(this.buffer);
  }
}
