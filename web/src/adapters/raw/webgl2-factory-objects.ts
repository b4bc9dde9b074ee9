import { GL_KINDS } from '../../gpu/gl-kinds.ts';
import type { FactoryObjects } from './backend.ts';
import type { Interceptors } from './interceptors.ts';

const INCOMPLETE = [
  'FRAMEBUFFER_INCOMPLETE_ATTACHMENT',
  'FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT',
  'FRAMEBUFFER_INCOMPLETE_DIMENSIONS',
  'FRAMEBUFFER_INCOMPLETE_MULTISAMPLE',
  'FRAMEBUFFER_UNSUPPORTED',
] as const;

/** The WebGL objects that one factory made: checked when the table is done, and freed if it runs again. */
export class WebGL2FactoryObjects implements FactoryObjects {
  readonly #gl: WebGL2RenderingContext;
  readonly #objects: { kind: (typeof GL_KINDS)[number]; handle: object }[] = [];
  /** Each linked program, with its shaders. */
  readonly #links = new Map<WebGLProgram, WebGLShader[]>();
  #result: unknown;

  constructor(gl: WebGL2RenderingContext, interceptors: Interceptors) {
    this.#gl = gl;
    for (const kind of GL_KINDS) {
      interceptors.calls(gl, `create${kind}`, (handle) => handle && this.#objects.push({ kind, handle }));
    }
    interceptors.calls(gl, 'linkProgram', (_, [linked]) => {
      const program = linked as WebGLProgram;
      this.#links.set(program, gl.getAttachedShaders(program) ?? []);
    });
  }

  end(result: unknown): void {
    this.#result = result;
  }

  validate(): string | undefined {
    const framebuffers = this.#objects.filter(({ kind }) => kind === 'Framebuffer');
    return [
      ...[...this.#links].map(([program, shaders]) => this.#linkError(program, shaders)),
      ...framebuffers.map(({ handle }) => this.#framebufferError(handle)),
    ].find(Boolean);
  }

  free(): void {
    for (const { kind, handle } of this.#objects) this.#gl[`delete${kind}`](handle);
  }

  #linkError(program: WebGLProgram, shaders: WebGLShader[]): string | undefined {
    const gl = this.#gl;
    // A factory that tries one program, deletes it and takes another has dealt with the failure itself.
    if (!gl.isProgram(program) || gl.getProgramParameter(program, gl.LINK_STATUS)) return undefined;
    const logs = shaders.filter((shader) => gl.isShader(shader)).map((shader) => gl.getShaderInfoLog(shader));
    const text = [...logs, gl.getProgramInfoLog(program)].join(' ').replace(/[\s\0]+/g, ' ');
    return `its program did not link: ${text.trim()}`;
  }

  #framebufferError(framebuffer: WebGLFramebuffer): string | undefined {
    const gl = this.#gl;
    const isResult = framebuffer === this.#result;
    if (!isResult && !gl.isFramebuffer(framebuffer)) return undefined;
    const bound = gl.getParameter(gl.DRAW_FRAMEBUFFER_BINDING);
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, framebuffer);
    const status = gl.checkFramebufferStatus(gl.DRAW_FRAMEBUFFER);
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, bound);
    // An empty one that is kept among other things is taken to get its attachments in `draw`.
    if (status === gl.FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT && !isResult) return undefined;
    const name = INCOMPLETE.find((constant) => gl[constant] === status);
    return name && `its framebuffer is incomplete: ${name}`;
  }
}
