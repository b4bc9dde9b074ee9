import type { Replay } from '../replay/replay.ts';
import type { BufferRange } from '../state/buffer.ts';
import type { Framebuffer } from '../state/framebuffer.ts';
import type { Link } from '../state/program.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import type { VertexArray } from '../state/vertex-array.ts';
import { type Call, GL } from '../webgl/gl.ts';
import type { Frames } from './frames.ts';

/** Notes are taken anew after this many frames, so that they keep nothing alive that the app has forgotten. */
const FRAMES_KEPT = 256;
const NO_PIXELS: readonly Call[] = [
  { method: 'enable', args: [GL.SCISSOR_TEST] },
  { method: 'scissor', args: [0, 0, 0, 0] },
];

/** One way in which a program has been drawn with. */
interface Draw {
  readonly mode: number;
  readonly framebuffer: Framebuffer;
  readonly vertexArray: VertexArray;
  readonly ranges: readonly (BufferRange | undefined)[];
  readonly settings: readonly Call[];
}

/** A driver compiles a pipeline at its first draw. Empty draws make it do that while the textures are still going up. */
export class PipelineWarmup {
  private readonly draws = new Map<Link, Draw>();
  private since = 0;

  constructor(
    private readonly state: ShadowState,
    private readonly frames: Frames,
  ) {}

  /** Call when any object is deleted. */
  clear(): void {
    if (this.draws.size) this.draws.clear();
  }

  /** Notes a frame's first draw with a link. */
  note(link: Link, mode: number): void {
    const { frames } = this;
    const { bindings, settings } = this.state;
    link.drawnFrame = frames.frame;
    if (frames.frame - this.since > FRAMES_KEPT) {
      this.since = frames.frame;
      this.clear();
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

  /** Makes an empty draw with each program of the last picture. Every object must be configured. */
  run(replay: Replay): void {
    const { gl } = replay;
    replay.unbindTextures();
    for (const [link, { mode, framebuffer, vertexArray, ranges, settings }] of this.draws) {
      if (link.drawnFrame < this.frames.shownFrame || !link.linked || link.program.link !== link) continue;
      replay.useProgram(link.program.real as WebGLProgram);
      replay.setSettings([...settings, ...NO_PIXELS]);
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
