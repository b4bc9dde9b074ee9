import { withSavedState } from '../replay/replay.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import { finished, GL, type Gl } from '../webgl/gl.ts';

const SIDE = 1024;
const LEVELS = 11;
const REPEATS = 4;
/** A GPU does it all in about a millisecond. A software rasteriser takes 15 ms or more for each. */
const SLOW_MS = 20;

/** Times `generateMipmap` on this device, against a wait for nothing. Null if the context went meanwhile. */
export async function mipmapsAreSlow(gl: Gl, state: ShadowState, signal: AbortSignal): Promise<boolean | null> {
  const time = async (generate: boolean): Promise<number> => {
    if (signal.aborted) return Number.NaN;
    const start = performance.now();
    withSavedState(gl, state, (replay) => {
      gl.bindTexture(GL.TEXTURE_2D, replay.temporary('Texture'));
      gl.texStorage2D(GL.TEXTURE_2D, LEVELS, GL.SRGB8_ALPHA8, SIDE, SIDE);
      if (!generate) return;
      for (let repeat = 0; repeat < REPEATS; repeat++) {
        gl.texSubImage2D(GL.TEXTURE_2D, 0, 0, 0, 1, 1, GL.RGBA, GL.UNSIGNED_BYTE, new Uint8Array(4));
        gl.generateMipmap(GL.TEXTURE_2D);
      }
    });
    return (await finished(gl, signal)) ? performance.now() - start : Number.NaN;
  };
  if (!(await finished(gl, signal))) return null;
  const idle = Math.min(await time(false), await time(false));
  const extra = (await time(true)) - idle;
  return Number.isNaN(extra) ? null : extra > SLOW_MS;
}
