// Makes a call on the query context, to learn in an outage whether the real one would have accepted it.
import { bindFramebuffer, bindTexture } from '../replay/configure.ts';
import { createObject } from '../replay/create.ts';
import { execute } from '../replay/execute.ts';
import { Replay } from '../replay/replay.ts';
import { BUFFER_TARGETS } from '../state/bindings.ts';
import { Buffer } from '../state/buffer.ts';
import { ImageResource } from '../state/image-resource.ts';
import { type Handle, RECORD, type Resource } from '../state/resource.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import { type Call, GL, type Gl, send, takeErrors } from '../webgl/gl.ts';
import { zeroStepOf } from './patches.ts';
import { allocationsOf } from './records.ts';
import { withNeeds } from './step.ts';

/** Its objects have the shapes of the app's, and no content. */
class Trial extends Replay {
  private readonly objects = new Map<Resource, object | null>();

  override real<T extends object>(resource: Resource<T> | null | undefined): T | null {
    if (!resource) return null;
    if (!this.objects.has(resource)) {
      this.objects.set(resource, createObject(this.gl, resource));
      const steps = resource instanceof ImageResource ? withNeeds(allocationsOf(resource)) : [];
      for (const { command } of resource instanceof Buffer ? [zeroStepOf(resource)] : steps) {
        if (command.kind === 'uploadBytes') {
          const { method, args } = command.call;
          send(this.gl, { method, args: [...args, new Uint8Array(command.data.length)] });
        } else if (command.kind !== 'draw') execute(this, command);
      }
    }
    return this.objects.get(resource) as T;
  }
}

/** Makes a call. Of those that answer, only `checkFramebufferStatus` comes here. */
export function errorsOf(gl: Gl, call: Call): Set<number> {
  const status = send(gl, call) ?? GL.FRAMEBUFFER_COMPLETE;
  return status === GL.FRAMEBUFFER_COMPLETE ? takeErrors(gl) : new Set([GL.INVALID_FRAMEBUFFER_OPERATION]);
}

/** The errors that a call raises with the bindings of `state`. */
export function errorsInTrial(gl: Gl, state: ShadowState, call: Call): Set<number> {
  const { bindings } = state;
  const trial = new Trial(gl, state);
  const args = call.args.map((arg) => trial.real((arg as Handle<Resource> | null)?.[RECORD]) ?? arg);
  bindFramebuffer(trial, GL.READ_FRAMEBUFFER, bindings.readFramebuffer.state);
  bindFramebuffer(trial, GL.DRAW_FRAMEBUFFER, bindings.drawFramebuffer.state);
  gl.bindRenderbuffer(GL.RENDERBUFFER, trial.real(bindings.renderbuffer));
  const texture = bindings.texture(args[0] as number);
  if (texture) bindTexture(trial, texture);
  const targets = [GL.ELEMENT_ARRAY_BUFFER, ...BUFFER_TARGETS].filter((target) => bindings.buffer(target));
  const buffers = targets.map((target) => trial.real(bindings.buffer(target)));
  trial.bindRanges(GL.TRANSFORM_FEEDBACK_BUFFER, bindings.feedback.ranges);
  for (const [at, target] of targets.entries()) gl.bindBuffer(target, buffers[at]);
  trial.setPixelStore(state.pixelStore);
  takeErrors(gl);
  return errorsOf(gl, { ...call, args });
}
