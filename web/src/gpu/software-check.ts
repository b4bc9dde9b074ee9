// Chromium answers repeated GPU crashes with a software rasteriser, and nothing but the name gives it away.

import type { Stage } from '../dom/canvas-stack.ts';
import { Setback } from '../recovery/recovery-error.ts';
import { closeContext } from './webgl.ts';

const SOFTWARE = /swiftshader|llvmpipe|softpipe|lavapipe|software|basic render|\bwarp\b/i;

const beganInSoftware = new WeakMap<Stage, boolean>();

/** Notes what a view began on. If that was a GPU, a software rasteriser is refused with a `Setback`. */
export function refuseSoftware(stage: Stage, name: string): void {
  const software = SOFTWARE.test(name);
  if (!beganInSoftware.has(stage)) beganInSoftware.set(stage, software);
  if (software && !beganInSoftware.get(stage)) {
    throw new Setback('software-renderer', `the view began on a GPU, and is now offered ${name}`);
  }
}

/** Gives the context back, or closes it and throws. */
export function vetContext(stage: Stage, gl: WebGL2RenderingContext): WebGL2RenderingContext {
  const info = gl.getExtension('WEBGL_debug_renderer_info');
  const name = gl.getParameter(info?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
  try {
    // A context that has died already has no name.
    if (name) refuseSoftware(stage, name);
    return gl;
  } catch (error) {
    closeContext(gl);
    throw error;
  }
}
