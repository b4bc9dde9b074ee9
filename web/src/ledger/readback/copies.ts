import { RetainedBytes } from '../memory/bytes.ts';
import { Blitter } from '../replay/blitter.ts';
import { type Replay, withSavedState } from '../replay/replay.ts';
import type { Buffer } from '../state/buffer.ts';
import { Subresource } from '../state/image-resource.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import { expectBufferCopy } from '../tracking/buffers.ts';
import { expectCopy } from '../tracking/copies.ts';
import type { Frames } from '../tracking/frames.ts';
import type { Readable } from '../tracking/readback-queue.ts';
import { finished, GL, type Gl, nextTask } from '../webgl/gl.ts';
import { startReading } from './read-pixels.ts';
import { Readback } from './readback.ts';

/** A loop that never rests leaves no pause to wait for. */
const FENCES_MAX = 3;

interface CopyInFlight {
  readonly readbacks: readonly Readback[];
  arrive(parts: Uint8Array[]): void;
}

function copySubresource(replay: Replay, subresource: Subresource): CopyInFlight {
  const { transfer, rowsPerBand, bands } = startReading(replay, subresource);
  const arrive = expectCopy(subresource, transfer);
  return {
    readbacks: bands,
    arrive: (parts) => arrive({ transfer, rowsPerBand, bands: parts.map((part) => new RetainedBytes(part)) }),
  };
}

function copyBuffer({ gl }: Replay, buffer: Buffer): CopyInFlight {
  const { real, size } = buffer;
  const arrive = expectBufferCopy(buffer);
  gl.bindBuffer(GL.COPY_READ_BUFFER, real);
  const fill = (): void => gl.copyBufferSubData(GL.COPY_READ_BUFFER, GL.PIXEL_PACK_BUFFER, 0, 0, size);
  return { readbacks: [new Readback(gl, size, fill)], arrive: ([bytes]) => arrive(bytes) };
}

/** Reads a batch back without making the page wait for the GPU. Resolves false if the context went meanwhile. */
export async function copyAll(
  gl: Gl,
  state: ShadowState,
  frames: Frames,
  batch: Readable[],
  signal: AbortSignal,
): Promise<boolean> {
  const { copies, failed } = withSavedState(gl, state, (replay) => ({
    copies: batch.map((it) => (it instanceof Subresource ? copySubresource(replay, it) : copyBuffer(replay, it))),
    failed: Blitter.of(replay).failed,
  }));
  const readbacks = copies.flatMap((copy) => copy.readbacks);
  try {
    let fencedFrame = -1;
    let fences = 0;
    const taken = new Map<Readback, Uint8Array | null>();
    let takenAt = 0;
    for (const readback of readbacks) {
      // Taking one is a round trip to the GPU process, which would wait behind a frame that has been sent since.
      while (fencedFrame !== frames.frame && fences++ < FENCES_MAX) {
        fencedFrame = frames.frame;
        if (!(await finished(gl, signal))) return false;
        takenAt = performance.now();
      }
      taken.set(readback, readback.take(state.bindings.buffer(GL.COPY_READ_BUFFER)?.real ?? null));
      if (readback !== readbacks.at(-1) && performance.now() - takenAt < 1) continue;
      await nextTask();
      takenAt = performance.now();
      if (signal.aborted || gl.isContextLost()) return false;
    }
    for (const copy of copies) {
      const parts = copy.readbacks.map((readback) => taken.get(readback));
      if (!failed && parts.every(Boolean)) copy.arrive(parts as Uint8Array[]);
    }
    return true;
  } finally {
    for (const readback of readbacks) readback.discard();
  }
}
