// Puts pixels that were read back into a subresource.
import type { Attachment } from '../state/framebuffer.ts';
import type { Subresource } from '../state/image-resource.ts';
import { TIGHT_PIXEL_STORE } from '../state/pixel-store.ts';
import { Texture } from '../state/texture.ts';
import { DEPTH_FORMATS, FLOATS, STENCIL_FORMATS, type Transfer, viewAs } from '../webgl/formats.ts';
import { type Call, GL, invoke } from '../webgl/gl.ts';
import type { Rect } from '../webgl/rect.ts';
import { BLIT_SHADERS, Blitter } from './blitter.ts';
import type { Pixels } from './commands.ts';
import { attach, bindTexture } from './configure.ts';
import type { Replay } from './replay.ts';

export const STENCIL_BITS = [0, 1, 2, 3, 4, 5, 6, 7];

export function pointOf({ aspect, internalFormat }: Subresource): number {
  if (aspect === 'colour') return GL.COLOR_ATTACHMENT0;
  if (DEPTH_FORMATS.has(internalFormat) && STENCIL_FORMATS.has(internalFormat)) return GL.DEPTH_STENCIL_ATTACHMENT;
  return aspect === 'depth' ? GL.DEPTH_ATTACHMENT : GL.STENCIL_ATTACHMENT;
}

export function bindSubresource(replay: Replay, target: number, subresource: Subresource): void {
  replay.gl.bindFramebuffer(target, subresource.resource && replay.temporary('Framebuffer'));
  if (subresource.resource) attach(replay, target, pointOf(subresource), subresource as Attachment);
}

/** A new texture of the subresource's size, left bound to unit 0. */
export function scratchTexture(replay: Replay, { width, height }: Subresource, internalFormat: number): WebGLTexture {
  const { gl } = replay;
  const texture = replay.temporary<WebGLTexture>('Texture');
  gl.bindTexture(GL.TEXTURE_2D, texture);
  gl.texStorage2D(GL.TEXTURE_2D, 1, internalFormat, width, height);
  for (const filter of [GL.TEXTURE_MIN_FILTER, GL.TEXTURE_MAG_FILTER])
    gl.texParameteri(GL.TEXTURE_2D, filter, GL.NEAREST);
  return texture;
}

/** The call that uploads a rectangle into one layer of the bound texture, without its last argument. */
export function subImageCall(
  texture: Texture,
  { level, layer }: Subresource,
  { x, y, width, height }: Rect,
  format: number,
  type: number,
): Call {
  return texture.layered
    ? { method: 'texSubImage3D', args: [texture.target, level, x, y, layer, width, height, 1, format, type] }
    : { method: 'texSubImage2D', args: [texture.imageTarget(layer), level, x, y, width, height, format, type] };
}

/** The subresource's texture, if that takes the pixels as they were read. Anything else takes them by a draw. */
export function directTarget(subresource: Subresource, transfer: Transfer): Texture | undefined {
  const { resource, aspect, internalFormat, level } = subresource;
  if (!(resource instanceof Texture) || aspect !== 'colour') return undefined;
  const fits =
    internalFormat === transfer.staging ||
    (internalFormat === GL.RGBA && resource.encodings[level]?.[1] === transfer.type) ||
    (internalFormat === GL.RGBA16F && transfer === FLOATS);
  return fits ? resource : undefined;
}

export function writePixels(replay: Replay, subresource: Subresource, { transfer, rowsPerBand, bands }: Pixels): void {
  const { gl } = replay;
  const blitter = Blitter.of(replay);
  const { width, height, aspect } = subresource;
  const { format, type } = transfer;
  const direct = directTarget(subresource, transfer);
  replay.activateUnit(0);
  replay.setPixelStore(TIGHT_PIXEL_STORE);
  if (direct) bindTexture(replay, direct);
  else scratchTexture(replay, subresource, transfer.staging);
  for (const [band, { value }] of bands.entries()) {
    const y = band * rowsPerBand;
    const rows = Math.min(rowsPerBand, height - y);
    const data = viewAs(type, value as Uint8Array);
    const call = direct && subImageCall(direct, subresource, { x: 0, y, width, height: rows }, format, type);
    if (call) invoke(gl, call.method, [...call.args, data]);
    else gl.texSubImage2D(GL.TEXTURE_2D, 0, 0, y, width, rows, format, type, data);
  }
  if (direct) return;
  replay.setSettings([]);
  bindSubresource(replay, GL.DRAW_FRAMEBUFFER, subresource);
  if (aspect === 'colour') {
    blitter.draw(BLIT_SHADERS.colour, width, height, transfer.prefix);
  } else if (aspect === 'depth') {
    gl.enable(GL.DEPTH_TEST);
    gl.depthFunc(GL.ALWAYS);
    blitter.draw(BLIT_SHADERS.bytesToDepth, width, height);
  } else {
    gl.clear(GL.STENCIL_BUFFER_BIT);
    gl.enable(GL.STENCIL_TEST);
    gl.stencilFunc(GL.ALWAYS, 0xff, 0xff);
    gl.stencilOp(GL.KEEP, GL.KEEP, GL.REPLACE);
    for (const bit of STENCIL_BITS) {
      gl.stencilMask(1 << bit);
      blitter.draw(BLIT_SHADERS.bytesToStencilBit, width, height, '', bit);
    }
  }
}
