import type { Surface } from './content/surface.ts';
import type { Write } from './content/write.ts';
import { RestoreError } from './errors.ts';
import { finished, GL, type Gl, NO_CONTEXT, takeErrors } from './gl.ts';
import type { Mirror } from './mirror.ts';
import { Buffer } from './objects/buffer.ts';
import { Program, Shader } from './objects/program.ts';
import type { Resource } from './objects/resource.ts';
import { allEnded, anyAbsent, deliver, Loan, type Parcel, unpack } from './parcels.ts';
import { type Plan, plan } from './plan.ts';
import { Replay } from './replay.ts';

/** The share of the textures that goes up while programs link. The rest goes up while their pipelines compile. */
const WHILE_LINKING = 1 / 4;

/** Names a buffer that the GPU wrote, and that will not simply be written again. */
function lostBuffer(mirror: Mirror, resources: Resource[]): string | null {
  const lost = resources.find(
    (it) => it instanceof Buffer && it.behind && mirror.copier.isWanted(it) && !it.pace.busyAt(mirror.frames.frame),
  );
  return lost ? `${lost.label} was written by the GPU and not yet copied` : null;
}

function refuseIfPoorer(mirror: Mirror, surfaces: Surface[]): void {
  const { capabilities } = mirror;
  if (!capabilities.poorer) return;
  const shortfall = capabilities.missingCalls() ?? surfaces.map((it) => capabilities.shortfall(it)).find(Boolean);
  if (shortfall) throw new RestoreError('poorer-context', shortfall);
}

/** The one restore order. It runs in one task, so the app cannot come between its steps. */
function upload(mirror: Mirror, replay: Replay, { resources, writes, parcels, idlePrograms }: Plan): void {
  const { gl, bindings } = mirror;
  for (const program of idlePrograms) program.sleep();
  const awake = resources.filter((resource) => !resource.dormant);
  const links = awake.flatMap((resource) => (resource instanceof Program && resource.link) || []);
  const { drawingBufferColorSpace } = mirror.colourSpaces;
  if (drawingBufferColorSpace) gl.drawingBufferColorSpace = drawingBufferColorSpace;
  for (const resource of resources) if (!(resource.dormant && resource.deleted)) replay.real(resource);
  for (const shader of awake) if (shader instanceof Shader) shader.configure(replay);
  for (const link of links) replay.link(link);
  gl.flush();
  const early = Math.floor(parcels.length * WHILE_LINKING);
  for (const parcel of parcels.slice(0, early)) unpack(replay, parcel);
  for (const write of writes) write.run(replay);
  for (const resource of awake) if (!(resource instanceof Shader)) resource.configure(replay);
  // Calls that failed for the app fail again, and must not be reported to it twice.
  const errors = takeErrors(gl);
  if (parcels.length) mirror.rehearsals.run(replay);
  for (const parcel of parcels.slice(early)) unpack(replay, parcel);
  replay.finish();
  for (const query of bindings.queries.values()) gl.beginQuery(query.target, query.real as WebGLQuery);

  const outOfMemory = takeErrors(gl).has(GL.OUT_OF_MEMORY) || errors.has(GL.OUT_OF_MEMORY);
  refuseIfLost(gl);
  if (outOfMemory) throw new RestoreError('poorer-context', 'the context ran out of memory');
  if (errors.has(GL.INVALID_FRAMEBUFFER_OPERATION)) mirror.doubt ??= 'a render target could not be drawn again';
  const unlinked = links.find((link) => link.proven && !link.confirmed);
  if (unlinked) throw new RestoreError('poorer-context', `${unlinked.program.label} does not link on this context`);
}

/** A texture can be left out only from where all its data is at hand, since the call that wakes it cannot wait. */
function upToLastAbsent({ texture, writes }: Parcel): Parcel[] {
  const count = writes.findLastIndex((write) => write.held?.absent) + 1;
  return count ? [{ texture, writes: writes.slice(0, count) }] : [];
}

function refuseIfLost(gl: Gl): void {
  if (gl.isContextLost()) throw new RestoreError('context-lost', 'the context was lost during the restore');
}

/** Lets go of every handle of the present context. */
export function suspend(mirror: Mirror): void {
  mirror.gl = NO_CONTEXT;
  mirror.copier.stop();
  mirror.latecomers.stop();
  for (const resource of mirror.objects.list()) {
    mirror.dormancy.writeOff(resource);
    resource.suspend();
  }
}

export async function restore(mirror: Mirror, gl: Gl, signal: AbortSignal): Promise<void> {
  suspend(mirror);
  mirror.capabilities.enter(gl);
  const replay = new Replay(mirror, gl);
  const loans: Loan[] = [];
  const sent = new Set<Write>();
  const sendAhead = (parcel: Parcel): void => {
    unpack(replay, parcel);
    gl.flush();
    for (const write of parcel.writes) {
      sent.add(write);
      write.shared = true;
    }
  };
  try {
    // The app goes on while files are read, so the plan is made again until it lacks nothing.
    for (;;) {
      signal.throwIfAborted();
      refuseIfLost(gl);
      const next = plan(mirror, sent);
      refuseIfPoorer(mirror, next.surfaces);
      const unready = next.idle.flatMap(upToLastAbsent);
      if (![next, ...next.parcels, ...unready].some(({ writes }) => anyAbsent(writes))) {
        mirror.doubt = mirror.uncovered ?? lostBuffer(mirror, next.resources);
        mirror.gl = gl;
        upload(mirror, replay, next);
        mirror.dormancy.leave(next.idle);
        break;
      }
      const loan = new Loan(next.writes);
      loans.push(loan);
      await allEnded([
        loan.read(signal).then(() => loan.decode()),
        deliver([...next.parcels, ...unready], signal, sendAhead),
      ]);
    }
  } catch (error) {
    // An aborted restore may have been overtaken by another.
    if (signal.aborted) throw signal.reason;
    suspend(mirror);
    // A GPU process that has just died looks like a poor context until the browser has had time to notice.
    if (error instanceof RestoreError && error.reason === 'poorer-context') await finished(gl, signal);
    refuseIfLost(gl);
    throw error;
  } finally {
    for (const loan of loans) loan.giveBack();
  }
  mirror.understudy.release();
  mirror.copier.wake();
}
