import { Resource } from './resource.ts';
import { type Location, type SamplerUniform, Uniforms } from './uniforms.ts';

export class Shader extends Resource<WebGLShader> {
  override bound = true;
  source = '';
  /** The source at the last compile, which is what a link takes. */
  compiled: string | null = null;

  constructor(readonly type: number) {
    super('Shader');
  }
}

export interface LinkOptions {
  readonly attributes: Readonly<Record<string, number>>;
  readonly varyings: { readonly names: readonly string[]; readonly mode: number } | null;
}

export class Program extends Resource<WebGLProgram> {
  override bound = true;
  shaders: readonly Shader[] = [];
  /** What the next link will use. */
  options: LinkOptions = { attributes: {}, varyings: null };
  link: Link | null = null;

  constructor() {
    super('Program');
  }

  override references(): Shader[] {
    return [...this.shaders];
  }

  override suspend(): void {
    super.suspend();
    this.link?.suspend();
  }
}

/** The result of one `linkProgram`. It keeps its sources, since engines delete shaders once they are linked. */
export class Link extends Uniforms {
  readonly stages: readonly { readonly shader: Shader; readonly source: string | null }[];
  readonly options: LinkOptions;
  /** By the name that was asked for; null where the program has no such uniform. */
  readonly locations = new Map<string, Location | null>();
  /** The attribute locations that the engine was told, which a new link must keep. */
  readonly attributes: Record<string, number> = {};
  /** Some context has linked it. */
  everLinked = false;
  /** The present context has. */
  linked = false;
  /** It does not link, and that is not for want of a GPU. */
  invalid = false;
  /** The present context has it, but not yet its uniform values. */
  uniformsPending = false;
  samplers: readonly SamplerUniform[] | null = null;
  drawnFrame = -1;

  constructor(readonly program: Program) {
    super();
    this.stages = program.shaders.map((shader) => ({ shader, source: shader.compiled }));
    this.options = program.options;
  }

  suspend(): void {
    this.linked = this.uniformsPending = false;
    for (const location of this.locations.values()) if (location) location.real = null;
  }
}
