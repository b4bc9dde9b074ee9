import type { Link, LinkOptions, Shader } from '../state/program.ts';
import type { ProgramInputs } from '../state/uniforms.ts';
import { type Gl, invoke } from '../webgl/gl.ts';

export function compile(gl: Gl, type: number, source: string): WebGLShader | null {
  const shader = gl.createShader(type);
  if (!shader) return null;
  gl.shaderSource(shader, source);
  gl.compileShader(shader);
  return shader;
}

export function applyLinkOptions(gl: Gl, program: WebGLProgram, { attributes, varyings }: LinkOptions): void {
  for (const name in attributes) gl.bindAttribLocation(program, attributes[name], name);
  if (varyings) gl.transformFeedbackVaryings(program, varyings.names, varyings.mode);
}

/** Links into `program`, and leaves no shader attached. `compiled` may offer shaders that the context has. */
export function linkInto(
  gl: Gl,
  program: WebGLProgram,
  { stages, options, attributes }: Link,
  compiled?: (shader: Shader) => WebGLShader | null,
): void {
  const shaders = stages.flatMap(({ shader, source }) => {
    if (source === null) return [];
    const reused = shader.compiled === source ? compiled?.(shader) : null;
    const real = reused ?? compile(gl, shader.type, source);
    return real ? [{ real, reused }] : [];
  });
  for (const { real } of shaders) gl.attachShader(program, real);
  applyLinkOptions(gl, program, { ...options, attributes: { ...options.attributes, ...attributes } });
  gl.linkProgram(program);
  for (const { real, reused } of shaders) {
    gl.detachShader(program, real);
    if (!reused) gl.deleteShader(real);
  }
}

/** Notes that `program` is the link on a new context, and finds there the locations that the engine holds. */
export function resolveLocations(gl: Gl, program: WebGLProgram, link: Link): void {
  link.linked = true;
  for (const [name, location] of link.locations) if (location) location.real = gl.getUniformLocation(program, name);
}

/** Sets inputs on a program, which must be in use. */
export function applyInputs(gl: Gl, program: WebGLProgram, { uniforms, blocks }: ProgramInputs): void {
  for (const { name, form, values } of uniforms) {
    const args = form.scalar ? values : form.transpose === undefined ? [values] : [form.transpose, values];
    invoke(gl, form.method, [gl.getUniformLocation(program, name), ...args]);
  }
  for (const [block, binding] of blocks) gl.uniformBlockBinding(program, block, binding);
}
