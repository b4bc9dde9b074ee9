import { GL, type Gl } from '../webgl/gl.ts';

const MARK = new TextEncoder().encode('SceneRevive mark');

/**
 * Bytes on their way from the GPU, in a pixel buffer. A read that races a GPU crash gives nothing while the context
 * still looks alive, so the buffer is marked at both ends: the read must overwrite the first mark and deliver the last.
 */
export class Readback {
  private readonly buffer: WebGLBuffer;

  /** `fill` writes `length` bytes to the start of the buffer on `PIXEL_PACK_BUFFER`. */
  constructor(
    private readonly gl: Gl,
    private readonly length: number,
    fill: () => void,
  ) {
    this.buffer = gl.createBuffer();
    gl.bindBuffer(GL.PIXEL_PACK_BUFFER, this.buffer);
    gl.bufferData(GL.PIXEL_PACK_BUFFER, length + MARK.length, GL.STREAM_READ);
    for (const offset of [0, length]) gl.bufferSubData(GL.PIXEL_PACK_BUFFER, offset, MARK);
    fill();
  }

  /** Call once the GPU has finished. `bound` is what the app has on `COPY_READ_BUFFER`. Null if the read failed. */
  take(bound: WebGLBuffer | null): Uint8Array | null {
    const { gl, length } = this;
    const bytes = new Uint8Array(length + MARK.length);
    gl.bindBuffer(GL.COPY_READ_BUFFER, this.buffer);
    gl.getBufferSubData(GL.COPY_READ_BUFFER, 0, bytes);
    gl.bindBuffer(GL.COPY_READ_BUFFER, bound);
    const marked = (offset: number, count: number): boolean =>
      MARK.subarray(0, count).every((byte, at) => bytes[offset + at] === byte);
    const unwritten = length >= 4 && marked(0, length);
    return marked(length, MARK.length) && !unwritten ? bytes.subarray(0, length) : null;
  }

  discard(): void {
    this.gl.deleteBuffer(this.buffer);
  }
}
