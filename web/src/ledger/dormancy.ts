import { GL, takeErrors } from './gl.ts';
import type { Mirror } from './mirror.ts';
import { Link } from './objects/link.ts';
import { type Program, Shader } from './objects/program.ts';
import type { Resource } from './objects/resource.ts';
import { Texture } from './objects/texture.ts';
import { Loan, type Parcel, unpack } from './parcels.ts';

/**
 * The textures and programs that a restore has left out. Each goes up within the call in which the engine next names
 * it, so its data must stay at hand.
 */
export class Dormancy {
  /** Waking has gone wrong, so the next restore leaves nothing out. */
  failed = false;
  private readonly owed = new WeakMap<Resource, { parcel: Parcel; loan: Loan }>();

  constructor(private readonly mirror: Mirror) {}

  /** Ends a restore. */
  leave(parcels: readonly Parcel[]): void {
    this.failed = false;
    for (const parcel of parcels) {
      parcel.texture.dormant = true;
      this.owed.set(parcel.texture, { parcel, loan: new Loan(parcel.writes) });
    }
  }

  /** Call when an object is deleted, or loses its context. */
  writeOff(resource: Resource): void {
    this.owed.get(resource)?.loan.giveBack();
    if (this.owed.delete(resource)) resource.dormant = false;
  }

  wake(resource: Resource): void {
    const { mirror } = this;
    this.quietly(resource, () => {
      if (resource instanceof Texture) {
        this.wakeTexture(resource);
        return;
      }
      const program = (resource instanceof Shader ? resource.sleepsWith : resource) as Program;
      mirror.aside((replay) => program.wake(replay));
    });
  }

  /** Gives a woken program its uniform values. It must be in use. */
  fillIn(link: Link): void {
    const { gl } = this.mirror;
    const real = link.program.real as WebGLProgram;
    this.quietly(link.program, () => {
      link.blank = false;
      if (gl.getProgramParameter(real, GL.LINK_STATUS)) {
        link.settle(gl, real);
        Link.applyInputs(gl, real, link.inputs());
      } else if (link.proven) {
        this.fail(`${link.program.label} did not link again`);
      }
    });
  }

  private wakeTexture(texture: Texture): void {
    const { parcel } = this.owed.get(texture) as { parcel: Parcel };
    // The app may have handed its image to a worker meanwhile.
    const whole = parcel.writes.every((write) => write.whole?.() !== false);
    this.mirror.aside((replay) => unpack(replay, parcel));
    this.writeOff(texture);
    if (!whole) for (const surface of texture.surfaces) surface.lose();
    this.mirror.copier.wake();
  }

  /** Calls that failed for the app fail again, and must not be reported to it twice. */
  private quietly({ label }: Resource, work: () => void): void {
    const { gl, errors } = this.mirror;
    if (gl.isContextLost()) return;
    for (const error of takeErrors(gl)) if (error !== GL.CONTEXT_LOST_WEBGL) errors.add(error);
    work();
    if (takeErrors(gl).has(GL.OUT_OF_MEMORY)) this.fail(`the context had no memory for ${label}`);
  }

  private fail(why: string): void {
    this.failed = true;
    this.mirror.listener?.spoiled?.(why);
  }
}
