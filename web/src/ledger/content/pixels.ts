// Moves a surface's pixels off the GPU and back. Depth and stencil travel as bytes, by way of a draw.
import { GL } from '../gl.ts';
import { type Attachment, attach, imageTarget } from '../objects/framebuffer.ts';
import { Texture } from '../objects/texture.ts';
import type { Replay } from '../replay.ts';
import { TIGHT_PIXEL_STORE } from '../settings.ts';
import { Download } from './download.ts';
import { DEPTH_FORMATS, FLOATS, HALF_FLOATS, pixelBytes, STENCIL_FORMATS, type Transfer, viewAs } from './formats.ts';
import { BRUSHES } from './painter.ts';
import { ASPECT_BITS, type Surface } from './surface.ts';

/** Each band is taken from the GPU in a task of its own, in about a millisecond. */
const BAND_BYTES = 2 * 2 ** 20;
const STENCIL_BITS = [0, 1, 2, 3, 4, 5, 6, 7];

/** A surface's rows from the bottom up, in bands of equal height. */
export interface Pixels<Band = Uint8Array> {
  readonly transfer: Transfer;
  readonly rowsPerBand: number;
  readonly bands: readonly Band[];
}

function pointOf({ aspect, internalFormat }: Surface): number {
  if (aspect === 'colour') return GL.COLOR_ATTACHMENT0;
  if (DEPTH_FORMATS.has(internalFormat) && STENCIL_FORMATS.has(internalFormat)) return GL.DEPTH_STENCIL_ATTACHMENT;
  return aspect === 'depth' ? GL.DEPTH_ATTACHMENT : GL.STENCIL_ATTACHMENT;
}

function bindSurface(replay: Replay, target: number, surface: Surface): void {
  replay.gl.bindFramebuffer(target, surface.store && replay.temporary('Framebuffer'));
  if (surface.store) attach(replay, target, pointOf(surface), surface as Attachment);
}

/** A new texture of the surface's size, left bound to unit 0. */
function scratchTexture(replay: Replay, { width, height }: Surface, internalFormat: number): WebGLTexture {
  const { gl } = replay;
  const texture = replay.temporary<WebGLTexture>('Texture');
  gl.bindTexture(GL.TEXTURE_2D, texture);
  gl.texStorage2D(GL.TEXTURE_2D, 1, internalFormat, width, height);
  for (const filter of [GL.TEXTURE_MIN_FILTER, GL.TEXTURE_MAG_FILTER])
    gl.texParameteri(GL.TEXTURE_2D, filter, GL.NEAREST);
  return texture;
}

/** Blits the surface to single samples in a new framebuffer, which it leaves bound. Depth lands in a texture. */
function resolve(replay: Replay, surface: Surface): WebGLTexture | null {
  const { gl } = replay;
  const { width, height, aspect } = surface;
  const internalFormat = surface.internalFormat === GL.DEPTH_STENCIL ? GL.DEPTH24_STENCIL8 : surface.internalFormat;
  const framebuffer = replay.temporary<WebGLFramebuffer>('Framebuffer');
  const texture = aspect === 'depth' ? scratchTexture(replay, surface, internalFormat) : null;
  gl.bindFramebuffer(GL.DRAW_FRAMEBUFFER, framebuffer);
  if (texture) {
    gl.framebufferTexture2D(GL.DRAW_FRAMEBUFFER, pointOf(surface), GL.TEXTURE_2D, texture, 0);
  } else {
    const renderbuffer = replay.temporary<WebGLRenderbuffer>('Renderbuffer');
    gl.bindRenderbuffer(GL.RENDERBUFFER, renderbuffer);
    gl.renderbufferStorage(GL.RENDERBUFFER, internalFormat, width, height);
    gl.framebufferRenderbuffer(GL.DRAW_FRAMEBUFFER, pointOf(surface), GL.RENDERBUFFER, renderbuffer);
  }
  gl.blitFramebuffer(0, 0, width, height, 0, 0, width, height, ASPECT_BITS[aspect], GL.NEAREST);
  gl.bindFramebuffer(GL.READ_FRAMEBUFFER, framebuffer);
  return texture;
}

/** Draws resolved depth or stencil as bytes into a colour attachment of the bound framebuffer. */
function toBytes(replay: Replay, surface: Surface, depth: WebGLTexture | null): void {
  const { gl, painter } = replay;
  const bytes = scratchTexture(replay, surface, GL.RGBA8);
  if (depth) gl.bindFramebuffer(GL.FRAMEBUFFER, replay.temporary('Framebuffer'));
  gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, bytes, 0);
  gl.bindTexture(GL.TEXTURE_2D, depth);
  if (depth) {
    painter.paint(BRUSHES.depthToBytes, surface.width, surface.height);
    return;
  }
  gl.enable(GL.STENCIL_TEST);
  gl.enable(GL.BLEND);
  gl.blendFunc(GL.ONE, GL.ONE);
  for (const bit of STENCIL_BITS) {
    gl.stencilFunc(GL.NOTEQUAL, 0, 1 << bit);
    painter.paint(BRUSHES.stencilBitToBytes, surface.width, surface.height, '', bit);
  }
  replay.set([]);
}

/** Whether a context reads half floats as they are. Asking waits for the GPU, so each is asked once. */
const readsHalfFloats = new WeakMap<object, boolean>();

function transferFor({ gl }: Replay, surface: Surface): Transfer {
  const transfer = surface.transfer as Transfer;
  if (transfer !== HALF_FLOATS) return transfer;
  if (surface.internalFormat !== GL.RGBA16F) return FLOATS;
  if (!readsHalfFloats.has(gl))
    readsHalfFloats.set(gl, gl.getParameter(GL.IMPLEMENTATION_COLOR_READ_TYPE) === GL.HALF_FLOAT);
  return readsHalfFloats.get(gl) ? HALF_FLOATS : FLOATS;
}

export function startReading(replay: Replay, surface: Surface): Pixels<Download> {
  const { gl } = replay;
  const { width, height } = surface;
  bindSurface(replay, GL.READ_FRAMEBUFFER, surface);
  if (surface.aspect !== 'colour') toBytes(replay, surface, resolve(replay, surface));
  else if (surface.samples) resolve(replay, surface);
  const transfer = transferFor(replay, surface);
  const rowBytes = width * pixelBytes(transfer.format, transfer.type);
  const rowsPerBand = Math.ceil(BAND_BYTES / rowBytes);
  const bands = Array.from({ length: Math.ceil(height / rowsPerBand) }, (_, band) => {
    const y = band * rowsPerBand;
    const rows = Math.min(rowsPerBand, height - y);
    return new Download(gl, rows * rowBytes, () => gl.readPixels(0, y, width, rows, transfer.format, transfer.type, 0));
  });
  return { transfer, rowsPerBand, bands };
}

/** Uploads a rectangle into one layer of the bound texture. */
export function uploadRect(
  { gl }: Replay,
  texture: Texture,
  { level, layer }: Surface,
  [x, y, width, height, format, type]: number[],
  bytes: Uint8Array,
): void {
  const data = viewAs(type, bytes);
  if (texture.layered) gl.texSubImage3D(texture.target, level, x, y, layer, width, height, 1, format, type, data);
  else gl.texSubImage2D(imageTarget(texture, layer), level, x, y, width, height, format, type, data);
}

/** The surface's texture, if that takes the pixels as they were read. Anything else takes them by a draw. */
export function directTarget(surface: Surface, transfer: Transfer): Texture | undefined {
  const { store, aspect, internalFormat, level } = surface;
  if (!(store instanceof Texture) || aspect !== 'colour') return undefined;
  const fits =
    internalFormat === transfer.staging ||
    (internalFormat === GL.RGBA && store.encodings[level]?.[1] === transfer.type) ||
    (internalFormat === GL.RGBA16F && transfer === FLOATS);
  return fits ? store : undefined;
}

export function putBack(replay: Replay, surface: Surface, { transfer, rowsPerBand, bands }: Pixels): void {
  const { gl, painter } = replay;
  const { width, height, aspect } = surface;
  const { format, type } = transfer;
  const direct = directTarget(surface, transfer);
  replay.unit(0);
  replay.store(TIGHT_PIXEL_STORE);
  if (direct) direct.bind(replay);
  else scratchTexture(replay, surface, transfer.staging);
  for (const [band, bytes] of bands.entries()) {
    const y = band * rowsPerBand;
    const rows = Math.min(rowsPerBand, height - y);
    if (direct) uploadRect(replay, direct, surface, [0, y, width, rows, format, type], bytes);
    else gl.texSubImage2D(GL.TEXTURE_2D, 0, 0, y, width, rows, format, type, viewAs(type, bytes));
  }
  if (direct) return;
  replay.set([]);
  bindSurface(replay, GL.DRAW_FRAMEBUFFER, surface);
  if (aspect === 'colour') {
    painter.paint(BRUSHES.colour, width, height, transfer.prefix);
  } else if (aspect === 'depth') {
    gl.enable(GL.DEPTH_TEST);
    gl.depthFunc(GL.ALWAYS);
    painter.paint(BRUSHES.bytesToDepth, width, height);
  } else {
    gl.clear(GL.STENCIL_BUFFER_BIT);
    gl.enable(GL.STENCIL_TEST);
    gl.stencilFunc(GL.ALWAYS, 0xff, 0xff);
    gl.stencilOp(GL.KEEP, GL.KEEP, GL.REPLACE);
    for (const bit of STENCIL_BITS) {
      gl.stencilMask(1 << bit);
      painter.paint(BRUSHES.bytesToStencilBit, width, height, '', bit);
    }
  }
}
