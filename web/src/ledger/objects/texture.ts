import type { Surface } from '../content/surface.ts';
import type { Write } from '../content/write.ts';
import { GL, type Gl } from '../gl.ts';
import type { Replay } from '../replay.ts';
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

function setParameters(gl: Gl, texture: Texture, parameters: Parameters): void {
  for (const name in texture.parameters) {
    const { form } = parameters[name] ?? texture.parameters[name];
    gl[`texParameter${form}`](texture.target, +name, parameterOf(parameters, +name));
  }
}

/** An object that holds pixels: a texture or a renderbuffer. */
export abstract class Store<Real extends object = object> extends Resource<Real> {
  /** By level. Within one: the faces or layers, and for a packed format their stencil halves after them. */
  readonly levels: Surface[][] = [];
  /** The GPU has drawn into it, or it lacks content, so reading it must be noted. */
  watched = false;
  /** The frame that last noted a read of it, and what it lacked then. */
  readFrame = -1;
  lacks: string | null = null;
  /** It is in use while its content is still on its way. */
  late = false;

  get surfaces(): Surface[] {
    return this.levels.flat();
  }

  /** A level can be drawn into only when the others exist too. */
  get allocations(): Write[] {
    return [...new Set(this.surfaces.flatMap((surface) => surface.allocations))];
  }

  override get label(): string {
    const [first] = this.surfaces;
    return first ? `${super.label} (${first.width}x${first.height})` : super.label;
  }

  override writes(): readonly Write[] {
    return this.surfaces.flatMap((surface) => surface.recipe);
  }

  override suspend(): void {
    super.suspend();
    this.late = false;
  }
}

export class Texture extends Store<WebGLTexture> {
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

  create(gl: Gl): WebGLTexture {
    const real = gl.createTexture();
    if (!this.bound) return real;
    gl.bindTexture(this.target, real);
    // Whether a level can be drawn into depends on the range of levels.
    setParameters(gl, this, this.parameters);
    return real;
  }

  /** Binds it, and if `parameters` are given puts it back to when it had those. */
  bind(replay: Replay, parameters?: Parameters): void {
    replay.gl.bindTexture(this.target, replay.real(this));
    if (parameters) setParameters(replay.gl, this, parameters);
  }

  override configure(replay: Replay): void {
    if (this.bound) this.bind(replay, this.parameters);
  }
}

export class Renderbuffer extends Store<WebGLRenderbuffer> {
  constructor() {
    super('Renderbuffer');
  }

  create(gl: Gl): WebGLRenderbuffer {
    const real = gl.createRenderbuffer();
    if (this.bound) gl.bindRenderbuffer(GL.RENDERBUFFER, real);
    return real;
  }
}

export class Sampler extends Resource<WebGLSampler> {
  override bound = true;
  parameters: Parameters = {};

  constructor() {
    super('Sampler');
  }

  create(gl: Gl): WebGLSampler {
    return gl.createSampler();
  }

  override configure(replay: Replay, parameters = this.parameters): void {
    for (const [name, { value, form }] of Object.entries(parameters))
      replay.gl[`samplerParameter${form}`](replay.real(this) as WebGLSampler, +name, value);
  }
}
