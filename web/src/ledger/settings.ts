import { GL, type Gl, invoke } from './gl.ts';

/** The last call that set one piece of global state. */
export interface Setting {
  readonly method: string;
  readonly args: readonly unknown[];
  /** The extension that has the method, if the context does not. */
  readonly extension?: string;
}

const NO_CAPABILITY: readonly unknown[] = [];

/** The arguments that put each setting back to its default. A setting that only refines another needs none. */
export const DEFAULTS: Readonly<Record<string, readonly unknown[]>> = {
  blendColor: [0, 0, 0, 0],
  blendEquation: [GL.FUNC_ADD],
  blendFunc: [GL.ONE, GL.ZERO],
  clearColor: [0, 0, 0, 0],
  clearDepth: [1],
  clearStencil: [0],
  colorMask: [true, true, true, true],
  cullFace: [GL.BACK],
  depthFunc: [GL.LESS],
  depthMask: [true],
  depthRange: [0, 1],
  frontFace: [GL.CCW],
  lineWidth: [1],
  polygonOffset: [0, 0],
  sampleCoverage: [1, false],
  stencilFunc: [GL.ALWAYS, 0, 0xffffffff],
  stencilMask: [0xffffffff],
  stencilOp: [GL.KEEP, GL.KEEP, GL.KEEP],
};

const [LOWER_LEFT_EXT, NEGATIVE_ONE_TO_ONE_EXT, FILL_WEBGL, LAST_VERTEX_WEBGL] = [0x8ca1, 0x935e, 0x1b02, 0x8e4e];

export const EXTENSION_DEFAULTS: Readonly<Record<string, readonly unknown[]>> = {
  clipControlEXT: [LOWER_LEFT_EXT, NEGATIVE_ONE_TO_ONE_EXT],
  polygonModeWEBGL: [GL.FRONT_AND_BACK, FILL_WEBGL],
  provokingVertexWEBGL: [LAST_VERTEX_WEBGL],
};

/** Those that the ledger's own draws switch on, or that an extension can switch on for one draw buffer. */
const ALWAYS_RESET: readonly number[] = [GL.BLEND, GL.DEPTH_TEST, GL.SCISSOR_TEST, GL.STENCIL_TEST];

/**
 * Global state other than bindings. Several calls can set one thing (`blendFunc` and `blendFuncSeparate`), so the
 * last of each is kept in the order in which they were made.
 */
export class Settings {
  private readonly last = new Map<string | number, Setting>();
  /** A mask has been set for one face or one draw buffer. */
  private refined = false;
  private frozen: readonly Setting[] | null = null;

  constructor(width: number, height: number) {
    // A later canvas may have another size, and with it other defaults.
    for (const method of ['viewport', 'scissor']) this.set(method, { method, args: [0, 0, width, height] });
  }

  /** `key` is the capability for `enable` and `disable`. */
  set(key: string | number, setting: Setting): void {
    this.last.delete(key);
    this.last.set(key, setting);
    this.frozen = null;
    this.refined ||= setting.method === 'stencilMaskSeparate' || setting.extension !== undefined;
  }

  snapshot(): readonly Setting[] {
    this.frozen ??= [...this.last.values()];
    return this.frozen;
  }

  isEnabled(capability: number): boolean {
    const method = this.last.get(capability)?.method;
    return method ? method === 'enable' : capability === GL.DITHER;
  }

  argsOf(key: string): readonly unknown[] {
    return this.last.get(key)?.args ?? DEFAULTS[key] ?? NO_CAPABILITY;
  }

  /** The arguments of every call that may still hold for a family of methods, such as the colour masks. */
  family(name: string): (readonly unknown[])[] {
    if (!this.refined) return [this.argsOf(name)];
    const members = this.snapshot().filter(({ method }) => method.startsWith(name));
    const overall = members.findLastIndex(({ method }) => method === name);
    return members.slice(Math.max(overall, 0)).map(({ args }) => args);
  }

  /** Puts everything that was ever set back to its default, then sets `settings`. */
  apply(gl: Gl, settings: readonly Setting[]): void {
    for (const method in DEFAULTS) invoke(gl, method, DEFAULTS[method]);
    for (const capability of ALWAYS_RESET) gl.disable(capability);
    for (const [key, { method, extension }] of this.last) {
      if (typeof key === 'number') gl.disable(key);
      else if (method in EXTENSION_DEFAULTS) send(gl, { method, extension, args: EXTENSION_DEFAULTS[method] });
    }
    gl.enable(GL.DITHER);
    for (const setting of settings) send(gl, setting);
  }
}

export function send(gl: Gl, { method, args, extension }: Setting): void {
  const target = extension ? gl.getExtension(extension) : gl;
  if (target) invoke(target, method, args);
}

/** The values of `pixelStorei`. Replaced, never changed, so that a recorded upload can hold it. */
export type PixelStore = Readonly<Record<number, number>>;

export const DEFAULT_PIXEL_STORE: PixelStore = {
  [GL.PACK_ALIGNMENT]: 4,
  [GL.PACK_ROW_LENGTH]: 0,
  [GL.PACK_SKIP_PIXELS]: 0,
  [GL.PACK_SKIP_ROWS]: 0,
  [GL.UNPACK_ALIGNMENT]: 4,
  [GL.UNPACK_ROW_LENGTH]: 0,
  [GL.UNPACK_IMAGE_HEIGHT]: 0,
  [GL.UNPACK_SKIP_PIXELS]: 0,
  [GL.UNPACK_SKIP_ROWS]: 0,
  [GL.UNPACK_SKIP_IMAGES]: 0,
  [GL.UNPACK_FLIP_Y_WEBGL]: 0,
  [GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL]: 0,
  [GL.UNPACK_COLORSPACE_CONVERSION_WEBGL]: GL.BROWSER_DEFAULT_WEBGL,
};

export const TIGHT_PIXEL_STORE: PixelStore = {
  ...DEFAULT_PIXEL_STORE,
  [GL.PACK_ALIGNMENT]: 1,
  [GL.UNPACK_ALIGNMENT]: 1,
};
