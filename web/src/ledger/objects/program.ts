import type { Gl } from '../gl.ts';
import type { Replay } from '../replay.ts';
import { Link, type LinkOptions } from './link.ts';
import { Resource } from './resource.ts';

export class Shader extends Resource<WebGLShader> {
  override bound = true;
  source = '';
  /** The source at the last compile, which is what a link takes. */
  compiled: string | null = null;
  /** The program that it is dormant with. */
  sleepsWith: Program | null = null;

  constructor(readonly type: number) {
    super('Shader');
  }

  create(gl: Gl): WebGLShader | null {
    return gl.createShader(this.type);
  }

  override configure(replay: Replay): void {
    const { gl } = replay;
    const real = replay.real(this);
    if (!real) return;
    if (this.compiled !== null) {
      gl.shaderSource(real, this.compiled);
      gl.compileShader(real);
    }
    if (this.source !== (this.compiled ?? '')) gl.shaderSource(real, this.source);
  }
}

export function compile(gl: Gl, type: number, source: string): WebGLShader | null {
  const shader = gl.createShader(type);
  if (!shader) return null;
  gl.shaderSource(shader, source);
  gl.compileShader(shader);
  return shader;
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

  create(gl: Gl): WebGLProgram {
    return gl.createProgram();
  }

  relink(): void {
    const stages = this.shaders.map((shader) => ({ shader, source: shader.compiled }));
    this.link = new Link(this, stages, this.options);
  }

  override references(): Shader[] {
    return [...this.shaders];
  }

  /** Leaves it and its shaders uncompiled. No other program may have one of those. */
  sleep(): void {
    this.dormant = true;
    for (const shader of this.shaders) Object.assign(shader, { dormant: true, sleepsWith: this });
  }

  /** Starts linking. Its uniforms are set when it is next put in use, since that is the only way to set them. */
  wake(replay: Replay): void {
    const link = this.link as Link;
    for (const object of [this, ...this.shaders]) object.dormant = false;
    for (const shader of this.shaders) shader.configure(replay);
    if (this.deleted) return;
    Link.applyInputs(replay.gl, replay.link(link), { uniforms: [], blocks: link.blocks });
    link.blank = true;
    this.prepareNextLink(replay);
  }

  override configure(replay: Replay): void {
    this.prepareNextLink(replay);
    if (this.link && replay.use(this.link)) Link.applyInputs(replay.gl, this.real as WebGLProgram, this.link.inputs());
  }

  private prepareNextLink(replay: Replay): void {
    const real = this.real as WebGLProgram;
    // A context that has just died may make no shaders.
    for (const shader of this.shaders.flatMap((it) => replay.real(it) ?? [])) replay.gl.attachShader(real, shader);
    Link.applyOptions(replay.gl, real, this.options);
  }

  override suspend(): void {
    super.suspend();
    this.link?.suspend();
  }
}
