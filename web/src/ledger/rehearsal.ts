// A driver compiles a pipeline at its first draw. An empty draw makes it do that while the textures are still going up.
import { GL } from './gl.ts';
import type { BufferRange } from './objects/buffer.ts';
import type { Framebuffer } from './objects/framebuffer.ts';
import type { Link } from './objects/link.ts';
import type { VertexArray } from './objects/vertex-array.ts';
import type { Replay } from './replay.ts';
import type { Setting } from './settings.ts';

/** How a frame first drew with a program. */
export interface Rehearsal {
  readonly link: Link;
  readonly mode: number;
  readonly framebuffer: Framebuffer;
  readonly vertexArray: VertexArray;
  readonly ranges: readonly (BufferRange | undefined)[];
  readonly settings: readonly Setting[];
}

/** Every object must be configured. No pixel is written. */
export function rehearse(replay: Replay, rehearsals: readonly Rehearsal[]): void {
  const { gl } = replay;
  replay.unbindTextures();
  for (const { link, mode, framebuffer, vertexArray, ranges, settings } of rehearsals) {
    const objects = [link.program, framebuffer, vertexArray, ...ranges.map((range) => range?.buffer)];
    if (!link.confirmed || link.program.link !== link || objects.some((object) => object?.deleted)) continue;
    replay.useProgram(link.program.real as WebGLProgram);
    replay.set([...settings, { method: 'enable', args: [GL.SCISSOR_TEST] }, { method: 'scissor', args: [0, 0, 0, 0] }]);
    replay.bindRanges(GL.UNIFORM_BUFFER, ranges);
    gl.bindFramebuffer(GL.FRAMEBUFFER, framebuffer.real);
    gl.bindVertexArray(vertexArray.real);
    gl.drawArrays(mode, 0, mode === GL.POINTS ? 1 : mode < GL.TRIANGLES ? 2 : 3);
  }
  // A flush alone leaves an open render pass where it is.
  gl.deleteSync(gl.fenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0));
  gl.flush();
}
