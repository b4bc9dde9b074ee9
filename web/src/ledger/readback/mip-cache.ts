// Stored mip levels, for devices that make them slowly.
import { budget } from '../memory/budget.ts';
import { MipCache, type Pixels } from '../replay/commands.ts';
import { directTarget } from '../replay/pixels.ts';
import { type Replay, withSavedState } from '../replay/replay.ts';
import type { Subresource } from '../state/image-resource.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import type { Texture } from '../state/texture.ts';
import type { ReadbackQueue } from '../tracking/readback-queue.ts';
import { contentOf } from '../tracking/records.ts';
import { finished, GL, type Gl, isWebGL1 } from '../webgl/gl.ts';
import { totalSizeOf } from './due-times.ts';
import { startReading } from './read-pixels.ts';
import type { Read, Reader } from './reader.ts';

const SIDE = 1024;
const LEVELS = 11;
const REPEATS = 4;
/** A GPU does it all in about a millisecond. Mesa's software rasteriser takes about 20 ms, and SwiftShader 60. */
const SLOW_MS = 8;

/** Times `generateMipmap` on this device, against a wait for nothing. Null if the context went meanwhile. */
async function mipmapsAreSlow(gl: Gl, state: ShadowState, signal: AbortSignal): Promise<boolean | null> {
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

/** A fact about the device, so it is measured once for the page. */
let slowMipmaps: boolean | null = null;

/** Copies the mip levels of one queued texture, if uploading them is quicker than making them, and they fit. */
export async function cacheMipLevels(
  gl: Gl,
  state: ShadowState,
  queue: ReadbackQueue,
  reader: Reader,
  texture: Texture,
  signal: AbortSignal,
): Promise<void> {
  // With no fence the device cannot be timed, and no read that blocks is worth a mere saving.
  if (isWebGL1(gl)) {
    queue.mipmapped.delete(texture);
    return;
  }
  slowMipmaps ??= await mipmapsAreSlow(gl, state, signal);
  // A review makes room by moving files to disk. A chain of levels is a third of its base.
  if (slowMipmaps && !budget().admitsCache(totalSizeOf(texture.levels[0] ?? []) / 3)) await budget().review();
  const step = queue.mipmapped.get(texture);
  if (signal.aborted || slowMipmaps === null || step?.command.kind !== 'generateMipmap') return;
  const { command } = step;
  const levels = texture.subresources.filter((it) => contentOf(it).head === step);
  const usable = levels.every(
    (it) =>
      contentOf(it).state === 'recorded' && it.transfer?.type === GL.UNSIGNED_BYTE && directTarget(it, it.transfer),
  );
  const whole = levels.length + (texture.levels[0]?.length ?? 0) === texture.subresources.length;
  queue.mipmapped.delete(texture);
  if (!slowMipmaps || !usable || !whole || !budget().admitsCache(totalSizeOf(levels))) return;
  const copies: [Subresource, Pixels][] = [];
  const start = (replay: Replay, level: Subresource): Read => {
    const pixels = startReading(replay, level);
    return { readbacks: pixels.bands, arrive: (bands) => copies.push([level, { ...pixels, bands }]) };
  };
  await reader.read((replay) => levels.map((level) => start(replay, level)), signal);
  if (copies.length === levels.length) command.data = new MipCache(copies);
  else if (signal.aborted && !queue.mipmapped.has(texture)) queue.mipmapped.set(texture, step);
}
