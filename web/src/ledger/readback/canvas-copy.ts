// Makes a canvas's picture again from the texture that it was uploaded to.
import { bindSubresource } from '../replay/pixels.ts';
import { withSavedState } from '../replay/replay.ts';
import type { CurrentContext } from '../state/context.ts';
import type { Subresource } from '../state/image-resource.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import type { PendingUploads } from '../tracking/pending-uploads.ts';
import { contentOf, usageOf } from '../tracking/records.ts';
import { among, GL } from '../webgl/gl.ts';

/** Gives nothing once the texture holds anything else, or while there is no context. */
export type CanvasCopy = () => OffscreenCanvas | undefined;

const hasAllChannels = among(/^(RGBA8?|SRGB8_ALPHA8)$/);
const latestCopies = new WeakMap<Subresource, CanvasCopy>();

/** Call after an upload that filled `subresource`. Nothing is read or kept alive until the copy is asked for. */
export function canvasCopyFrom(
  context: CurrentContext,
  state: ShadowState,
  pending: PendingUploads,
  subresource: Subresource,
): CanvasCopy | undefined {
  if (!hasAllChannels(subresource.internalFormat) || (subresource.type || GL.UNSIGNED_BYTE) !== GL.UNSIGNED_BYTE)
    return;
  const { frame } = usageOf(subresource).writes;
  const { [GL.UNPACK_FLIP_Y_WEBGL]: flipped, [GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL]: premultiplied } = state.pixelStore;
  const source = new WeakRef(subresource);
  const copy: CanvasCopy = () => {
    const image = source.deref();
    if (!image?.resource || image.resource.deleted || context.inOutage || latestCopies.get(image) !== copy) return;
    if (usageOf(image).writes.frame !== frame || contentOf(image).lostWith) return;
    if (image.resource.pending) pending.flush(image.resource);
    const pixels = new ImageData(image.width, image.height);
    withSavedState(context.gl, state, (replay) => {
      bindSubresource(replay, GL.READ_FRAMEBUFFER, image);
      replay.gl.readPixels(0, 0, image.width, image.height, GL.RGBA, GL.UNSIGNED_BYTE, pixels.data);
    });
    // A context that has just died gives zeros.
    return pixels.data.some(Boolean) ? canvasOf(pixels, flipped, premultiplied) : undefined;
  };
  latestCopies.set(subresource, copy);
  return copy;
}

function canvasOf(pixels: ImageData, flipped: number, premultiplied: number): OffscreenCanvas {
  const { data, width, height } = pixels;
  if (premultiplied) for (let at = 0; at < data.length; at++) if (at % 4 < 3) data[at] *= 255 / data[at | 3];
  const canvas = new OffscreenCanvas(width, height);
  const pen = canvas.getContext('2d', { willReadFrequently: true });
  for (let y = 0; y < height; y++) pen?.putImageData(pixels, 0, flipped ? height - 1 - 2 * y : 0, 0, y, width, 1);
  return canvas;
}
