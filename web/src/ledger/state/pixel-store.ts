import { GL } from '../webgl/gl.ts';

export interface ColourSpaces {
  drawingBufferColorSpace?: PredefinedColorSpace;
  unpackColorSpace?: PredefinedColorSpace;
}

/** The values of `pixelStorei`. Replaced, never changed, so that a recorded upload can hold it. */
export type PixelStore = Readonly<Record<number, number>>;

/** The part that WebGL 1 lacks. */
export const WEBGL2_PIXEL_STORE: PixelStore = {
  [GL.PACK_ROW_LENGTH]: 0,
  [GL.PACK_SKIP_PIXELS]: 0,
  [GL.PACK_SKIP_ROWS]: 0,
  [GL.UNPACK_ROW_LENGTH]: 0,
  [GL.UNPACK_IMAGE_HEIGHT]: 0,
  [GL.UNPACK_SKIP_PIXELS]: 0,
  [GL.UNPACK_SKIP_ROWS]: 0,
  [GL.UNPACK_SKIP_IMAGES]: 0,
};

export const DEFAULT_PIXEL_STORE: PixelStore = {
  ...WEBGL2_PIXEL_STORE,
  [GL.PACK_ALIGNMENT]: 4,
  [GL.UNPACK_ALIGNMENT]: 4,
  [GL.UNPACK_FLIP_Y_WEBGL]: 0,
  [GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL]: 0,
  [GL.UNPACK_COLORSPACE_CONVERSION_WEBGL]: GL.BROWSER_DEFAULT_WEBGL,
};

export const TIGHT_PIXEL_STORE: PixelStore = {
  ...DEFAULT_PIXEL_STORE,
  [GL.PACK_ALIGNMENT]: 1,
  [GL.UNPACK_ALIGNMENT]: 1,
};
