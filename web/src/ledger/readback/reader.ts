import { budget } from '../memory/budget.ts';
import { RetainedBytes } from '../memory/bytes.ts';
import { Blitter } from '../replay/blitter.ts';
import { type Replay, withSavedState } from '../replay/replay.ts';
import { Buffer } from '../state/buffer.ts';
import type { CurrentContext } from '../state/context.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import { expectBytes, expectPixels } from '../tracking/copies.ts';
import type { Frames } from '../tracking/frames.ts';
import type { Target } from '../tracking/records.ts';
import { finished, GL, type Gl } from '../webgl/gl.ts';
import { Pacer } from './pacer.ts';
import { BAND_BYTES, type Band, startReading } from './read-pixels.ts';
import { Readback, ReadbackTransfer } from './readback.ts';
import type { TextureReadback } from './texture-readback.ts';

/** A loop that never rests leaves no pause to wait for. */
const FENCES_MAX = 3;

/** For each band of a group its bytes, or null where the read failed. Null if the context went meanwhile. */
type Parts = (Uint8Array | null)[] | null;

/** One buffer or subresource on its way from the GPU. */
export interface Read {
  readonly readbacks: readonly Band[];
  arrive(bands: RetainedBytes[]): void;
}

/** Sets the target's content aside on the GPU. Its copy takes its place in the recipe. */
export function startCopy(replay: Replay, target: Target): Read {
  if (!(target instanceof Buffer)) {
    const pixels = startReading(replay, target);
    return { readbacks: pixels.bands, arrive: expectPixels(target, pixels) };
  }
  const { gl } = replay;
  gl.bindBuffer(GL.COPY_READ_BUFFER, target.real);
  const readbacks = Array.from({ length: Math.ceil(target.size / BAND_BYTES) }, (_, band) => {
    const from = band * BAND_BYTES;
    const length = Math.min(BAND_BYTES, target.size - from);
    const to = target.forIndices ? GL.ELEMENT_ARRAY_BUFFER : GL.PIXEL_PACK_BUFFER;
    return new Readback(gl, length, () => gl.copyBufferSubData(GL.COPY_READ_BUFFER, to, from, 0, length), to);
  });
  return { readbacks, arrive: expectBytes(target) };
}

const holdsIndices = (band: Band): boolean => band instanceof Readback && band.target === GL.ELEMENT_ARRAY_BUFFER;

/** Groups read-backs, in their order, into about a band each. Indices travel alone. */
function inGroups(readbacks: readonly Band[]): Band[][] {
  const groups: Band[][] = [];
  let bytes = Infinity;
  for (const readback of readbacks) {
    bytes += readback.length;
    if (bytes > BAND_BYTES || holdsIndices(readback) || holdsIndices(groups[groups.length - 1][0])) {
      groups.push([]);
      bytes = readback.length;
    }
    groups[groups.length - 1].push(readback);
  }
  return groups;
}

/** Reads content back as it is at one moment, a band in each task, and no faster than the budget can take it. */
export class Reader {
  /** What has arrived of reads that are not yet whole. The budget may move it to disk meanwhile. */
  readonly bands = new Map<Band, RetainedBytes>();
  private readonly pacer: Pacer;

  constructor(
    private readonly context: CurrentContext,
    private readonly state: ShadowState,
    private readonly frames: Frames,
  ) {
    this.pacer = new Pacer(frames);
  }

  /** Unless `blocking`, the page waits for the GPU as little as it can. Resolves false if the context went meanwhile. */
  async read(start: (replay: Replay) => Read[], signal: AbortSignal, blocking = false): Promise<boolean> {
    const { gl, webgl1 } = this.context;
    const { reads, failed } = withSavedState(gl, this.state, (replay) => ({
      reads: start(replay),
      failed: Blitter.of(replay).failed,
    }));
    const readbacks = reads.flatMap((read) => read.readbacks);
    const lastOf = new Map(failed ? [] : reads.map((read) => [read.readbacks.at(-1), read]));
    try {
      for (const group of inGroups(readbacks)) {
        if (!budget().admits(BAND_BYTES)) await budget().makeRoom();
        if (signal.aborted) return false;
        const parts = await (webgl1
          ? this.takeTextures(group as TextureReadback[], signal, blocking)
          : this.takeBuffers(gl, group as Readback[], signal, blocking));
        if (!parts || gl.isContextLost()) return false;
        for (const [at, part] of parts.entries())
          if (part) this.bands.set(group[at], Object.assign(new RetainedBytes(part), { volatile: true }));
        for (const read of group.flatMap((readback) => lastOf.get(readback) ?? [])) {
          const bands = read.readbacks.flatMap((readback) => this.bands.get(readback) ?? []);
          for (const band of bands) band.volatile = false;
          if (bands.length === read.readbacks.length) read.arrive(bands);
        }
      }
      return true;
    } finally {
      for (const readback of readbacks) {
        readback.discard();
        this.bands.delete(readback);
      }
    }
  }

  private async takeBuffers(gl: Gl, group: Readback[], signal: AbortSignal, blocking: boolean): Promise<Parts> {
    const transfer = this.withCopyTargets(gl, () => new ReadbackTransfer(gl, group));
    for (const readback of group) readback.discard();
    const alive = blocking || (await this.idle(gl, signal));
    const parts = alive ? this.withCopyTargets(gl, () => transfer.take()) : null;
    transfer.discard();
    return parts;
  }

  private async takeTextures(group: TextureReadback[], signal: AbortSignal, blocking: boolean): Promise<Parts> {
    const parts: Parts = [];
    this.context.gl.flush();
    for (const readback of group) {
      const take = (): Uint8Array | null => (signal.aborted ? null : readback.take(this.state));
      parts.push(blocking ? take() : await this.pacer.run(take));
      if (signal.aborted) return null;
    }
    return parts;
  }

  /** Taking bytes is a round trip to the GPU process, which would wait behind a frame that was sent since the fence. */
  private async idle(gl: Gl, signal: AbortSignal): Promise<boolean> {
    for (let fences = 0, fenced = -1; fenced !== this.frames.frame && fences < FENCES_MAX; fences++) {
      fenced = this.frames.frame;
      if (!(await finished(gl, signal))) return false;
    }
    return true;
  }

  private withCopyTargets<T>(gl: Gl, work: () => T): T {
    const result = work();
    for (const target of [GL.COPY_READ_BUFFER, GL.COPY_WRITE_BUFFER])
      gl.bindBuffer(target, this.state.bindings.buffer(target)?.real ?? null);
    gl.bindVertexArray(this.state.bindings.vertexArray.real);
    return result;
  }
}
