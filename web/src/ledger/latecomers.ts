import { closure } from './content/write.ts';
import { finished, GL } from './gl.ts';
import type { Mirror } from './mirror.ts';
import { Link } from './objects/link.ts';
import { type Program, Shader } from './objects/program.ts';
import type { Resource } from './objects/resource.ts';
import { Texture } from './objects/texture.ts';
import { anyAbsent, deliver, type Parcel, unpack } from './parcels.ts';

const parcelOf = (texture: Texture): Parcel => ({ texture, writes: closure(texture.writes()) });

/**
 * What is not on the context yet. A dormant texture or program was left out of a restore, and goes up when the engine
 * next names it. A late texture is in use while its data is read or decoded again, so a frame that reads it is not shown.
 */
export class Latecomers {
  private running = new AbortController();
  private jobs = 0;
  /** Leaving things out has gone wrong, so the next restore leaves out nothing that could. */
  spoiled = false;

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

  wake(resource: Resource): void {
    if (resource instanceof Texture) {
      this.wakeTexture(resource);
      return;
    }
    const program = (resource instanceof Shader ? resource.sleepsWith : resource) as Program;
    this.mirror.aside((replay) => program.wake(replay));
  }

  /** Gives a woken program its uniform values. It must be in use. */
  fillIn(link: Link): void {
    const { mirror } = this;
    const real = link.program.real as WebGLProgram;
    link.blank = false;
    if (mirror.gl.getProgramParameter(real, GL.LINK_STATUS)) {
      link.settle(mirror.gl, real);
      Link.applyInputs(mirror.gl, real, link.inputs());
    } else if (link.proven) {
      this.spoil(`${link.program.label} did not link again`);
    }
  }

  private wakeTexture(texture: Texture): void {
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
