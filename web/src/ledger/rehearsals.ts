import { GL } from './gl.ts';
import type { Mirror } from './mirror.ts';
import type { BufferRange } from './objects/buffer.ts';
import type { Framebuffer } from './objects/framebuffer.ts';
import type { Link } from './objects/link.ts';
import type { VertexArray } from './objects/vertex-array.ts';
import type { Replay } from './replay.ts';
import type { Setting } from './settings.ts';

/** Notes are taken anew after this many frames, so that they keep nothing alive that the app has forgotten. */
const FRAMES_KEPT = 256;
const NO_PIXELS: readonly Setting[] = [
  { method: 'enable', args: [GL.SCISSOR_TEST] },
  { method: 'scissor', args: [0, 0, 0, 0] },
];

/** One way in which a program has been drawn with. */
interface Draw {
  readonly mode: number;
  readonly framebuffer: Framebuffer;
  readonly vertexArray: VertexArray;
  readonly ranges: readonly (BufferRange | undefined)[];
  readonly settings: readonly Setting[];
}

/** A driver compiles a pipeline at its first draw. Empty draws make it do that while the textures are still going up. */
export class Rehearsals {
  private readonly draws = new Map<Link, Draw>();
  private since = 0;

  constructor(private readonly mirror: Mirror) {}

  /** Call when any object is deleted. */
  forget(): void {
    if (this.draws.size) this.draws.clear();
  }

  /** Notes a frame's first draw with a link. */
  note(link: Link, mode: number): void {
    const { frames, bindings, settings } = this.mirror;
    link.drawnFrame = frames.frame;
    if (frames.frame - this.since > FRAMES_KEPT) {
      this.since = frames.frame;
      this.forget();
    }
    if (this.draws.has(link)) return;
    const { drawFramebuffer: framebuffer, vertexArray, uniformBuffers } = bindings;
    this.draws.set(link, {
      mode,
      framebuffer,
      vertexArray,
      ranges: [...uniformBuffers],
      settings: settings.snapshot(),
    });
  }

  /** Rehearses the last picture. Every object must be configured. */
  run(replay: Replay): void {
    const { gl } = replay;
    replay.unbindTextures();
    for (const [link, { mode, framebuffer, vertexArray, ranges, settings }] of this.draws) {
      if (link.drawnFrame < this.mirror.frames.shownFrame || !link.confirmed || link.program.link !== link) continue;
      replay.useProgram(link.program.real as WebGLProgram);
      replay.set([...settings, ...NO_PIXELS]);
      replay.bindRanges(GL.UNIFORM_BUFFER, ranges);
      gl.bindFramebuffer(GL.FRAMEBUFFER, framebuffer.real);
      gl.bindVertexArray(vertexArray.real);
      gl.drawArrays(mode, 0, mode === GL.POINTS ? 1 : mode < GL.TRIANGLES ? 2 : 3);
    }
    // A flush alone leaves an open render pass where it is.
    gl.deleteSync(gl.fenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0));
    gl.flush();
  }
}
