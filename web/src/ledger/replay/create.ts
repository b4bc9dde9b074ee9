import { Buffer } from '../state/buffer.ts';
import { Renderbuffer } from '../state/image-resource.ts';
import { Shader } from '../state/program.ts';
import { Sync } from '../state/query.ts';
import type { Resource } from '../state/resource.ts';
import { type Parameters, parameterOf, Texture } from '../state/texture.ts';
import { GL, type Gl, invoke } from '../webgl/gl.ts';

/** Gives the bound texture `parameters`, and the default for each other one that the app has set. */
export function setTextureParameters(gl: Gl, texture: Texture, parameters: Parameters): void {
  for (const name in texture.parameters) {
    const { form } = parameters[name] ?? texture.parameters[name];
    gl[`texParameter${form}`](texture.target, +name, parameterOf(parameters, +name));
  }
}

/** Makes an empty object on a new context. Its first binding fixes what kind it is. */
export function createObject(gl: Gl, resource: Resource): object | null {
  if (resource instanceof Sync) return gl.fenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0);
  if (resource instanceof Shader) return gl.createShader(resource.type);
  const real = invoke(gl, `create${resource.kind}`, []) as object | null;
  if (!resource.bound) return real;
  if (resource instanceof Buffer) {
    // An index buffer is bound to a vertex array, which may be one of the app's.
    const before = resource.forIndices ? gl.getParameter(GL.ELEMENT_ARRAY_BUFFER_BINDING) : null;
    for (const bound of [real, before]) gl.bindBuffer(resource.target, bound);
  }
  if (resource instanceof Renderbuffer) gl.bindRenderbuffer(GL.RENDERBUFFER, real);
  if (resource instanceof Texture) {
    gl.bindTexture(resource.target, real);
    // Whether a level can be drawn into depends on the range of levels.
    setTextureParameters(gl, resource, resource.parameters);
  }
  return real;
}
