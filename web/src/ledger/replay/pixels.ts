// Puts pixels that were read back into a subresource.
import type { Attachment } from '../state/framebuffer.ts';
import type { Subresource } from '../state/image-resource.ts';
import { TIGHT_PIXEL_STORE } from '../state/pixel-store.ts';
import { Texture } from '../state/texture.ts';
import { DEPTH_FORMATS, FLOATS, SRGB_ALPHA_EXT, STENCIL_FORMATS, type Transfer, viewAs } from '../webgl/formats.ts';
import { type Call, GL, invoke } from '../webgl/gl.ts';
import type { Rect } from '../webgl/rect.ts';
import { Blitter } from './blitter.ts';
import type { Pixels } from './commands.ts';
import { attach, bindTexture } from './configure.ts';
import type { Replay } from './replay.ts';

export const STENCIL_BITS = [0, 1, 2, 3, 4, 5, 6, 7];
/** With these, a texture of any size and format gives its texels as they are. */
export const EXACT_SAMPLING = [
  [GL.TEXTURE_MIN_FILTER, GL.NEAREST],
  [GL.TEXTURE_MAG_FILTER, GL.NEAREST],
  [GL.TEXTURE_WRAP_S, GL.CLAMP_TO_EDGE],
  [GL.TEXTURE_WRAP_T, GL.CLAMP_TO_EDGE],
];

export function pointOf({ aspect, internalFormat }: Subresource): number {
  if (aspect === 'colour') return GL.COLOR_ATTACHMENT0;
  if (DEPTH_FORMATS.has(internalFormat) && STENCIL_FORMATS.has(internalFormat)) return GL.DEPTH_STENCIL_ATTACHMENT;
  return aspect === 'depth' ? GL.DEPTH_ATTACHMENT : GL.STENCIL_ATTACHMENT;
}

export function bindSubresource(replay: Replay, target: number, subresource: Subresource): void {
  replay.gl.bindFramebuffer(replay.framebufferTarget(target), subresource.resource && replay.temporary('Framebuffer'));
  if (subresource.resource) attach(replay, target, pointOf(subresource), subresource as Attachment);
}

/** The format by which WebGL 1 knows a staging format. */
export function unsized(staging: number): number {
  return staging === GL.SRGB8_ALPHA8 || staging === SRGB_ALPHA_EXT ? SRGB_ALPHA_EXT : GL.RGBA;
}

/** A new texture of the subresource's size, left bound to unit 0. WebGL 1 needs the `type`. */
export function scratchTexture(
  replay: Replay,
  { width, height }: Subresource,
  internalFormat: number,
  type: number = GL.UNSIGNED_BYTE,
): WebGLTexture {
  const { gl } = replay;
  const texture = replay.temporary<WebGLTexture>('Texture');
  gl.bindTexture(GL.TEXTURE_2D, texture);
  const format = unsized(internalFormat);
  if (replay.webgl1) gl.texImage2D(GL.TEXTURE_2D, 0, format, width, height, 0, format, type, null);
  else gl.texStorage2D(GL.TEXTURE_2D, 1, internalFormat, width, height);
  for (const [name, value] of EXACT_SAMPLING) gl.texParameteri(GL.TEXTURE_2D, name, value);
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
  const { resource, aspect, internalFormat, type } = subresource;
  if (!(resource instanceof Texture) || aspect !== 'colour') return undefined;
  const fits =
    internalFormat === transfer.staging ||
    (internalFormat === GL.RGBA && type === transfer.type) ||
    (internalFormat === GL.RGBA16F && transfer === FLOATS);
  return fits ? resource : undefined;
}

export function writePixels(replay: Replay, subresource: Subresource, { transfer, rowsPerBand, bands }: Pixels): void {
  const { gl } = replay;
  const blitter = Blitter.of(replay);
  const { width, height, aspect } = subresource;
  const { staging, type } = transfer;
  const format = replay.webgl1 ? unsized(staging) : transfer.format;
  const direct = directTarget(subresource, transfer);
  replay.activateUnit(0);
  replay.setPixelStore(TIGHT_PIXEL_STORE);
  if (direct) bindTexture(replay, direct);
  const scratch = direct ? null : scratchTexture(replay, subresource, staging, type);
  for (const [band, { value }] of bands.entries()) {
    const y = band * rowsPerBand;
    const rows = Math.min(rowsPerBand, height - y);
    const data = viewAs(type, value as Uint8Array);
    const call = direct && subImageCall(direct, subresource, { x: 0, y, width, height: rows }, format, type);
    if (call) invoke(gl, call.method, [...call.args, data]);
    else gl.texSubImage2D(GL.TEXTURE_2D, 0, 0, y, width, rows, format, type, data);
  }
  if (direct) return;
  const { resource, level, layer } = subresource;
  if (replay.webgl1 && aspect === 'colour' && resource instanceof Texture) {
    // A copy reaches the formats that cannot be drawn into, too.
    gl.bindFramebuffer(GL.FRAMEBUFFER, replay.temporary('Framebuffer'));
    gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, scratch, 0);
    bindTexture(replay, resource);
    gl.copyTexSubImage2D(resource.imageTarget(layer), level, 0, 0, 0, 0, width, height);
    return;
  }
  replay.setSettings([]);
  bindSubresource(replay, GL.DRAW_FRAMEBUFFER, subresource);
  if (aspect === 'colour') {
    blitter.draw('colour', width, height, transfer.prefix);
  } else if (aspect === 'depth') {
    gl.enable(GL.DEPTH_TEST);
    gl.depthFunc(GL.ALWAYS);
    blitter.draw('bytesToDepth', width, height);
  } else {
    gl.clear(GL.STENCIL_BUFFER_BIT);
    gl.enable(GL.STENCIL_TEST);
    gl.stencilFunc(GL.ALWAYS, 0xff, 0xff);
    gl.stencilOp(GL.KEEP, GL.KEEP, GL.REPLACE);
    for (const bit of STENCIL_BITS) {
      gl.stencilMask(1 << bit);
      blitter.draw('bytesToStencilBit', width, height, '', bit);
    }
  }
}
