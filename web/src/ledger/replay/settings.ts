import { DEFAULTS, EXTENSION_DEFAULTS, type Settings } from '../state/settings.ts';
import { type Call, GL, type Gl, invoke, send } from '../webgl/gl.ts';

/** Those that the ledger's own draws switch on, or that an extension can switch on for one draw buffer. */
const ALWAYS_RESET: readonly number[] = [GL.BLEND, GL.DEPTH_TEST, GL.SCISSOR_TEST, GL.STENCIL_TEST];

/** Puts everything that the app has ever set back to its default, then makes `calls`. */
export function applySettings(gl: Gl, everSet: Settings, calls: readonly Call[] = everSet.snapshot()): void {
  for (const method in DEFAULTS) invoke(gl, method, DEFAULTS[method]);
  for (const capability of ALWAYS_RESET) gl.disable(capability);
  for (const [key, { method, extension }] of everSet.entries()) {
    if (typeof key === 'number') gl.disable(key);
    else if (method in EXTENSION_DEFAULTS) send(gl, { method, extension, args: EXTENSION_DEFAULTS[method] });
  }
  gl.enable(GL.DITHER);
  for (const call of calls) send(gl, call);
}
