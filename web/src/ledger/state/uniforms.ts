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
    readonly owner: Uniforms,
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
    return { uniforms: [...this.byName.values()].flatMap((uniform) => uniform.calls()), blocks: this.blocks };
  }
}
