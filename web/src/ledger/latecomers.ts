import { closure } from './content/write.ts';
import { finished } from './gl.ts';
import type { Mirror } from './mirror.ts';
import type { Texture } from './objects/texture.ts';
import { anyAbsent, deliver, type Parcel, unpack } from './parcels.ts';

const parcelOf = (texture: Texture): Parcel => ({ texture, writes: closure(texture.writes()) });

/**
 * Textures whose content is not on the context. A dormant one was left out of a restore, and goes up when the engine
 * next binds it. A late one is in use while its data is read or decoded again, so a frame that reads it is not shown.
 */
export class Latecomers {
  private running = new AbortController();
  private jobs = 0;
  private spoiled = false;

  constructor(private readonly mirror: Mirror) {}

  get settled(): boolean {
    return this.jobs === 0;
  }

  /** Whether a restore may leave out a texture that would then be late. */
  get allowed(): boolean {
    return Boolean(this.mirror.listener?.redraws) && !this.spoiled;
  }

  stop(): void {
    this.running.abort();
    this.running = new AbortController();
  }

  /** Ends a restore. What is at hand can wait for good; the rest is fetched now, in the hope of being in time. */
  leaveDormant(parcels: readonly Parcel[]): void {
    const { mirror } = this;
    const { signal } = this.running;
    this.spoiled = false;
    for (const { texture } of parcels) texture.dormant = true;
    const send = ({ texture }: Parcel): unknown => {
      if (texture.dormant && !texture.deleted) this.wake(texture);
      mirror.copier.wake();
      return finished(mirror.gl, signal);
    };
    const absent = parcels.filter(({ writes }) => anyAbsent(writes));
    // A file that cannot be read matters only if its texture is used, and is then tried again.
    if (absent.length) this.track(deliver(absent, signal, send).catch(() => {}));
  }

  wake(texture: Texture): void {
    texture.dormant = false;
    const parcel = parcelOf(texture);
    const late = anyAbsent(parcel.writes);
    const writes = late ? texture.allocations.filter((write) => !write.held?.absent) : parcel.writes;
    this.mirror.aside((replay) => unpack(replay, { texture, writes }));
    if (late) this.expect(texture);
  }

  /** Notes that a texture lacks content that must be read or decoded again, and fetches it. */
  expect(texture: Texture): void {
    if (texture.late || this.mirror.inOutage) return;
    texture.late = texture.watched = true;
    texture.readFrame = -1;
    this.track(this.complete(texture, this.running.signal));
  }

  /** Something that outlasts a frame was made without late content. Only a whole restore can put that right. */
  spoil(why: string): void {
    this.spoiled = true;
    this.mirror.listener?.spoiled?.(why);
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
    };
    try {
      while (texture.late && !texture.deleted) await deliver([parcelOf(texture)], signal, send);
      mirror.copier.wake();
      mirror.listener?.stale?.();
    } catch (error) {
      if (!signal.aborted) this.spoil(`${texture.label} could not be filled: ${(error as Error).message}`);
    }
  }

  private track(job: Promise<void>): void {
    this.jobs++;
    void job.finally(() => this.jobs--);
  }
}
