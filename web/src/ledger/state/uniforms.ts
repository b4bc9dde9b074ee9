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

export interface UniformCall {
  readonly name: string;
  /** The first element that it sets. */
  readonly first: number;
  readonly form: UniformForm;
  readonly values: readonly number[];
}

const NO_VALUES = new Float64Array(0);

/** The values of one uniform, all elements of an array together. What was never set is zero, as in GL. */
export class Uniform {
  /** By element. */
  readonly forms: (UniformForm | undefined)[] = [];
  values = NO_VALUES;
  /** How the names of the methods that can set it begin. */
  setter = '';
  isArray = true;
  isSampler = false;

  #calls: readonly UniformCall[] = [];

  constructor(readonly name: string) {}

  /** The fewest calls that set each element in the form that the app used for it. They stay until a value changes. */
  calls(): readonly UniformCall[] {
    if (!this.#callsAreCurrent()) {
      const { forms } = this;
      const calls: UniformCall[] = [];
      for (let first = 0, end = 1; first < forms.length; first = end++) {
        const form = forms[first];
        if (!form) continue;
        while (!form.scalar && forms[end] === form) end++;
        const values: number[] = [];
        for (let at = first * form.width; at < end * form.width; at++) values.push(this.values[at]);
        calls.push({ name: first ? `${this.name}[${first}]` : this.name, first, form, values });
      }
      this.#calls = calls;
    }
    return this.#calls;
  }

  #callsAreCurrent(): boolean {
    let elements = 0;
    for (const { first, form, values } of this.#calls) {
      const start = first * form.width;
      for (let at = 0; at < values.length; at++) if (!Object.is(values[at], this.values[start + at])) return false;
      for (let at = 0; at * form.width < values.length; at++, elements++)
        if (this.forms[first + at] !== form) return false;
    }
    return elements === this.forms.length;
  }
}

/** What `getUniformLocation` found: a uniform, from one of its elements on. */
export class Location {
  real: WebGLUniformLocation | null = null;

  constructor(
    readonly owner: Uniforms,
    readonly uniform: Uniform,
    readonly element: number,
  ) {}

  /** Makes room for `count` numbers, and says where in the uniform's values they start. Negative if it cannot take them. */
  reserve(form: UniformForm, count: number): number {
    const { uniform } = this;
    const fits = uniform.forms[this.element] === form || form.method.startsWith(uniform.setter);
    if (!fits || (count > form.width && !uniform.isArray)) return -1;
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
  readonly uniforms: readonly UniformCall[];
  readonly blocks: ReadonlyMap<number, number>;
}

/** The uniform values and block bindings of a linked program. */
export class Uniforms {
  /** Replaced, never changed, so that a recorded draw can hold it. */
  blocks: ReadonlyMap<number, number> = new Map();
  private readonly byName = new Map<string, Uniform>();

  locate(name: string): Location {
    const [, base = name, element = 0] = /^(.*)\[(\d+)\]$/.exec(name) ?? [];
    const uniform = this.byName.get(base) ?? new Uniform(base);
    this.byName.set(base, uniform);
    return new Location(this, uniform, +element);
  }

  inputs(): ProgramInputs {
    const uniforms: UniformCall[] = [];
    for (const uniform of this.byName.values()) for (const call of uniform.calls()) uniforms.push(call);
    return { uniforms, blocks: this.blocks };
  }
}
