import { GL } from '../webgl/gl.ts';
import type { PixelStore } from './pixel-store.ts';

/** Where the pixels of an upload or a read lie in an array or a buffer, in bytes. */
export interface PixelLayout {
  readonly first: number;
  readonly stride: number;
  readonly layerStride: number;
  /** Infinite if rows or layers would overlap, which WebGL refuses. */
  readonly end: number;
}

/** Each `PACK_` constant lies this far from its `UNPACK_` one. */
const TO_PACK = GL.PACK_ALIGNMENT - GL.UNPACK_ALIGNMENT;

/** `depth` is 0 for a 2D call. */
export function pixelLayout(
  store: PixelStore,
  direction: 'pack' | 'unpack',
  pixelBytes: number,
  width: number,
  height: number,
  depth = 0,
): PixelLayout {
  const shift = direction === 'pack' ? TO_PACK : 0;
  const alignment = store[GL.UNPACK_ALIGNMENT + shift];
  const rowLength = store[GL.UNPACK_ROW_LENGTH + shift] || width;
  const skipPixels = store[GL.UNPACK_SKIP_PIXELS + shift];
  const skipRows = store[GL.UNPACK_SKIP_ROWS + shift];
  const imageHeight = depth ? store[GL.UNPACK_IMAGE_HEIGHT] || height : 0;
  const stride = Math.ceil((rowLength * pixelBytes) / alignment) * alignment;
  const layerStride = imageHeight * stride;
  const first = store[GL.UNPACK_SKIP_IMAGES] * layerStride + skipRows * stride + skipPixels * pixelBytes;
  const overlaps = skipPixels + width > rowLength || (depth > 0 && skipRows + height > imageHeight);
  const end = overlaps ? Infinity : first + (depth - 1) * layerStride + (height - 1) * stride + width * pixelBytes;
  return { first, stride, layerStride, end };
}
