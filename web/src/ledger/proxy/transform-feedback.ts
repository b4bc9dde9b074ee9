import type { Handle } from '../state/resource.ts';
import type { TransformFeedback } from '../state/transform-feedback.ts';
import { GL } from '../webgl/gl.ts';
import type { Methods } from './forwarder.ts';
import type { Uses } from './parts.ts';

export function feedbackMethods({ state, noted }: Uses<'state' | 'noted'>): Methods {
  const pause = (paused: boolean) => (): void => {
    const { active } = state.bindings.feedback;
    if (active) active.paused = paused;
  };
  return {
    ...noted('bindTransformFeedback', (target: number, handle: Handle<TransformFeedback> | null) => {
      const { bindings } = state;
      const feedback = state.objects.usable(handle);
      if (feedback === undefined || target !== GL.TRANSFORM_FEEDBACK || bindings.feedback.running) return;
      bindings.feedback = feedback ?? bindings.defaultFeedback;
      bindings.feedback.bound = true;
    }),
    ...noted('beginTransformFeedback', (mode: number) => {
      const { feedback, program } = state.bindings;
      feedback.active ??= { mode, program, paused: false, drawn: false };
    }),
    ...noted('endTransformFeedback', () => {
      state.bindings.feedback.active = null;
    }),
    ...noted('pauseTransformFeedback', pause(true)),
    ...noted('resumeTransformFeedback', pause(false)),
  };
}
