// What a restore brings back, from what, and what it leaves for later.
import { LATE, type Surface } from './content/surface.ts';
import { closure, type Write } from './content/write.ts';
import type { Mirror } from './mirror.ts';
import { Framebuffer } from './objects/framebuffer.ts';
import { Program, type Shader } from './objects/program.ts';
import type { Resource } from './objects/resource.ts';
import { Renderbuffer, Store } from './objects/texture.ts';
import { type Parcel, parcelsAmong } from './parcels.ts';

export interface Plan {
  readonly resources: Resource[];
  readonly surfaces: Surface[];
  /** The steps that must run in their order. */
  readonly writes: Write[];
  /** The textures that the last picture used. */
  readonly parcels: Parcel[];
  /** The others. */
  readonly idle: Parcel[];
  readonly idlePrograms: Program[];
}

/** The steps that cannot give what they first gave, or that build on such a step. */
function brokenAmong(writes: Write[]): Set<Write> {
  const broken = new Set<Write>();
  for (const write of writes) {
    if (write.whole?.() === false || write.needs.some((need) => broken.has(need))) broken.add(write);
  }
  return broken;
}

/** Settles what each surface comes back with: its recipe, its last copy, or nothing. */
function settle({ frames, copier }: Mirror, surfaces: Surface[]): void {
  const broken = brokenAmong(closure(surfaces.flatMap((surface) => surface.recipe)));
  for (const surface of surfaces) {
    // Its recipe has the image that the last context lacked.
    if (surface.missing === LATE) surface.missing = null;
    if (surface.behind || surface.recipe.some((write) => broken.has(write))) {
      if (surface.flowingAt(frames.frame)) {
        surface.history = surface.lastCopy ? [surface.lastCopy] : surface.history.filter((write) => !broken.has(write));
        surface.behind = false;
      } else if (surface.lastCopy && surface.renewedAt(frames.frame)) {
        surface.history = [surface.lastCopy];
        surface.behind = false;
        surface.awaitRenewal(frames.frame);
      } else {
        surface.lose();
        copier.drop(surface);
      }
    }
    // Putting a renderbuffer's content back takes a draw, and most are never used again without a clear.
    const copied = surface.history.length === 1 && surface.history[0] === surface.lastCopy;
    surface.deferred = copied && surface.store instanceof Renderbuffer;
  }
}

function canWait({ frames, bindings, copier, dormancy }: Mirror, { texture, writes }: Parcel): boolean {
  // An engine binds a frame's first textures before the call by which the frame is counted.
  if (texture.boundFrame >= frames.shownFrame - 1 || texture.deleted || dormancy.failed) return false;
  if (bindings.textures.includes(texture) || texture.surfaces.some((surface) => copier.isWanted(surface))) return false;
  return !writes.some((write) => write.held?.fragile);
}

function idleProgramsAmong({ frames, bindings, capabilities, dormancy }: Mirror, resources: Resource[]): Program[] {
  // Only linking shows whether a poorer context can run a program.
  if (capabilities.poorer || dormancy.failed) return [];
  const programs = resources.filter((resource) => resource instanceof Program);
  const uses = new Map<Shader, number>();
  for (const shader of programs.flatMap((program) => program.shaders)) uses.set(shader, (uses.get(shader) ?? 0) + 1);
  return programs.filter((program) => {
    const { link, shaders } = program;
    const used = !link || link.drawnFrame >= frames.shownFrame || program === bindings.program;
    // Transform feedback that is paused holds its program.
    return !used && !program.deleted && !program.options.varyings && shaders.every((it) => uses.get(it) === 1);
  });
}

/** `sent` are the steps that have run on this context already. */
export function plan(mirror: Mirror, sent: ReadonlySet<Write>): Plan {
  const resources = mirror.reachable();
  const surfaces = mirror.surfacesAmong(resources);
  settle(mirror, surfaces);
  const writes = closure([
    ...resources.flatMap((resource) => (resource instanceof Store ? [] : resource.writes())),
    ...surfaces.flatMap((surface) => (surface.deferred ? surface.allocations : surface.recipe)),
  ]).filter((write) => !sent.has(write));

  const attached = new Set(resources.flatMap((it) => (it instanceof Framebuffer ? it.references() : [])));
  const loose = parcelsAmong(writes).filter(({ texture }) => !attached.has(texture));
  const packed = new Set(loose.flatMap((parcel) => parcel.writes));
  const idle = new Set(loose.filter((parcel) => canWait(mirror, parcel)));
  return {
    resources,
    surfaces,
    writes: writes.filter((write) => !packed.has(write)),
    parcels: loose.filter((parcel) => !idle.has(parcel)),
    idle: [...idle],
    idlePrograms: idleProgramsAmong(mirror, resources),
  };
}
