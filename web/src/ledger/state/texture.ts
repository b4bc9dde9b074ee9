import { GL } from '../webgl/gl.ts';
import { ImageResource, type Subresource } from './image-resource.ts';
import { Resource } from './resource.ts';

/** Replaced, never changed, so that a recorded draw can hold it. */
export type Parameters = Readonly<Record<number, { readonly value: number; readonly form: 'i' | 'f' }>>;

/** A texture unit has one slot for each of these. */
export const TEXTURE_TARGETS: readonly number[] = [
  GL.TEXTURE_2D,
  GL.TEXTURE_CUBE_MAP,
  GL.TEXTURE_3D,
  GL.TEXTURE_2D_ARRAY,
];

export function isCubeFace(target: number): boolean {
  return target >= GL.TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL.TEXTURE_CUBE_MAP_NEGATIVE_Z;
}

export function faceOf(target: number): number {
  return isCubeFace(target) ? target - GL.TEXTURE_CUBE_MAP_POSITIVE_X : 0;
}

export const TEXTURE_MAX_ANISOTROPY_EXT = 0x84fe;

const DEFAULT_PARAMETERS: Record<number, number> = {
  [GL.TEXTURE_BASE_LEVEL]: 0,
  [GL.TEXTURE_MAX_LEVEL]: 1000,
  [GL.TEXTURE_COMPARE_FUNC]: GL.LEQUAL,
  [GL.TEXTURE_COMPARE_MODE]: GL.NONE,
  [GL.TEXTURE_MAG_FILTER]: GL.LINEAR,
  [GL.TEXTURE_MIN_FILTER]: GL.NEAREST_MIPMAP_LINEAR,
  [GL.TEXTURE_MAX_LOD]: 1000,
  [GL.TEXTURE_MIN_LOD]: -1000,
  [GL.TEXTURE_WRAP_R]: GL.REPEAT,
  [GL.TEXTURE_WRAP_S]: GL.REPEAT,
  [GL.TEXTURE_WRAP_T]: GL.REPEAT,
  [TEXTURE_MAX_ANISOTROPY_EXT]: 1,
};

export function parameterOf(parameters: Parameters, name: number): number {
  return parameters[name]?.value ?? DEFAULT_PARAMETERS[name];
}

export class Texture extends ImageResource<WebGLTexture> {
  target = 0;
  immutable = false;
  boundFrame = 0;
  /** By level: the format and type that `texImage2D` gave it, which the levels made from it share. */
  readonly encodings: [format: number, type: number][] = [];
  parameters: Parameters = {};

  constructor() {
    super('Texture');
  }

  get layered(): boolean {
    return this.target === GL.TEXTURE_3D || this.target === GL.TEXTURE_2D_ARRAY;
  }

  /** The target that names one layer in a 2D call. */
  imageTarget(layer: number): number {
    return this.target === GL.TEXTURE_CUBE_MAP ? GL.TEXTURE_CUBE_MAP_POSITIVE_X + layer : this.target;
  }

  /** The subresources that a call on `target` reaches. */
  subresourcesAt(target: number, level: number, z = 0, depth = 1): readonly Subresource[] {
    const all = this.levels[level] ?? [];
    if (this.target === GL.TEXTURE_2D) return all;
    const first = faceOf(target) + z;
    return all.filter(({ layer }) => layer >= first && layer < first + depth);
  }
}

export class Sampler extends Resource<WebGLSampler> {
  override bound = true;
  parameters: Parameters = {};

  constructor() {
    super('Sampler');
  }
}
