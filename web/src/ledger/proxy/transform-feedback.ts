import type { Handle } from '../state/resource.ts';
import type { TransformFeedback } from '../state/transform-feedback.ts';
import { GL } from '../webgl/gl.ts';
import type { Methods } from './forwarder.ts';
import type { Uses } from './parts.ts';

const MODES: readonly number[] = [GL.POINTS, GL.LINES, GL.TRIANGLES];

export function feedbackMethods({ state, noted }: Uses<'state' | 'noted'>): Methods {
  const pause = (paused: boolean) => (): void => {
    const { feedback, program } = state.bindings;
    if (feedback.active && (paused || program === feedback.active.program)) feedback.active.paused = paused;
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
      const { names = [], mode: layout = 0 } = program?.link?.options.varyings ?? {};
      const written = layout === GL.SEPARATE_ATTRIBS ? names : names.slice(0, 1);
      const ready = written.length > 0 && written.every((_, index) => feedback.ranges[index]);
      if (program && ready && MODES.includes(mode))
        feedback.active ??= { owner: feedback, mode, program, paused: false };
    }),
    ...noted('endTransformFeedback', () => {
      state.bindings.feedback.active = null;
    }),
    ...noted('pauseTransformFeedback', pause(true)),
    ...noted('resumeTransformFeedback', pause(false)),
  };
}
