// Most textures hold only uploads, which nothing else builds on. Those can go up in any order, and at any time.
import type { Held, Write } from './content/write.ts';
import type { Texture } from './objects/texture.ts';
import type { Replay } from './replay.ts';

/** Images that are decoded at one time. More would only wait for the upload, in memory that the budget has denied. */
const LANES = 4;

export interface Parcel {
  readonly texture: Texture;
  readonly writes: readonly Write[];
}

/** The textures whose steps, among `writes`, neither need another object's nor are needed by them. */
export function parcelsAmong(writes: readonly Write[]): Parcel[] {
  const parcels = new Map<Texture | undefined, Write[]>();
  const entangled = new Set<Texture | undefined>([undefined]);
  for (const write of writes) {
    const { texture } = write;
    if (!parcels.get(texture)?.push(write)) parcels.set(texture, [write]);
    for (const need of write.needs) if (need.texture !== texture) entangled.add(texture).add(need.texture);
  }
  return [...parcels].flatMap(([texture, own]) => (texture && !entangled.has(texture) ? { texture, writes: own } : []));
}

export function unpack(replay: Replay, { texture, writes }: Parcel): void {
  for (const write of writes) write.run(replay);
  texture.configure(replay);
}

/** Whether some of their data must first be read or decoded again. */
export function anyAbsent(writes: readonly Write[]): boolean {
  return writes.some((write) => write.held?.absent);
}

/** Like `Promise.all`, but leaves nothing running when it rejects. */
export async function allEnded(jobs: readonly unknown[]): Promise<void> {
  const failure = (await Promise.allSettled(jobs)).find((job) => job.status === 'rejected');
  if (failure) throw failure.reason;
}

/** The data of some steps, brought back into memory or kept there until `giveBack`. */
export class Loan {
  private readonly held: Held[];

  constructor(writes: readonly Write[]) {
    this.held = [...new Set(writes.flatMap((write) => write.held ?? []))];
    for (const held of this.held) held.loans = (held.loans ?? 0) + 1;
  }

  read(signal: AbortSignal): Promise<void> {
    return allEnded(this.held.map((held) => held.absent && held.read?.(signal)));
  }

  decode(): Promise<void> {
    return allEnded(this.held.map((held) => held.absent && held.decode?.()));
  }

  giveBack(): void {
    for (const held of this.held) {
      held.loans = (held.loans ?? 1) - 1;
      if (!held.loans) held.release?.();
    }
  }
}

/** Hands each parcel to `send` as soon as its data is there, so that reading, decoding and the GPU's work overlap. */
export function deliver(
  parcels: readonly Parcel[],
  signal: AbortSignal,
  send: (parcel: Parcel) => void,
): Promise<void> {
  const lanes: Promise<void>[] = [];
  let arrivals = 0;
  return allEnded(
    parcels.map(async (parcel) => {
      const loan = new Loan(parcel.writes);
      const take = async (): Promise<void> => {
        signal.throwIfAborted();
        await loan.decode();
        signal.throwIfAborted();
        if (!anyAbsent(parcel.writes)) send(parcel);
      };
      try {
        await loan.read(signal);
        const lane = arrivals++ % LANES;
        lanes[lane] = lanes[lane]?.then(take, take) ?? take();
        await lanes[lane];
      } finally {
        loan.giveBack();
      }
    }),
  );
}
