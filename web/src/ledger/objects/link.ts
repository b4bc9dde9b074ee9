import { constantsLike, GL, type Gl, invoke } from '../gl.ts';
import { compile, type Program, type Shader } from './program.ts';

export interface LinkOptions {
  readonly attributes: Readonly<Record<string, number>>;
  readonly varyings: { readonly names: readonly string[]; readonly mode: number } | null;
}

interface Stage {
  readonly shader: Shader;
  readonly source: string | null;
}

/** The call by which a uniform was set. The validating decoder moves some samplers for `uniform1i` alone. */
export interface UniformForm {
  readonly method: string;
  /** The numbers in one element. */
  readonly width: number;
  /** It takes one element, as separate arguments. */
  readonly scalar?: boolean;
  /** Set for a matrix. */
  readonly transpose?: boolean;
}

const NO_VALUES = new Float64Array(0);

/** The values of one uniform, all elements of an array together. What was never set is zero, as in GL. */
export class Uniform {
  /** By element. */
  readonly forms: (UniformForm | undefined)[] = [];
  values = NO_VALUES;

  constructor(readonly name: string) {}

  /** The fewest calls that set each element in the form that the app used for it. */
  calls(): ProgramInputs['uniforms'] {
    const { forms } = this;
    return forms.flatMap((form, first) => {
      if (!form || (!form.scalar && forms[first - 1] === form)) return [];
      let end = first + 1;
      while (!form.scalar && forms[end] === form) end++;
      const values = this.values.slice(first * form.width, end * form.width);
      return { name: first ? `${this.name}[${first}]` : this.name, form, values };
    });
  }
}

/** What `getUniformLocation` found: a uniform, from one of its elements on. */
export class Location {
  real: WebGLUniformLocation | null = null;

  constructor(
    readonly link: Link,
    readonly uniform: Uniform,
    readonly element: number,
  ) {}

  /** Makes room for `count` numbers, and says where in the uniform's values they start. */
  reserve(form: UniformForm, count: number): number {
    const { uniform } = this;
    const start = this.element * form.width;
    for (let at = 0; at * form.width < count; at++) uniform.forms[this.element + at] = form;
    if (start + count > uniform.values.length) {
      const values = new Float64Array(start + count);
      values.set(uniform.values);
      uniform.values = values;
    }
    return start;
  }
}

export interface SamplerUniform {
  readonly uniform: Uniform;
  readonly count: number;
  /** Its place in `TEXTURE_TARGETS`. */
  readonly slot: number;
}

/** The uniform values and block bindings of a program at one moment. */
export interface ProgramInputs {
  readonly uniforms: readonly { name: string; form: UniformForm; values: Float64Array }[];
  readonly blocks: ReadonlyMap<number, number>;
}

const SAMPLER_SLOTS = new Map(
  constantsLike(/SAMPLER_(2D_ARRAY|2D|3D|CUBE)/).map(([type, [, shape]]) => [
    type,
    ['2D', 'CUBE', '3D', '2D_ARRAY'].indexOf(shape),
  ]),
);

/** The result of one `linkProgram`. It keeps its sources, since engines delete shaders once they are linked. */
export class Link {
  /** By the name that was asked for; null where the program has no such uniform. */
  readonly locations = new Map<string, Location | null>();
  /** The attribute locations that the engine was told, which a new link must keep. */
  readonly attributes: Record<string, number> = {};
  blocks: ReadonlyMap<number, number> = new Map();
  /** Some context has linked it. */
  proven = false;
  /** The present context has. */
  confirmed = false;
  /** A second context has agreed that it does not link. */
  refuted = false;
  samplers: readonly SamplerUniform[] | null = null;
  drawnFrame = -1;
  /** The present context has it, but not yet its uniform values. */
  blank = false;
  private readonly uniforms = new Map<string, Uniform>();

  constructor(
    readonly program: Program,
    private readonly stages: readonly Stage[],
    private readonly options: LinkOptions,
  ) {}

  static applyOptions(gl: Gl, program: WebGLProgram, { attributes, varyings }: LinkOptions): void {
    for (const name in attributes) gl.bindAttribLocation(program, attributes[name], name);
    if (varyings) gl.transformFeedbackVaryings(program, varyings.names, varyings.mode);
  }

  /** Links it into `program`, and leaves no shader attached. `compiled` may offer shaders that the context has. */
  build(gl: Gl, program: WebGLProgram, compiled?: (shader: Shader) => WebGLShader | null): void {
    const made = this.stages.flatMap(({ shader, source }) => {
      if (source === null) return [];
      const kept = shader.compiled === source ? compiled?.(shader) : null;
      const real = kept ?? compile(gl, shader.type, source);
      return real ? [{ real, kept }] : [];
    });
    for (const { real } of made) gl.attachShader(program, real);
    Link.applyOptions(gl, program, { ...this.options, attributes: { ...this.options.attributes, ...this.attributes } });
    gl.linkProgram(program);
    for (const { real, kept } of made) {
      gl.detachShader(program, real);
      if (!kept) gl.deleteShader(real);
    }
  }

  /** Takes `program` as its place on a new context. */
  settle(gl: Gl, program: WebGLProgram): void {
    this.confirmed = true;
    for (const [name, location] of this.locations) if (location) location.real = gl.getUniformLocation(program, name);
  }

  suspend(): void {
    this.confirmed = this.blank = false;
    for (const location of this.locations.values()) if (location) location.real = null;
  }

  locate(name: string): Location {
    const [, base = name, element = 0] = /^(.*)\[(\d+)\]$/.exec(name) ?? [];
    return new Location(this, this.uniform(base), +element);
  }

  private uniform(name: string): Uniform {
    const uniform = this.uniforms.get(name) ?? new Uniform(name);
    this.uniforms.set(name, uniform);
    return uniform;
  }

  findSamplers(gl: Gl, program: WebGLProgram): SamplerUniform[] {
    const count: number = gl.getProgramParameter(program, GL.ACTIVE_UNIFORMS) ?? 0;
    return Array.from({ length: count }, (_, index) => gl.getActiveUniform(program, index)).flatMap((info) => {
      const slot = SAMPLER_SLOTS.get(info?.type ?? 0);
      return info && slot !== undefined ? [{ uniform: this.locate(info.name).uniform, count: info.size, slot }] : [];
    });
  }

  inputs(): ProgramInputs {
    const uniforms = [...this.uniforms.values()].flatMap((uniform) => uniform.calls());
    return { uniforms, blocks: this.blocks };
  }

  /** Sets inputs on a program, which must be in use. */
  static applyInputs(gl: Gl, program: WebGLProgram, { uniforms, blocks }: ProgramInputs): void {
    for (const { name, form, values } of uniforms) {
      const location = gl.getUniformLocation(program, name);
      const args = form.scalar ? values : form.transpose === undefined ? [[...values]] : [form.transpose, [...values]];
      invoke(gl, form.method, [location, ...args]);
    }
    for (const [block, binding] of blocks) gl.uniformBlockBinding(program, block, binding);
  }
}
