import { type Call, GL } from '../webgl/gl.ts';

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

/**
 * Global state other than bindings. Several calls can set one thing (`blendFunc` and `blendFuncSeparate`), so the
 * last of each is kept in the order in which they were made.
 */
export class Settings {
  private readonly last = new Map<string | number, Call>();
  /** A mask has been set for one face or one draw buffer. */
  private refined = false;
  private frozen: readonly Call[] | null = null;

  constructor(width: number, height: number) {
    // A later canvas may have another size, and with it other defaults.
    for (const method of ['viewport', 'scissor']) this.set(method, { method, args: [0, 0, width, height] });
  }

  /** `key` is the capability for `enable` and `disable`. */
  set(key: string | number, setting: Call): void {
    this.last.delete(key);
    this.last.set(key, setting);
    this.frozen = null;
    this.refined ||= setting.method === 'stencilMaskSeparate' || setting.extension !== undefined;
  }

  snapshot(): readonly Call[] {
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

  /** The last call under each key. */
  entries(): Iterable<[string | number, Call]> {
    return this.last;
  }
}
