import { TEXTURE_TARGETS } from '../state/texture.ts';
import { GL, send } from '../webgl/gl.ts';
import type { DrawCommand } from './commands.ts';
import { applyLayout, bindFramebuffer, bindTexture, setSamplerParameters } from './configure.ts';
import { applyInputs } from './programs.ts';
import type { Replay } from './replay.ts';

/** Makes recorded draws again. A brush leaves thousands in a row, so each sets only what differs from the last. */
export class DrawRun {
  private last: DrawCommand | null = null;
  private program: WebGLProgram | null = null;
  private unbindFramebuffer: (() => void) | null = null;
  private unbindVertexArray: (() => void) | null = null;

  constructor(private readonly replay: Replay) {}

  draw(command: DrawCommand): void {
    const { replay, last } = this;
    const { gl } = replay;
    const { call, target, link, inputs, textures, uniformBuffers, layout, feedback } = command;
    this.last = command;
    if (target.settings !== last?.target.settings || last.feedback) replay.setSettings(target.settings);
    if (target.framebuffer !== last?.target.framebuffer) {
      this.unbindFramebuffer?.();
      this.unbindFramebuffer = bindFramebuffer(replay, GL.DRAW_FRAMEBUFFER, target.framebuffer);
    }
    if (layout !== last?.layout) {
      this.unbindVertexArray?.();
      this.unbindVertexArray = replay.bindNewVertexArray();
      applyLayout(replay, layout);
    }
    const sameLink = link === last?.link;
    if (!sameLink) this.program = replay.use(link);
    if (!this.program) return;
    const uniforms = inputs.uniforms.filter((uniform, at) => !sameLink || uniform !== last.inputs.uniforms[at]);
    applyInputs(gl, this.program, { uniforms, blocks: inputs.blocks });
    for (const { unit, slot, texture, parameters, sampler, samplerParameters } of textures) {
      replay.activateUnit(unit);
      if (texture) bindTexture(replay, texture, parameters);
      else gl.bindTexture(TEXTURE_TARGETS[slot], null);
      if (sampler && samplerParameters) setSamplerParameters(replay, sampler, samplerParameters);
      gl.bindSampler(unit, replay.real(sampler));
    }
    replay.bindRanges(GL.UNIFORM_BUFFER, uniformBuffers);
    if (feedback) replay.bindRanges(GL.TRANSFORM_FEEDBACK_BUFFER, feedback.ranges);
    // A write to an index buffer may have come in between.
    gl.bindBuffer(GL.ELEMENT_ARRAY_BUFFER, replay.real(layout.indices));
    gl.bindBuffer(GL.ARRAY_BUFFER, null);
    if (feedback) {
      gl.enable(GL.RASTERIZER_DISCARD);
      gl.beginTransformFeedback(feedback.mode);
    }
    send(gl, call);
    if (feedback) {
      gl.endTransformFeedback();
      gl.disable(GL.RASTERIZER_DISCARD);
      replay.unbindRanges(GL.TRANSFORM_FEEDBACK_BUFFER, feedback.ranges);
    }
    // A buffer that stays bound here could not take part in transform feedback.
    replay.unbindRanges(GL.UNIFORM_BUFFER, uniformBuffers);
  }

  /** Call before any other work but a write to a buffer. */
  end(): void {
    this.unbindFramebuffer?.();
    this.unbindVertexArray?.();
    this.last = this.unbindFramebuffer = this.unbindVertexArray = null;
  }
}
