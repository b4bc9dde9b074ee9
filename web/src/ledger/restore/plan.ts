import type { Capabilities } from '../replay/capabilities.ts';
import { Buffer } from '../state/buffer.ts';
import { Framebuffer } from '../state/framebuffer.ts';
import { Program, type Shader } from '../state/program.ts';
import type { Resource } from '../state/resource.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import { resolveContent } from '../tracking/context-loss.ts';
import type { Frames } from '../tracking/frames.ts';
import { zeroStepOf } from '../tracking/patches.ts';
import type { TextureUpload } from '../tracking/pending-uploads.ts';
import type { ReadbackQueue } from '../tracking/readback-queue.ts';
import { contentOf, type Target, usageOf } from '../tracking/records.ts';
import { retainedBy, type Step, withNeeds } from '../tracking/step.ts';
import { independentUploads } from './texture-uploads.ts';

/** What a restore brings back, from what, and what it leaves for later. */
export interface Plan {
  readonly resources: Resource[];
  readonly targets: Target[];
  /** The steps that must run in their order. */
  readonly steps: Step[];
  /** The textures that the last picture used. */
  readonly uploads: TextureUpload[];
  /** The others. */
  readonly idleUploads: TextureUpload[];
  readonly idlePrograms: Program[];
}

export class Planner {
  constructor(
    private readonly state: ShadowState,
    private readonly capabilities: Capabilities,
    private readonly frames: Frames,
    private readonly queue: ReadbackQueue,
  ) {}

  /** `sent` are the steps that have run on this context already. Unless `lazy`, nothing is left for later. */
  plan(sent: ReadonlySet<Step>, lazy: boolean): Plan {
    const { state, frames, queue } = this;
    const resources = state.reachable();
    const targets = state.targetsOf(resources);
    resolveContent(targets, frames.frame, queue);
    const roots = targets.map(contentOf).flatMap((it) => (it.state === 'pending' ? it.allocations : it.recipe));
    // A buffer whose content is lost keeps its size.
    for (const it of targets) if (it instanceof Buffer && it.size && !contentOf(it).head) roots.push(zeroStepOf(it));
    // The allocation of a lost compressed level stays in its recipe, though its data is gone.
    const steps = withNeeds(roots).filter(
      (step) => !sent.has(step) && (step.command.kind !== 'uploadBytes' || step.command.data.intact()),
    );

    const attached = new Set(resources.flatMap((it) => (it instanceof Framebuffer ? it.references() : [])));
    const uploads = independentUploads(steps).filter(({ texture }) => !attached.has(texture));
    const independent = new Set(uploads.flatMap((upload) => upload.steps));
    const idle = new Set(uploads.filter((upload) => lazy && this.isIdle(upload)));
    return {
      resources,
      targets,
      steps: steps.filter((step) => !independent.has(step)),
      uploads: uploads.filter((upload) => !idle.has(upload)),
      idleUploads: [...idle],
      // Only linking shows whether a poorer context can run a program.
      idlePrograms: lazy && !this.capabilities.poorer ? this.idleProgramsAmong(resources) : [],
    };
  }

  /** Call at the loss. By the restore the app may have stopped drawing, and what it draws meanwhile can be recorded. */
  rollBackContinuous(): void {
    const { frames, queue } = this;
    resolveContent(
      queue.changed.keys().filter((it) => usageOf(it).continuousAt(frames.frame) || usageOf(it).outgrewLog),
      frames.frame,
      queue,
    );
  }

  private isIdle({ texture, steps }: TextureUpload): boolean {
    // An engine binds a frame's first textures before the call by which the frame is counted.
    if (texture.boundFrame >= this.frames.shownFrame - 1 || texture.deleted) return false;
    if (this.state.bindings.textures.includes(texture)) return false;
    if (texture.subresources.some((subresource) => this.queue.changed.has(subresource))) return false;
    return !retainedBy(steps).some((data) => data.volatile);
  }

  private idleProgramsAmong(resources: Resource[]): Program[] {
    const programs = resources.filter((resource) => resource instanceof Program);
    const uses = new Map<Shader, number>();
    for (const shader of programs.flatMap((program) => program.shaders)) uses.set(shader, (uses.get(shader) ?? 0) + 1);
    return programs.filter((program) => {
      const { link, shaders } = program;
      const used = !link || link.drawnFrame >= this.frames.shownFrame || program === this.state.bindings.program;
      // Transform feedback that is paused holds its program.
      return !used && !program.deleted && !program.options.varyings && shaders.every((it) => uses.get(it) === 1);
    });
  }
}
