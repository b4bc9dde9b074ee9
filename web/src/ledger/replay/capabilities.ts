import { Renderbuffer, type Subresource } from '../state/image-resource.ts';
import { parameterOf, TEXTURE_MAX_ANISOTROPY_EXT, Texture } from '../state/texture.ts';
import { BYTES, FLOATS, HALF_FLOAT_OES, HALF_FLOATS, HALF_FLOATS_OES, SAMPLED } from '../webgl/formats.ts';
import { GL, type Gl, isWebGL1 } from '../webgl/gl.ts';
import { addWebGL2Names, RENDER_MIPMAP } from '../webgl/webgl1.ts';

const LIMITS = [
  'MAX_TEXTURE_SIZE',
  'MAX_CUBE_MAP_TEXTURE_SIZE',
  'MAX_3D_TEXTURE_SIZE',
  'MAX_ARRAY_TEXTURE_LAYERS',
  'MAX_RENDERBUFFER_SIZE',
  'MAX_SAMPLES',
] as const;
type Limit = (typeof LIMITS)[number];

const FLOAT_TARGETS = 'EXT_color_buffer_float';
const HALF_FLOAT_TARGETS = 'EXT_color_buffer_half_float';
const WEBGL1_FLOAT_TARGETS = 'WEBGL_color_buffer_float';
/** In WebGL 1, each extension for float textures switches on the one for such targets. */
const IMPLIED = { OES_texture_float: WEBGL1_FLOAT_TARGETS, OES_texture_half_float: HALF_FLOAT_TARGETS };
/** They add no method and no format by which their use would show. */
const ALWAYS_IN_USE = ['OES_element_index_uint', 'EXT_blend_minmax'];

export interface Extension {
  /** What the engine holds. */
  readonly handle: object;
  readonly constants: ReadonlySet<unknown>;
  /** One of its methods has been called. */
  called: boolean;
}

/**
 * What the engine believes the context can do, against what the present one can. Engines ask once and remember, so a
 * context that lacks something in use would draw a wrong picture and say nothing.
 */
export class Capabilities {
  readonly extensions = new Map<string, Extension>();
  readonly supported: string[] | null;
  readonly canReadBuffers: boolean;
  private readonly webgl1: boolean;
  private readonly firstLimits: Record<Limit, number>;
  private limits: Record<Limit, number>;
  private gone = new Set<string>();
  private halfFloatTargets = true;
  /** The present context offers less than the first did, used or not. */
  poorer = false;

  constructor(gl: Gl) {
    this.supported = gl.getSupportedExtensions();
    this.firstLimits = this.limits = readLimits(gl);
    this.webgl1 = isWebGL1(gl);
    this.canReadBuffers = !this.webgl1;
    if (this.webgl1) addWebGL2Names(gl, this.extensions);
  }

  /** What the first context said of a limit, which is what the engine goes by. */
  firstLimit(name: number): number | undefined {
    const limit = LIMITS.find((candidate) => GL[candidate] === name);
    return limit && this.firstLimits[limit];
  }

  /** Switches the engine's extensions on in a new context, and reads its limits. */
  enter(gl: Gl): void {
    if (this.webgl1) addWebGL2Names(gl, this.extensions);
    const implied = Object.entries(IMPLIED).flatMap(([by, name]) =>
      this.extensions.has(by) && this.offers(name) ? name : [],
    );
    this.gone = new Set([...this.extensions.keys(), ...implied].filter((name) => !gl.getExtension(name)));
    this.halfFloatTargets = !this.gone.has(FLOAT_TARGETS) && !this.gone.has(HALF_FLOAT_TARGETS);
    this.halfFloatTargets ||= Boolean(gl.getExtension(FLOAT_TARGETS) ?? gl.getExtension(HALF_FLOAT_TARGETS));
    this.limits = readLimits(gl);
    this.poorer = this.gone.size > 0 || LIMITS.some((limit) => this.limits[limit] < this.firstLimits[limit]);
  }

  /** A plain context loses its extensions too, all but the one that can bring it back. */
  reset(gl: Gl): void {
    if (this.webgl1) addWebGL2Names(gl, this.extensions);
    for (const name of this.extensions.keys()) if (name !== 'WEBGL_lose_context') this.extensions.delete(name);
  }

  /** Names an extension that is gone although its methods are in use. */
  missingCalls(): string | undefined {
    const name = [...this.gone].find((gone) => this.extensions.get(gone)?.called || ALWAYS_IN_USE.includes(gone));
    return name && `the context lacks ${name}`;
  }

  /** Only what can be attached to a framebuffer can be read, and floats can only with an extension. */
  canRead(subresource: Subresource, drawn: boolean): boolean {
    const { transfer } = subresource;
    if (!transfer) return false;
    if (this.webgl1) return this.canReadInWebGL1(subresource, drawn);
    const floats = transfer === FLOATS || transfer === HALF_FLOATS;
    return (
      transfer !== SAMPLED &&
      (drawn || !floats || (this.extensions.has(FLOAT_TARGETS) && !this.gone.has(FLOAT_TARGETS)))
    );
  }

  /** The same for an upload, whose texture may never be attached: a level or a face can be only once all exist. */
  canReadUpload(subresource: Subresource): boolean {
    const texture = subresource.resource as Texture;
    const faces = texture.target === GL.TEXTURE_CUBE_MAP ? texture.levels[0] : null;
    const complete = !faces || faces.filter(({ width }) => width === subresource.width).length === 6;
    const attachable = texture.immutable || (!subresource.level && complete);
    return attachable && subresource.aspect === 'colour' && this.canRead(subresource, false);
  }

  /** Says what a subresource needs and the present context lacks. `drawn` says that it is a render target. */
  shortfall(subresource: Subresource, drawn: boolean): string | undefined {
    const lacking = this.extensionFor(subresource, drawn) ?? this.limitFor(subresource);
    return lacking && `${subresource.label} needs ${lacking}`;
  }

  private offers(extension: string): boolean {
    return Boolean(this.supported?.includes(extension));
  }

  /** Depth and luminance can be read only by sampling them, which a renderbuffer does not allow. */
  private canReadInWebGL1({ resource, aspect, level, internalFormat, transfer }: Subresource, drawn: boolean): boolean {
    if (aspect === 'depth' || transfer === SAMPLED)
      return drawn && !level && (resource as Texture).target === GL.TEXTURE_2D;
    if (level && !this.offers(RENDER_MIPMAP)) return false;
    if (drawn || transfer === BYTES) return true;
    // An upload in sRGB is kept instead, since reading that holds up the page.
    const extension = transfer === FLOATS ? WEBGL1_FLOAT_TARGETS : HALF_FLOAT_TARGETS;
    return internalFormat === GL.RGBA && this.offers(extension) && !this.gone.has(extension);
  }

  private extensionFor(
    { resource, aspect, internalFormat, type, transfer }: Subresource,
    drawn: boolean,
  ): string | undefined {
    const target = drawn || resource instanceof Renderbuffer;
    const parameters = resource instanceof Texture ? resource.parameters : {};
    const filtered = parameterOf(parameters, GL.TEXTURE_MAG_FILTER) !== GL.NEAREST && resource instanceof Texture;
    const needs: Record<string, boolean> = {
      [FLOAT_TARGETS]: target && (transfer === FLOATS || (transfer === HALF_FLOATS && !this.halfFloatTargets)),
      [HALF_FLOAT_TARGETS]:
        target && (transfer === HALF_FLOATS || transfer === HALF_FLOATS_OES) && !this.halfFloatTargets,
      [WEBGL1_FLOAT_TARGETS]: target && transfer === FLOATS,
      OES_texture_float: type === GL.FLOAT,
      OES_texture_half_float: type === HALF_FLOAT_OES,
      OES_texture_half_float_linear: filtered && type === HALF_FLOAT_OES,
      WEBGL_depth_texture: aspect === 'depth' && resource instanceof Texture,
      EXT_float_blend: target && transfer === FLOATS,
      OES_texture_float_linear: filtered && (transfer === FLOATS || internalFormat === GL.RGB32F),
      EXT_texture_filter_anisotropic: parameterOf(parameters, TEXTURE_MAX_ANISOTROPY_EXT) > 1,
    };
    return [...this.gone].find((name) => needs[name] ?? this.extensions.get(name)?.constants.has(internalFormat));
  }

  private limitFor({ resource, width, height, layer, samples }: Subresource): string | undefined {
    const side = Math.max(width, height);
    const target = resource instanceof Texture ? resource.target : 0;
    const needs: Record<Limit, number> = {
      MAX_TEXTURE_SIZE: target === GL.TEXTURE_2D || target === GL.TEXTURE_2D_ARRAY ? side : 0,
      MAX_CUBE_MAP_TEXTURE_SIZE: target === GL.TEXTURE_CUBE_MAP ? side : 0,
      MAX_3D_TEXTURE_SIZE: target === GL.TEXTURE_3D ? Math.max(side, layer + 1) : 0,
      MAX_ARRAY_TEXTURE_LAYERS: target === GL.TEXTURE_2D_ARRAY ? layer + 1 : 0,
      MAX_RENDERBUFFER_SIZE: resource instanceof Renderbuffer ? side : 0,
      MAX_SAMPLES: samples,
    };
    const limit = LIMITS.find((name) => needs[name] > this.limits[name] && needs[name] <= this.firstLimits[name]);
    return limit && `${limit} ${needs[limit]}, and the context has ${this.limits[limit]}`;
  }
}

function readLimits(gl: Gl): Record<Limit, number> {
  return Object.fromEntries(LIMITS.map((limit) => [limit, limit in gl ? gl.getParameter(GL[limit]) : 0])) as Record<
    Limit,
    number
  >;
}
