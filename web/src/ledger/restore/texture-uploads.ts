// Most textures hold only uploads, which nothing else builds on. Those can go up in any order, and at any time.
import { allEnded, Pin } from '../memory/retained.ts';
import { isRepeatable } from '../replay/commands.ts';
import type { Texture } from '../state/texture.ts';
import type { TextureUpload } from '../tracking/pending-uploads.ts';
import { retainedBy, type Step } from '../tracking/step.ts';

/** Textures that are read from disk or decoded at one time. More would only wait for the upload, in memory that the budget has denied. */
const DECODES_MAX = 4;

/** The textures whose steps, among `steps`, neither need another object's nor are needed by them. */
export function independentUploads(steps: readonly Step[]): TextureUpload[] {
  const byTexture = new Map<Texture | undefined, Step[]>();
  const dependent = new Set<Texture | undefined>([undefined]);
  for (const step of steps) {
    const { texture } = step.command;
    if (!byTexture.get(texture)?.push(step)) byTexture.set(texture, [step]);
    for (const { command } of step.needs) if (command.texture !== texture) dependent.add(texture).add(command.texture);
  }
  return [...byTexture].flatMap(([texture, own]) =>
    texture && !dependent.has(texture) ? { texture, steps: own } : [],
  );
}

/** Whether some of their data must first be read or decoded again. */
export function anyEvicted(steps: readonly Step[]): boolean {
  return retainedBy(steps).some((data) => data.evicted);
}

/** Hands each upload to `send` as soon as its data is there, so that reading, decoding and the GPU's work overlap. */
export function streamUploads(
  uploads: readonly TextureUpload[],
  signal: AbortSignal,
  send: (upload: TextureUpload) => void,
): Promise<void> {
  const queues: Promise<void>[] = [];
  let arrivals = 0;
  return allEnded(
    uploads.map(async (upload) => {
      const pin = new Pin(retainedBy(upload.steps));
      const decodeAndSend = async (): Promise<void> => {
        signal.throwIfAborted();
        await pin.load();
        signal.throwIfAborted();
        // A file may have turned out to be damaged, and the next plan then does without it.
        if (!anyEvicted(upload.steps) && upload.steps.every(({ command }) => isRepeatable(command))) send(upload);
      };
      try {
        await pin.download(signal);
        const queue = arrivals++ % DECODES_MAX;
        queues[queue] = queues[queue]?.then(decodeAndSend, decodeAndSend) ?? decodeAndSend();
        await queues[queue];
      } finally {
        pin.release();
      }
    }),
  );
}
