import { Renderbuffer, type Subresource } from '../state/image-resource.ts';
import { parameterOf, TEXTURE_MAX_ANISOTROPY_EXT, Texture } from '../state/texture.ts';
import { FLOATS, HALF_FLOATS } from '../webgl/formats.ts';
import { GL, type Gl } from '../webgl/gl.ts';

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
  private readonly firstLimits: Record<Limit, number>;
  private limits: Record<Limit, number>;
  private gone = new Set<string>();
  private halfFloatTargets = true;
  /** The present context offers less than the first did, used or not. */
  poorer = false;

  constructor(gl: Gl) {
    this.supported = gl.getSupportedExtensions();
    this.firstLimits = this.limits = readLimits(gl);
  }

  /** What the first context said of a limit, which is what the engine goes by. */
  firstLimit(name: number): number | undefined {
    const limit = LIMITS.find((candidate) => GL[candidate] === name);
    return limit && this.firstLimits[limit];
  }

  /** Switches the engine's extensions on in a new context, and reads its limits. */
  enter(gl: Gl): void {
    this.gone = new Set([...this.extensions.keys()].filter((name) => !gl.getExtension(name)));
    this.halfFloatTargets = !this.gone.has(FLOAT_TARGETS) && !this.gone.has(HALF_FLOAT_TARGETS);
    this.halfFloatTargets ||= Boolean(gl.getExtension(FLOAT_TARGETS) ?? gl.getExtension(HALF_FLOAT_TARGETS));
    this.limits = readLimits(gl);
    this.poorer = this.gone.size > 0 || LIMITS.some((limit) => this.limits[limit] < this.firstLimits[limit]);
  }

  /** A plain context loses its extensions too, all but the one that can bring it back. */
  reset(): void {
    for (const name of this.extensions.keys()) if (name !== 'WEBGL_lose_context') this.extensions.delete(name);
  }

  /** Names an extension that is gone although its methods are in use. */
  missingCalls(): string | undefined {
    const name = [...this.gone].find((gone) => this.extensions.get(gone)?.called);
    return name && `the context lacks ${name}`;
  }

  /** Only what can be attached to a framebuffer can be read, and floats can only with an extension. */
  canRead({ transfer }: Subresource, drawn: boolean): boolean {
    const floats = transfer === FLOATS || transfer === HALF_FLOATS;
    return (
      transfer !== undefined &&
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

  private extensionFor({ resource, internalFormat, transfer }: Subresource, drawn: boolean): string | undefined {
    const target = drawn || resource instanceof Renderbuffer;
    const parameters = resource instanceof Texture ? resource.parameters : {};
    const filtered = parameterOf(parameters, GL.TEXTURE_MAG_FILTER) !== GL.NEAREST && resource instanceof Texture;
    const needs: Record<string, boolean> = {
      [FLOAT_TARGETS]: target && (transfer === FLOATS || (transfer === HALF_FLOATS && !this.halfFloatTargets)),
      [HALF_FLOAT_TARGETS]: target && transfer === HALF_FLOATS && !this.halfFloatTargets,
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
  return Object.fromEntries(LIMITS.map((limit) => [limit, gl.getParameter(GL[limit])])) as Record<Limit, number>;
}
