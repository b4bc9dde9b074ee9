// Starts to read a subresource's pixels. Depth and stencil travel as bytes, by way of a draw.
import { Blitter } from '../replay/blitter.ts';
import type { Pixels } from '../replay/commands.ts';
import { bindTexture } from '../replay/configure.ts';
import { bindSubresource, EXACT_SAMPLING, pointOf, STENCIL_BITS, scratchTexture, unsized } from '../replay/pixels.ts';
import type { Replay } from '../replay/replay.ts';
import { ASPECT_BITS, type Subresource } from '../state/image-resource.ts';
import { parameterOf, type Texture } from '../state/texture.ts';
import {
  FLOATS,
  HALF_FLOAT_OES,
  HALF_FLOATS,
  HALF_FLOATS_OES,
  pixelBytes,
  SAMPLED,
  type Transfer,
} from '../webgl/formats.ts';
import { GL } from '../webgl/gl.ts';
import { Readback } from './readback.ts';
import { TextureReadback } from './texture-readback.ts';

export type Band = Readback | TextureReadback;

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

/** Draws a texture, or else the bound stencil, as bytes into a colour attachment of a framebuffer that it leaves bound. */
function toBytes(replay: Replay, subresource: Subresource, texture: WebGLTexture | null): void {
  const { gl } = replay;
  const blitter = Blitter.of(replay);
  const bytes = scratchTexture(replay, subresource, GL.RGBA8);
  if (texture) gl.bindFramebuffer(GL.FRAMEBUFFER, replay.temporary('Framebuffer'));
  gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, bytes, 0);
  gl.bindTexture(GL.TEXTURE_2D, texture);
  if (texture) {
    blitter.draw(subresource.aspect === 'depth' ? 'depthToBytes' : 'colour', subresource.width, subresource.height);
    return;
  }
  gl.enable(GL.STENCIL_TEST);
  gl.enable(GL.BLEND);
  gl.blendFunc(GL.ONE, GL.ONE);
  for (const bit of STENCIL_BITS) {
    gl.stencilFunc(GL.NOTEQUAL, 0, 1 << bit);
    blitter.draw('stencilBitToBytes', subresource.width, subresource.height, '', bit);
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

function inBands<T>(
  { width, height }: Subresource,
  transfer: Transfer,
  readType: number,
  start: (y: number, rows: number) => T,
): Pixels<T> {
  const rowsPerBand = Math.ceil(BAND_BYTES / (width * pixelBytes(transfer.format, readType)));
  const bands = Array.from({ length: Math.ceil(height / rowsPerBand) }, (_, band) =>
    start(band * rowsPerBand, Math.min(rowsPerBand, height - band * rowsPerBand)),
  );
  return { transfer, rowsPerBand, bands };
}

/** WebGL 1 has neither a blit nor sampler objects, so the app's own texture is sampled. */
function sampleToBytes(replay: Replay, subresource: Subresource): void {
  const { gl } = replay;
  const texture = subresource.resource as Texture;
  bindTexture(replay, texture);
  for (const [name, value] of EXACT_SAMPLING) gl.texParameteri(GL.TEXTURE_2D, name, value);
  toBytes(replay, subresource, texture.real);
  for (const [name] of EXACT_SAMPLING) gl.texParameteri(GL.TEXTURE_2D, name, parameterOf(texture.parameters, name));
}

function startReadingWebGL1(replay: Replay, subresource: Subresource): Pixels<TextureReadback> {
  const { gl } = replay;
  const { aspect, internalFormat, width } = subresource;
  let transfer = subresource.transfer as Transfer;
  if (transfer === HALF_FLOATS) transfer = HALF_FLOATS_OES;
  if (aspect === 'depth' || transfer === SAMPLED) sampleToBytes(replay, subresource);
  else bindSubresource(replay, GL.FRAMEBUFFER, subresource);
  if (aspect === 'stencil') toBytes(replay, subresource, null);
  // A copy may have no channel that its source lacks. In WebGL 1 only the canvas's pixels go by RGBA8.
  const opaque =
    internalFormat === GL.RGBA8
      ? !gl.getContextAttributes()?.alpha
      : internalFormat === GL.RGB || internalFormat === GL.RGB565;
  const format = opaque ? GL.RGB : unsized(transfer.staging);
  const { type } = transfer;
  return inBands(
    subresource,
    transfer,
    type === HALF_FLOAT_OES ? GL.FLOAT : type,
    (y, rows) => new TextureReadback(gl, y, width, rows, format, type),
  );
}

export function startReading(replay: Replay, subresource: Subresource): Pixels<Band> {
  if (replay.webgl1) return startReadingWebGL1(replay, subresource);
  const { gl } = replay;
  const { width } = subresource;
  bindSubresource(replay, GL.READ_FRAMEBUFFER, subresource);
  if (subresource.aspect !== 'colour') toBytes(replay, subresource, resolve(replay, subresource));
  else if (subresource.samples) resolve(replay, subresource);
  const transfer = transferFor(replay, subresource);
  const { format, type } = transfer;
  const rowBytes = width * pixelBytes(format, type);
  return inBands(
    subresource,
    transfer,
    type,
    (y, rows) => new Readback(gl, rows * rowBytes, () => gl.readPixels(0, y, width, rows, format, type, 0)),
  );
}
