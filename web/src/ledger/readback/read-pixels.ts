// Starts to read a subresource's pixels. Depth and stencil travel as bytes, by way of a draw.
import { BLIT_SHADERS, Blitter } from '../replay/blitter.ts';
import type { Pixels } from '../replay/commands.ts';
import { bindSubresource, pointOf, STENCIL_BITS, scratchTexture } from '../replay/pixels.ts';
import type { Replay } from '../replay/replay.ts';
import { ASPECT_BITS, type Subresource } from '../state/image-resource.ts';
import { FLOATS, HALF_FLOATS, pixelBytes, type Transfer } from '../webgl/formats.ts';
import { GL } from '../webgl/gl.ts';
import { Readback } from './readback.ts';

/** Each band is taken from the GPU in a task of its own, in about a millisecond. */
export const BAND_BYTES = 2 * 2 ** 20;

/** Blits the subresource to single samples in a new framebuffer, which it leaves bound. Depth lands in a texture. */
function resolve(replay: Replay, subresource: Subresource): WebGLTexture | null {
  const { gl } = replay;
  const { width, height, aspect } = subresource;
  const internalFormat =
    subresource.internalFormat === GL.DEPTH_STENCIL ? GL.DEPTH24_STENCIL8 : subresource.internalFormat;
  const framebuffer = replay.temporary<WebGLFramebuffer>('Framebuffer');
  const texture = aspect === 'depth' ? scratchTexture(replay, subresource, internalFormat) : null;
  gl.bindFramebuffer(GL.DRAW_FRAMEBUFFER, framebuffer);
  if (texture) {
    gl.framebufferTexture2D(GL.DRAW_FRAMEBUFFER, pointOf(subresource), GL.TEXTURE_2D, texture, 0);
  } else {
    const renderbuffer = replay.temporary<WebGLRenderbuffer>('Renderbuffer');
    gl.bindRenderbuffer(GL.RENDERBUFFER, renderbuffer);
    gl.renderbufferStorage(GL.RENDERBUFFER, internalFormat, width, height);
    gl.framebufferRenderbuffer(GL.DRAW_FRAMEBUFFER, pointOf(subresource), GL.RENDERBUFFER, renderbuffer);
  }
  gl.blitFramebuffer(0, 0, width, height, 0, 0, width, height, ASPECT_BITS[aspect], GL.NEAREST);
  gl.bindFramebuffer(GL.READ_FRAMEBUFFER, framebuffer);
  return texture;
}

/** Draws resolved depth or stencil as bytes into a colour attachment of the bound framebuffer. */
function toBytes(replay: Replay, subresource: Subresource, depth: WebGLTexture | null): void {
  const { gl } = replay;
  const blitter = Blitter.of(replay);
  const bytes = scratchTexture(replay, subresource, GL.RGBA8);
  if (depth) gl.bindFramebuffer(GL.FRAMEBUFFER, replay.temporary('Framebuffer'));
  gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, bytes, 0);
  gl.bindTexture(GL.TEXTURE_2D, depth);
  if (depth) {
    blitter.draw(BLIT_SHADERS.depthToBytes, subresource.width, subresource.height);
    return;
  }
  gl.enable(GL.STENCIL_TEST);
  gl.enable(GL.BLEND);
  gl.blendFunc(GL.ONE, GL.ONE);
  for (const bit of STENCIL_BITS) {
    gl.stencilFunc(GL.NOTEQUAL, 0, 1 << bit);
    blitter.draw(BLIT_SHADERS.stencilBitToBytes, subresource.width, subresource.height, '', bit);
  }
  replay.setSettings([]);
}

/** Whether a context reads half floats as they are. Asking waits for the GPU, so each is asked once. */
const readsHalfFloats = new WeakMap<object, boolean>();

function transferFor({ gl }: Replay, subresource: Subresource): Transfer {
  const transfer = subresource.transfer as Transfer;
  if (transfer !== HALF_FLOATS) return transfer;
  if (subresource.internalFormat !== GL.RGBA16F) return FLOATS;
  if (!readsHalfFloats.has(gl))
    readsHalfFloats.set(gl, gl.getParameter(GL.IMPLEMENTATION_COLOR_READ_TYPE) === GL.HALF_FLOAT);
  return readsHalfFloats.get(gl) ? HALF_FLOATS : FLOATS;
}

export function startReading(replay: Replay, subresource: Subresource): Pixels<Readback> {
  const { gl } = replay;
  const { width, height } = subresource;
  bindSubresource(replay, GL.READ_FRAMEBUFFER, subresource);
  if (subresource.aspect !== 'colour') toBytes(replay, subresource, resolve(replay, subresource));
  else if (subresource.samples) resolve(replay, subresource);
  const transfer = transferFor(replay, subresource);
  const rowBytes = width * pixelBytes(transfer.format, transfer.type);
  const rowsPerBand = Math.ceil(BAND_BYTES / rowBytes);
  const bands = Array.from({ length: Math.ceil(height / rowsPerBand) }, (_, band) => {
    const y = band * rowsPerBand;
    const rows = Math.min(rowsPerBand, height - y);
    return new Readback(gl, rows * rowBytes, () => gl.readPixels(0, y, width, rows, transfer.format, transfer.type, 0));
  });
  return { transfer, rowsPerBand, bands };
}
