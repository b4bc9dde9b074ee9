// Taking, probing and giving up a native WebGL context.

import { RecoveryError } from '../recovery/recovery-error.ts';
import { contextPool } from './context-pool.ts';
import { guardRegistry } from './guard-registry.ts';

type AnyWebGL = WebGLRenderingContext | WebGL2RenderingContext;

export const CONTEXT_EVENTS = ['webglcontextlost', 'webglcontextrestored'];

let everHadContext = false;

/** A native context that no guard wraps. Throws a `RecoveryError` that says whether asking again can help. */
export function openContext(canvas: HTMLCanvasElement, options: unknown, type = 'webgl2'): WebGL2RenderingContext {
  let refusal = `the browser gives no ${type} context`;
  const onRefusal = (event: Event): void => {
    refusal = (event as WebGLContextEvent).statusMessage || refusal;
  };
  guardRegistry().excluded.add(canvas);
  canvas.addEventListener('webglcontextcreationerror', onRefusal);
  const context = contextPool().countEvictions(() =>
    Reflect.apply(HTMLCanvasElement.prototype.getContext, canvas, [type, options]),
  );
  canvas.removeEventListener('webglcontextcreationerror', onRefusal);
  if (context) {
    everHadContext = true;
    return context as WebGL2RenderingContext;
  }
  const switchedOff = typeof WebGL2RenderingContext === 'undefined' || /disabled/i.test(refusal);
  throw new RecoveryError(switchedOff && !everHadContext ? 'webgl-unavailable' : 'no-context', refusal);
}

/** A copy of what was asked for: the app may go on to change its object. */
export function contextOptions(gl: WebGL2RenderingContext, asked: unknown): object {
  return { ...gl.getContextAttributes(), ...(asked as object) };
}

/** Frees the context and its memory now, rather than at some garbage collection. */
export function closeContext(gl: AnyWebGL | null): void {
  if (gl && !gl.isContextLost()) gl.getExtension('WEBGL_lose_context')?.loseContext();
}

/** Asks the GPU process itself: after a crash, `isContextLost()` stays false until the event is on its way. */
export function isAlive(gl: AnyWebGL): boolean {
  return !gl.isContextLost() && readingCanvas(gl, (it) => gl.checkFramebufferStatus(it)) === gl.FRAMEBUFFER_COMPLETE;
}

export function lostInFrameError(): RecoveryError {
  return new RecoveryError('context-lost', 'the context was lost during the frame');
}

/** Waits until the GPU has finished the frame, and leaves all state as it was. Only a read does that in Chromium. */
export function finishFrame(gl: AnyWebGL): void {
  const read = (): void => gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  readingCanvas(gl, () => {
    if (!('PIXEL_PACK_BUFFER' in gl)) return read();
    const buffer = gl.getParameter(gl.PIXEL_PACK_BUFFER_BINDING);
    const skips = gl.getParameter(gl.PACK_SKIP_PIXELS) + gl.getParameter(gl.PACK_SKIP_ROWS);
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, null);
    // With skips or no read buffer the read would raise an error that the app could see.
    if (skips === 0 && gl.getParameter(gl.READ_BUFFER) === gl.BACK) read();
    gl.bindBuffer(gl.PIXEL_PACK_BUFFER, buffer);
  });
}

/** Runs `work` with the canvas as the read framebuffer. */
function readingCanvas<T>(gl: AnyWebGL, work: (target: number) => T): T {
  const target = 'READ_FRAMEBUFFER' in gl ? gl.READ_FRAMEBUFFER : gl.FRAMEBUFFER;
  const bound = gl.getParameter('READ_FRAMEBUFFER' in gl ? gl.READ_FRAMEBUFFER_BINDING : gl.FRAMEBUFFER_BINDING);
  gl.bindFramebuffer(target, null);
  const result = work(target);
  gl.bindFramebuffer(target, bound);
  return result;
}

/**
 * After a crash, Chromium goes on taking snapshots of a restored canvas through the dead GPU process, so posters and
 * the app's `drawImage` come out empty. A change of size ends that. It also clears the canvas.
 */
export function renewSnapshots({ canvas }: Pick<AnyWebGL, 'canvas'>): void {
  // Past the canvas's own setter, which would clear its replacement too.
  const widen = (by: number): boolean => Reflect.set(Object.getPrototypeOf(canvas), 'width', canvas.width + by, canvas);
  widen(1);
  // An OffscreenCanvas notices the change only in a snapshot.
  if (!('isConnected' in canvas)) createImageBitmap(canvas).catch(() => {});
  widen(-1);
}
