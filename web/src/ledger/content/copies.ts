import { finished, GL, nextTask } from '../gl.ts';
import type { Mirror } from '../mirror.ts';
import type { Buffer } from '../objects/buffer.ts';
import type { Replay } from '../replay.ts';
import { Download } from './download.ts';
import { directTarget, type Pixels, putBack, startReading } from './pixels.ts';
import { Surface } from './surface.ts';
import { newWrite } from './write.ts';

/** Stands in a recipe for what the GPU wrote unrecorded. */
const GAP = newWrite({ whole: () => false, run(): void {} });

/** A loop that never rests leaves no pause to wait for. */
const FENCES_MAX = 3;

interface CopyInFlight {
  readonly downloads: readonly Download[];
  arrive(parts: Uint8Array[]): void;
}

/** The copy takes its place in the recipe at once, so that later writes build on it, and is filled on arrival. */
function copySurface(replay: Replay, surface: Surface): CopyInFlight {
  const reading = startReading(replay, surface);
  const { transfer, rowsPerBand } = reading;
  const held = { bytes: 0 };
  const allocations = surface.store?.allocations ?? [];
  let pixels: Pixels | null = null;
  const copy = newWrite({
    needs: surface.behind ? [GAP] : surface.history,
    depth: 0,
    texture: directTarget(surface, transfer),
    held,
    run: (again) => {
      if (pixels) putBack(again, surface, pixels);
      if (again.painter.failed) surface.lose();
    },
  });
  surface.history = [copy];
  surface.behind = false;
  return {
    downloads: reading.bands,
    arrive(bands): void {
      pixels = { transfer, rowsPerBand, bands };
      held.bytes = bands.reduce((sum, band) => sum + band.length, 0);
      copy.needs = allocations;
      if (surface.drawn && !surface.transient) surface.lastCopy = copy;
    },
  };
}

function copyBuffer({ gl }: Replay, buffer: Buffer): CopyInFlight {
  const { cpuWrites, gpuWrites, size } = buffer;
  gl.bindBuffer(GL.COPY_READ_BUFFER, buffer.real);
  const fill = (): void => gl.copyBufferSubData(GL.COPY_READ_BUFFER, GL.PIXEL_PACK_BUFFER, 0, 0, size);
  return {
    downloads: [new Download(gl, size, fill)],
    arrive([bytes]): void {
      buffer.takeCopy(bytes, cpuWrites, gpuWrites);
    },
  };
}

/** Reads things back without making the page wait for the GPU. Resolves false if the context went meanwhile. */
export async function copyAll(mirror: Mirror, things: (Surface | Buffer)[], signal: AbortSignal): Promise<boolean> {
  const { gl, frames } = mirror;
  const { copies, failed } = mirror.aside((replay) => ({
    copies: things.map((thing) => (thing instanceof Surface ? copySurface(replay, thing) : copyBuffer(replay, thing))),
    failed: replay.painter.failed,
  }));
  const downloads = copies.flatMap((copy) => copy.downloads);
  try {
    let fencedFrame = -1;
    let fences = 0;
    const taken = new Map<Download, Uint8Array | null>();
    let takenAt = 0;
    for (const download of downloads) {
      // Taking one is a round trip to the GPU process, which would wait behind a frame that has been sent since.
      while (fencedFrame !== frames.frame && fences++ < FENCES_MAX) {
        fencedFrame = frames.frame;
        if (!(await finished(gl, signal))) return false;
        takenAt = performance.now();
      }
      taken.set(download, download.take(mirror.bindings.buffer(GL.COPY_READ_BUFFER)?.real ?? null));
      if (download !== downloads.at(-1) && performance.now() - takenAt < 1) continue;
      await nextTask();
      takenAt = performance.now();
      if (signal.aborted || gl.isContextLost()) return false;
    }
    for (const copy of copies) {
      const parts = copy.downloads.map((download) => taken.get(download));
      if (!failed && parts.every(Boolean)) copy.arrive(parts as Uint8Array[]);
    }
    return true;
  } finally {
    for (const download of downloads) download.discard();
  }
}
