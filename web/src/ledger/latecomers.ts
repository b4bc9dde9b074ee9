import { closure } from './content/write.ts';
import type { Mirror } from './mirror.ts';
import type { Texture } from './objects/texture.ts';
import { anyAbsent, deliver, type Parcel, unpack } from './parcels.ts';

const parcelOf = (texture: Texture): Parcel => ({ texture, writes: closure(texture.writes()) });

/** The textures into which the engine has uploaded an image that the budget had dropped. Each is late until that is back. */
export class Latecomers {
  private running = new AbortController();
  private readonly awaited = new Set<Texture>();

  constructor(private readonly mirror: Mirror) {}

  get settled(): boolean {
    return this.awaited.size === 0;
  }

  stop(): void {
    this.running.abort();
    this.running = new AbortController();
    this.awaited.clear();
  }

  expect(texture: Texture): void {
    if (texture.late || this.mirror.inOutage) return;
    texture.late = texture.watched = true;
    texture.readFrame = -1;
    this.awaited.add(texture);
    void this.complete(texture, this.running.signal);
  }

  private async complete(texture: Texture, signal: AbortSignal): Promise<void> {
    const { mirror } = this;
    const send = (): void => {
      // The engine has gone on meanwhile, and may have uploaded more.
      const { writes } = parcelOf(texture);
      if (anyAbsent(writes)) return;
      if (writes.some((write) => write.texture !== texture)) throw new Error('it builds on other objects');
      const done = texture.immutable ? texture.allocations : [];
      mirror.aside((replay) => unpack(replay, { texture, writes: writes.filter((write) => !done.includes(write)) }));
      texture.late = false;
      this.awaited.delete(texture);
    };
    try {
      while (texture.late && !texture.deleted) await deliver([parcelOf(texture)], signal, send);
      if (texture.deleted) this.awaited.delete(texture);
      mirror.copier.wake();
      mirror.listener?.stale?.();
    } catch (error) {
      if (signal.aborted) return;
      this.awaited.delete(texture);
      mirror.listener?.spoiled?.(`${texture.label} could not be filled: ${(error as Error).message}`);
    }
  }
}
