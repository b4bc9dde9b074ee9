// What can be wrong with the WebGL objects that a factory made.
import type { GlObject } from '../../ledger/index.ts';

type Gl = WebGL2RenderingContext;

const INCOMPLETE = [
  'FRAMEBUFFER_INCOMPLETE_ATTACHMENT',
  'FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT',
  'FRAMEBUFFER_INCOMPLETE_DIMENSIONS',
  'FRAMEBUFFER_INCOMPLETE_MULTISAMPLE',
  'FRAMEBUFFER_UNSUPPORTED',
] as const;

/** `result` is what the factory returned. */
export function faultOf(gl: Gl, { kind, handle, linkedShaders }: GlObject, result: unknown): string | undefined {
  if (kind === 'Framebuffer') return framebufferFault(gl, handle, handle === result);
  return linkedShaders && linkFault(gl, handle, linkedShaders);
}

function linkFault(gl: Gl, program: WebGLProgram, shaders: WebGLShader[]): string | undefined {
  if (gl.getProgramParameter(program, gl.LINK_STATUS)) return undefined;
  const logs = shaders.filter((shader) => gl.isShader(shader)).map((shader) => gl.getShaderInfoLog(shader));
  const text = [...logs, gl.getProgramInfoLog(program)].join(' ').replace(/[\s\0]+/g, ' ');
  return `its program did not link: ${text.trim()}`;
}

function framebufferFault(gl: Gl, framebuffer: WebGLFramebuffer, isResult: boolean): string | undefined {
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
