// Chromium answers repeated GPU crashes with a software rasteriser, and only the renderer's name shows it.

import type { CanvasStack } from '../dom/canvas-stack.ts';
import { RecoveryError } from '../recovery/recovery-error.ts';
import { closeContext } from './webgl.ts';

const SOFTWARE = /swiftshader|llvmpipe|softpipe|lavapipe|software|basic render|\bwarp\b/i;

const beganOn = new WeakMap<CanvasStack, string>();

/** The name of the renderer that a view began on. */
export function firstRenderer(canvases: CanvasStack): string | undefined {
  return beganOn.get(canvases) || undefined;
}

/** Notes what a view began on. If that was a GPU, a software rasteriser is refused with a `RecoveryError`. */
export function refuseSoftware(canvases: CanvasStack, name: string): void {
  const first = beganOn.get(canvases) ?? name;
  beganOn.set(canvases, first);
  if (SOFTWARE.test(name) && !SOFTWARE.test(first)) {
    throw new RecoveryError('software-renderer', `the view began on a GPU, and is now offered ${name}`);
  }
}

/** Gives the context back, or closes it and throws. */
export function refuseSoftwareContext(canvases: CanvasStack, gl: WebGL2RenderingContext): WebGL2RenderingContext {
  const info = gl.getExtension('WEBGL_debug_renderer_info');
  const name = gl.getParameter(info?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
  try {
    // A context that has died already has no name.
    if (name) refuseSoftware(canvases, name);
    return gl;
  } catch (error) {
    closeContext(gl);
    throw error;
  }
}
