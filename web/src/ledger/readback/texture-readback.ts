// WebGL 1 has no pixel buffers. Pixels are set aside in a texture, and taking them waits for the GPU.
import type { ShadowState } from '../state/shadow-state.ts';
import { pixelBytes, SRGB_ALPHA_EXT, viewAs } from '../webgl/formats.ts';
import { bytesOf, GL, type Gl } from '../webgl/gl.ts';
import { isMarked, MARK } from './readback.ts';

/** The smallest pixel, of three channels, holds this much of the mark. */
const MARKED_BYTES = 3;

/** Exact for floats that were half floats. The factor moves the exponent to where a half float has it. */
function toHalfFloats(floats: Float32Array): Uint16Array {
  const bits = new Int32Array(floats.buffer);
  const halves = new Uint16Array(floats.length);
  for (let at = 0; at < floats.length; at++) {
    floats[at] *= 2 ** -112;
    halves[at] = ((bits[at] >> 16) & 0x8000) | ((bits[at] >> 13) & 0x7fff);
  }
  return halves;
}

/** Four channels of `type` from the bound framebuffer. Null if the read raced a GPU crash, and so did not reach the end. */
function readRows(gl: Gl, y: number, width: number, rows: number, type: number): Uint8Array | null {
  const readType = type === GL.UNSIGNED_BYTE ? type : GL.FLOAT;
  const bytes = new Uint8Array(width * rows * pixelBytes(GL.RGBA, readType));
  const pixels = viewAs(readType, bytes);
  bytes.set(MARK.subarray(0, 4), bytes.length - 4);
  gl.readPixels(0, y, width, rows, GL.RGBA, readType, pixels);
  if (isMarked(bytes, bytes.length - 4, 4)) return null;
  return type === readType ? bytes : bytesOf(toHalfFloats(pixels as Float32Array));
}

/** Rows of the bound framebuffer, as they are now. They begin with a mark that the copy must erase. */
export class TextureReadback {
  readonly length: number;
  private texture: WebGLTexture | null = null;
  private bytes: Uint8Array | null = null;

  constructor(
    private readonly gl: Gl,
    y: number,
    private readonly width: number,
    private readonly rows: number,
    format: number,
    private readonly type: number,
  ) {
    this.length = width * rows * pixelBytes(GL.RGBA, type);
    // WebGL 1 cannot copy sRGB, so that is read at once.
    if (format === SRGB_ALPHA_EXT) {
      this.bytes = readRows(gl, y, width, rows, type);
      return;
    }
    this.texture = gl.createTexture();
    gl.bindTexture(GL.TEXTURE_2D, this.texture);
    gl.texImage2D(GL.TEXTURE_2D, 0, format, width, rows, 0, format, type, null);
    gl.texSubImage2D(GL.TEXTURE_2D, 0, 0, 0, 1, 1, format, type, viewAs(type, MARK));
    gl.copyTexSubImage2D(GL.TEXTURE_2D, 0, 0, 0, 0, y, width, rows);
  }

  /** Null if the copy or the read failed. */
  take({ bindings, pixelStore }: ShadowState): Uint8Array | null {
    const { gl, texture } = this;
    if (!texture) return this.bytes;
    const framebuffer = gl.createFramebuffer();
    gl.bindFramebuffer(GL.FRAMEBUFFER, framebuffer);
    gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, texture, 0);
    gl.pixelStorei(GL.PACK_ALIGNMENT, 1);
    const bytes = readRows(gl, 0, this.width, this.rows, this.type);
    gl.pixelStorei(GL.PACK_ALIGNMENT, pixelStore[GL.PACK_ALIGNMENT]);
    gl.bindFramebuffer(GL.FRAMEBUFFER, bindings.drawFramebuffer.real);
    gl.deleteFramebuffer(framebuffer);
    this.discard();
    return bytes && !isMarked(bytes, 0, MARKED_BYTES) ? bytes : null;
  }

  discard(): void {
    this.gl.deleteTexture(this.texture);
    this.texture = null;
  }
}
