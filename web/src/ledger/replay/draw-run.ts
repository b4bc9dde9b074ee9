import { TEXTURE_TARGETS } from '../state/texture.ts';
import type { FeedbackPass } from '../state/transform-feedback.ts';
import { GL, send } from '../webgl/gl.ts';
import type { Command, DrawCommand, DrawFeedback } from './commands.ts';
import { applyLayout, bindFramebuffer, bindTexture, setSamplerParameters } from './configure.ts';
import { applyInputs } from './programs.ts';
import type { Replay } from './replay.ts';

/** Makes recorded draws again. A brush leaves thousands in a row, so each sets only what differs from the last. */
export class DrawRun {
  private last: DrawCommand | null = null;
  private program: WebGLProgram | null = null;
  private unbindFramebuffer: (() => void) | null = null;
  private unbindVertexArray: (() => void) | null = null;
  private readonly lastDraws = new Map<FeedbackPass, Command>();
  /** The object of each pass that has begun. The GPU alone knows where its next draw writes. */
  private readonly begun = new Map<FeedbackPass | null, WebGLTransformFeedback | null>();

  /** `commands` are all that will be made. */
  constructor(
    private readonly replay: Replay,
    commands: readonly Command[],
  ) {
    for (const it of commands) if (it.kind === 'draw' && it.feedback?.pass) this.lastDraws.set(it.feedback.pass, it);
  }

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
    // A write to an index buffer may have come in between.
    gl.bindBuffer(GL.ELEMENT_ARRAY_BUFFER, replay.real(layout.indices));
    gl.bindBuffer(GL.ARRAY_BUFFER, null);
    if (feedback) this.drawWithFeedback(command, feedback);
    else send(gl, call);
    // A buffer that stays bound here could not take part in transform feedback.
    replay.unbindRanges(GL.UNIFORM_BUFFER, uniformBuffers);
  }

  /** Call before any other work but a write to a buffer. */
  end(): void {
    this.unbindFramebuffer?.();
    this.unbindVertexArray?.();
    this.last = this.unbindFramebuffer = this.unbindVertexArray = null;
  }

  /** A pass that the app has yet to end is made on its own object, and left paused. */
  private drawWithFeedback(command: DrawCommand, { ranges, pass, conflict, discards }: DrawFeedback): void {
    const { replay, begun } = this;
    const { gl } = replay;
    const open = pass !== null && pass.owner.active === pass;
    const resumes = begun.has(pass);
    const object = resumes ? begun.get(pass) : open ? pass.owner.real : gl.createTransformFeedback();
    gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, object ?? null);
    if (resumes) gl.resumeTransformFeedback();
    else replay.bindRanges(GL.TRANSFORM_FEEDBACK_BUFFER, ranges);
    if (pass && !resumes) gl.beginTransformFeedback(pass.mode);
    if (pass) begun.set(pass, object ?? null);
    if (discards) gl.enable(GL.RASTERIZER_DISCARD);
    gl.bindBuffer(GL.COPY_READ_BUFFER, replay.real(conflict));
    send(gl, command.call);
    gl.bindBuffer(GL.COPY_READ_BUFFER, null);
    gl.disable(GL.RASTERIZER_DISCARD);
    const ends = !pass || (!open && this.lastDraws.get(pass) === command);
    if (!ends) gl.pauseTransformFeedback();
    else if (pass) gl.endTransformFeedback();
    gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, replay.feedback);
    if (ends) gl.deleteTransformFeedback(object ?? null);
  }
}
