import { allEnded, Pin } from '../memory/retained.ts';
import type { Capabilities } from '../replay/capabilities.ts';
import { configure } from '../replay/configure.ts';
import { Replay } from '../replay/replay.ts';
import { Buffer } from '../state/buffer.ts';
import type { CurrentContext } from '../state/context.ts';
import { Subresource } from '../state/image-resource.ts';
import { Program, Shader } from '../state/program.ts';
import { Query } from '../state/query.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import type { GpuWrites } from '../tracking/gpu-writes.ts';
import type { LostContent } from '../tracking/lost-content.ts';
import { type PendingUploads, type TextureUpload, uploadTexture } from '../tracking/pending-uploads.ts';
import type { PipelineWarmup } from '../tracking/pipeline-warmup.ts';
import { contentOf, runSteps, type Target, usageOf } from '../tracking/records.ts';
import { retainedBy, type Step } from '../tracking/step.ts';
import { finished, GL, type Gl, NO_CONTEXT, takeErrors } from '../webgl/gl.ts';
import { RestoreError } from '../webgl/restore-error.ts';
import type { Plan, Planner } from './plan.ts';
import { anyEvicted, streamUploads } from './texture-uploads.ts';

/** The share of the textures that goes up while programs link. The rest goes up while their pipelines compile. */
const WHILE_LINKING = 1 / 4;

/** A texture can be left out only from where all its data is in memory, since the call that uses it cannot wait. */
function upToLastEvicted({ texture, steps }: TextureUpload): TextureUpload[] {
  const count = steps.findLastIndex((step) => anyEvicted([step])) + 1;
  return count ? [{ texture, steps: steps.slice(0, count) }] : [];
}

function inexactAmong(resources: Plan['resources'], targets: readonly Target[]): string | undefined {
  // The samples of a target that is cleared before each use do not matter.
  const lasts = (it: Target): boolean => !usageOf(it).transient && !usageOf(it).undecided;
  const resolved = targets.find((it) => it instanceof Subresource && it.samples && lasts(it) && contentOf(it).lastCopy);
  if (resolved) return `the samples of ${resolved.label} came back resolved`;
  const query = resources.find((it) => it instanceof Query && it.resultLost && it.safeAnswer);
  return query && `occlusion ${query.label} lost its result, and says visible`;
}

function refuseIfLost(gl: Gl): void {
  if (gl.isContextLost()) throw new RestoreError('context-lost', 'the context was lost during the restore');
}

/** Takes everything off one context, and puts it on another. */
export class Restorer {
  /** What the last restore gave older content. */
  private rolledBack: WeakRef<Target>[] = [];
  private reported = false;
  /** What the last restore brought back as nearly as WebGL allows. */
  inexact: string | undefined;

  constructor(
    private readonly context: CurrentContext,
    private readonly state: ShadowState,
    private readonly capabilities: Capabilities,
    private readonly planner: Planner,
    private readonly pending: PendingUploads,
    private readonly warmup: PipelineWarmup,
    private readonly lostContent: LostContent,
    private readonly gpuWrites: GpuWrites,
  ) {}

  /** Once this has been asked, the next restore answers only for what it loses itself. */
  reportRollback(): number {
    this.reported = true;
    const targets = this.rolledBack.flatMap((ref) => ref.deref() ?? []);
    return Math.round(targets.reduce((most, it) => Math.max(most, contentOf(it).rolledBackMs), 0));
  }

  /** Lets go of every handle of the present context. */
  suspend(): void {
    if (!this.context.suspended) this.noteLoss();
    this.context.gl = NO_CONTEXT;
    for (const resource of this.state.objects.list()) {
      this.pending.cancel(resource);
      resource.suspend();
    }
  }

  /** Call it when suspended. */
  async restore(gl: Gl, signal: AbortSignal): Promise<void> {
    this.capabilities.enter(gl);
    const replay = new Replay(gl, this.state);
    const pins: Pin[] = [];
    const sent = new Set<Step>();
    const sendAhead = (upload: TextureUpload): void => {
      uploadTexture(replay, upload);
      gl.flush();
      for (const step of upload.steps) {
        sent.add(step);
        step.shared = true;
      }
    };
    try {
      // The app goes on while files are read, so the plan is made again until it lacks nothing.
      for (;;) {
        signal.throwIfAborted();
        refuseIfLost(gl);
        const plan = this.planner.plan(sent, !this.pending.failed);
        this.refuseIfPoorer(plan.targets.filter((it) => it instanceof Subresource));
        const uploads = [...plan.uploads, ...plan.idleUploads.flatMap(upToLastEvicted)];
        if (![plan, ...uploads].some(({ steps }) => anyEvicted(steps))) {
          this.run(replay, plan);
          return;
        }
        const pin = new Pin(retainedBy(plan.steps));
        pins.push(pin);
        await allEnded([pin.download(signal).then(() => pin.load()), streamUploads(uploads, signal, sendAhead)]);
      }
    } catch (error) {
      // An aborted restore may have been overtaken by another.
      if (signal.aborted) throw signal.reason;
      this.suspend();
      // A GPU process that has just died looks like a poor context until the browser has had time to notice.
      if (error instanceof RestoreError && error.reason === 'poorer-context') await finished(gl, signal);
      refuseIfLost(gl);
      throw error;
    } finally {
      for (const pin of pins) pin.release();
    }
  }

  /** The one restore order. It runs in one task, so the app cannot come between its steps. */
  private run(replay: Replay, { resources, targets, steps, uploads, idleUploads, idlePrograms }: Plan): void {
    const { gl } = replay;
    const { state, pending, lostContent } = this;
    lostContent.beginContext();
    for (const it of targets) if (it instanceof Buffer && contentOf(it).lostWith) this.gpuWrites.lostBuffers.add(it);
    this.inexact = inexactAmong(resources, targets);
    this.reported = false;
    this.rolledBack = targets.filter((it) => contentOf(it).rolledBackMs).map((it) => new WeakRef(it));
    this.context.gl = gl;
    pending.addPrograms(idlePrograms);
    pending.addRenderbuffers(targets);
    const active = resources.filter((resource) => !resource.pending);
    const links = active.flatMap((resource) => (resource instanceof Program && resource.link) || []);
    const { drawingBufferColorSpace } = state.colourSpaces;
    if (drawingBufferColorSpace) gl.drawingBufferColorSpace = drawingBufferColorSpace;
    for (const resource of resources) if (!(resource.pending && resource.deleted)) replay.real(resource);
    for (const shader of active) if (shader instanceof Shader) configure(replay, shader);
    for (const link of links) replay.link(link);
    gl.flush();
    const early = Math.floor(uploads.length * WHILE_LINKING);
    for (const upload of uploads.slice(0, early)) uploadTexture(replay, upload);
    runSteps(replay, steps);
    for (const resource of active) if (!(resource instanceof Shader)) configure(replay, resource);
    // Calls that failed for the app fail again, and must not be reported to it twice.
    const errors = takeErrors(gl);
    if (uploads.length) this.warmup.run(replay);
    for (const upload of uploads.slice(early)) uploadTexture(replay, upload);
    // A call that names a deleted object must be refused, and would not be with a null in its place.
    for (const resource of state.objects.list()) if (resource.deleted && !resource.pending) replay.real(resource);
    replay.finish();
    for (const query of state.bindings.queries.values()) gl.beginQuery(query.target, query.real as WebGLQuery);

    const outOfMemory = takeErrors(gl).has(GL.OUT_OF_MEMORY) || errors.has(GL.OUT_OF_MEMORY);
    refuseIfLost(gl);
    if (outOfMemory) throw new RestoreError('poorer-context', 'the context ran out of memory');
    if (errors.has(GL.INVALID_FRAMEBUFFER_OPERATION)) lostContent.report('a render target could not be drawn again');
    const unlinked = links.find((link) => link.everLinked && !link.linked);
    if (unlinked) throw new RestoreError('poorer-context', `${unlinked.program.label} does not link on this context`);
    pending.addTextures(idleUploads);
  }

  private noteLoss(): void {
    for (const ref of this.reported ? this.rolledBack.splice(0) : []) {
      const target = ref.deref();
      if (target) contentOf(target).rollbackReported();
    }
    this.planner.rollBackContinuous();
  }

  private refuseIfPoorer(subresources: Subresource[]): void {
    const { capabilities } = this;
    if (!capabilities.poorer) return;
    const shortfall =
      capabilities.missingCalls() ??
      subresources.map((it) => capabilities.shortfall(it, usageOf(it).drawn)).find(Boolean);
    if (shortfall) throw new RestoreError('poorer-context', shortfall);
  }
}
