// Gives each kind of object a state: its last one, or the one that a recorded draw saw.
import { type Attachment, Framebuffer, type FramebufferState } from '../state/framebuffer.ts';
import { Program, Shader } from '../state/program.ts';
import type { Resource } from '../state/resource.ts';
import { type Parameters, Sampler, Texture } from '../state/texture.ts';
import { TransformFeedback } from '../state/transform-feedback.ts';
import { VertexArray, type VertexLayout } from '../state/vertex-array.ts';
import { GL, send } from '../webgl/gl.ts';
import { RENDER_MIPMAP } from '../webgl/webgl1.ts';
import { setTextureParameters } from './create.ts';
import { applyInputs, applyLinkOptions } from './programs.ts';
import type { Replay } from './replay.ts';

/** Sets an object's last state, once all content is back. */
export function configure(replay: Replay, resource: Resource): void {
  const { gl } = replay;
  if (!resource.bound) return;
  if (resource instanceof Texture) bindTexture(replay, resource, resource.parameters);
  else if (resource instanceof Sampler) setSamplerParameters(replay, resource, resource.parameters);
  else if (resource instanceof Shader) configureShader(replay, resource);
  else if (resource instanceof Program) configureProgram(replay, resource);
  else if (resource instanceof TransformFeedback) configureFeedback(replay, resource);
  else if (resource instanceof VertexArray) {
    gl.bindVertexArray(resource.real);
    applyLayout(replay, resource);
  } else if (resource instanceof Framebuffer) {
    gl.bindFramebuffer(GL.FRAMEBUFFER, resource.real);
    applyFramebufferState(replay, GL.FRAMEBUFFER, resource.state);
  }
}

/** Binds a texture, and if `parameters` are given puts it back to when it had those. */
export function bindTexture(replay: Replay, texture: Texture, parameters?: Parameters): void {
  replay.gl.bindTexture(texture.target, replay.real(texture));
  if (parameters) setTextureParameters(replay.gl, texture, parameters);
}

export function setSamplerParameters(replay: Replay, sampler: Sampler, parameters: Parameters): void {
  for (const [name, { value, form }] of Object.entries(parameters))
    replay.gl[`samplerParameter${form}`](replay.real(sampler) as WebGLSampler, +name, value);
}

function configureShader(replay: Replay, shader: Shader): void {
  const { gl } = replay;
  const real = replay.real(shader);
  if (!real) return;
  if (shader.compiled !== null) {
    gl.shaderSource(real, shader.compiled);
    gl.compileShader(real);
  }
  if (shader.source !== (shader.compiled ?? '')) gl.shaderSource(real, shader.source);
}

function configureProgram(replay: Replay, program: Program): void {
  const { link, real } = program;
  prepareNextLink(replay, program);
  if (link && replay.use(link)) applyInputs(replay.gl, real as WebGLProgram, link.inputs());
}

export function prepareNextLink(replay: Replay, { shaders, options, real }: Program): void {
  // A context that has just died may make no shaders.
  for (const shader of shaders.flatMap((it) => replay.real(it) ?? []))
    replay.gl.attachShader(real as WebGLProgram, shader);
  applyLinkOptions(replay.gl, real as WebGLProgram, options);
}

/** Leaves it paused, since no other can be bound while one runs. */
function configureFeedback(replay: Replay, { real, ranges, active }: TransformFeedback): void {
  const { gl } = replay;
  gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, real);
  // The draws of its pass have been made again, and it stands where they left it.
  if (active && gl.getParameter(GL.TRANSFORM_FEEDBACK_ACTIVE)) return;
  replay.bindRanges(GL.TRANSFORM_FEEDBACK_BUFFER, ranges);
  if (!active) return;
  gl.useProgram(replay.real(active.program));
  gl.beginTransformFeedback(active.mode);
  gl.pauseTransformFeedback();
}

/** Sets a layout on the bound vertex array, which must be new. */
export function applyLayout(replay: Replay, { attributes, indices }: VertexLayout): void {
  const { gl } = replay;
  gl.bindBuffer(GL.ELEMENT_ARRAY_BUFFER, replay.real(indices));
  attributes.forEach((attribute, index) => {
    if (attribute?.enabled) gl.enableVertexAttribArray(index);
    if (attribute?.divisor) gl.vertexAttribDivisor(index, attribute.divisor);
    if (!attribute?.pointer) return;
    const { buffer, size, type, normalized, stride, integer } = attribute.pointer;
    const offset = buffer ? attribute.pointer.offset : 0;
    gl.bindBuffer(GL.ARRAY_BUFFER, replay.real(buffer));
    if (integer) gl.vertexAttribIPointer(index, size, type, stride, offset);
    else gl.vertexAttribPointer(index, size, type, normalized, stride, offset);
  });
}

/** Sets a state on the framebuffer that is bound to `target`, which must be new or the canvas. */
function applyFramebufferState(replay: Replay, target: number, state: FramebufferState): void {
  const { attachments, drawBuffers, readBuffer } = state;
  const both = attachments?.get(GL.DEPTH_ATTACHMENT) === attachments?.get(GL.STENCIL_ATTACHMENT);
  for (const [point, attachment] of attachments ?? []) {
    if (both && point === GL.STENCIL_ATTACHMENT) continue;
    attach(replay, target, both && point === GL.DEPTH_ATTACHMENT ? GL.DEPTH_STENCIL_ATTACHMENT : point, attachment);
  }
  // Once it has been called, deleting an attachment of the read framebuffer turns Chromium's draw buffer off.
  const asNew = drawBuffers.length === 1 && drawBuffers[0] === GL.COLOR_ATTACHMENT0;
  if (target !== GL.READ_FRAMEBUFFER && !asNew) replay.gl.drawBuffers(drawBuffers);
  if (target !== GL.DRAW_FRAMEBUFFER) replay.gl.readBuffer(readBuffer);
}

/** Binds a framebuffer in this state to `target`. Returns the undo. */
export function bindFramebuffer(replay: Replay, target: number, state: FramebufferState): () => void {
  const { gl } = replay;
  const framebuffer = state.attachments && gl.createFramebuffer();
  gl.bindFramebuffer(replay.framebufferTarget(target), framebuffer);
  applyFramebufferState(replay, target, state);
  return (): void => {
    gl.deleteFramebuffer(framebuffer);
    if (!framebuffer) applyFramebufferState(replay, target, replay.state.bindings.canvas.state);
  };
}

export function withFramebuffer(replay: Replay, target: number, state: FramebufferState, work: () => void): void {
  const unbind = bindFramebuffer(replay, target, state);
  work();
  unbind();
}

export function attach(replay: Replay, binding: number, point: number, attachment: Attachment): void {
  const { gl } = replay;
  const target = replay.framebufferTarget(binding);
  const { resource, level, layer, views } = attachment;
  const real = replay.real(resource);
  if (replay.webgl1 && level) gl.getExtension(RENDER_MIPMAP);
  if (views !== undefined) {
    const args = [target, point, real, level, layer, views];
    send(gl, { extension: 'OVR_multiview2', method: 'framebufferTextureMultiviewOVR', args });
  } else if (!(resource instanceof Texture)) gl.framebufferRenderbuffer(target, point, GL.RENDERBUFFER, real);
  else if (resource.layered) gl.framebufferTextureLayer(target, point, real, level, layer);
  else gl.framebufferTexture2D(target, point, resource.imageTarget(layer), real, level);
}
