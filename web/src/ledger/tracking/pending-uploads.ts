import { Pin } from '../memory/retained.ts';
import { isRepeatable } from '../replay/commands.ts';
import { configure, prepareNextLink } from '../replay/configure.ts';
import { applyInputs, resolveLocations } from '../replay/programs.ts';
import { type Replay, withSavedState } from '../replay/replay.ts';
import type { CurrentContext } from '../state/context.ts';
import { ImageResource, type Subresource } from '../state/image-resource.ts';
import type { Link, Program } from '../state/program.ts';
import type { Resource } from '../state/resource.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import { Texture } from '../state/texture.ts';
import { GL, takeErrors } from '../webgl/gl.ts';
import { contentOf, loseContent, runSteps, type Target } from './records.ts';
import { retainedBy, type Step } from './step.ts';

/** The steps of a texture that holds only uploads. Nothing else builds on them, so they can run at any time. */
export interface TextureUpload {
  readonly texture: Texture;
  readonly steps: readonly Step[];
}

export function uploadTexture(replay: Replay, { texture, steps }: TextureUpload): void {
  runSteps(replay, steps);
  configure(replay, texture);
}

export interface PendingListener {
  uploaded(): void;
  /** What is on the context is wrong, and a restore on another would be right. */
  failed(why: string): void;
}

/**
 * What a restore has left out: textures, programs, and the content of renderbuffers. Each goes up within the call in
 * which the engine next uses it, so its data must stay in memory.
 */
export class PendingUploads {
  /** One has gone wrong, so the next restore leaves nothing out. */
  failed = false;
  private readonly textures = new WeakMap<Resource, { upload: TextureUpload; pin: Pin }>();
  private readonly renderbuffers = new WeakMap<Subresource, Pin>();
  /** By the program itself, and by each of its shaders. */
  private readonly programs = new WeakMap<Resource, Program>();

  constructor(
    private readonly context: CurrentContext,
    private readonly state: ShadowState,
    private readonly listener: PendingListener,
  ) {}

  /** Leaves programs and their shaders uncompiled. No other program may have one of those. */
  addPrograms(programs: readonly Program[]): void {
    for (const program of programs) {
      for (const object of [program, ...program.shaders]) {
        object.pending = true;
        this.programs.set(object, program);
      }
    }
  }

  /** Keeps in memory the copies of the renderbuffers among `targets` that a restore has left out. */
  addRenderbuffers(targets: readonly Target[]): void {
    for (const target of targets) {
      const { state, head } = contentOf(target);
      if (state === 'pending') this.renderbuffers.set(target as Subresource, new Pin(retainedBy([head as Step])));
    }
  }

  /** Ends a restore. */
  addTextures(uploads: readonly TextureUpload[]): void {
    this.failed = false;
    for (const upload of uploads) {
      const { texture, steps } = upload;
      texture.pending = true;
      for (const subresource of texture.subresources) contentOf(subresource).postponed();
      this.textures.set(texture, { upload, pin: new Pin(retainedBy(steps)) });
    }
  }

  /** Call when an object is deleted. */
  cancelTexture(resource: Resource): void {
    const entry = this.textures.get(resource);
    if (!entry) return;
    entry.pin.release();
    this.textures.delete(resource);
    resource.pending = false;
    for (const subresource of entry.upload.texture.subresources) contentOf(subresource).resumed();
  }

  /** Call when an object loses its context. */
  cancel(resource: Resource): void {
    this.cancelTexture(resource);
    resource.pending = false;
    if (resource instanceof ImageResource) for (const it of resource.subresources) this.resume(it);
  }

  flush(resource: Resource): void {
    this.hidingErrors(resource, () => {
      if (resource instanceof Texture) this.flushTexture(resource);
      else this.flushProgram(this.programs.get(resource) as Program);
    });
  }

  flushRenderbuffer(subresource: Subresource): void {
    const steps = [contentOf(subresource).head as Step];
    withSavedState(this.context.gl, this.state, (replay) => runSteps(replay, steps));
    this.resume(subresource);
  }

  /** Gives a flushed program its uniform values. It must be in use, since there is no other way to set them. */
  flushUniforms(link: Link): void {
    const { gl } = this.context;
    const real = link.program.real as WebGLProgram;
    this.hidingErrors(link.program, () => {
      link.uniformsPending = false;
      if (gl.getProgramParameter(real, GL.LINK_STATUS)) {
        resolveLocations(gl, real, link);
        applyInputs(gl, real, link.inputs());
      } else if (link.everLinked) {
        this.fail(`${link.program.label} did not link again`);
      }
    });
  }

  private resume(subresource: Subresource): void {
    contentOf(subresource).resumed();
    this.renderbuffers.get(subresource)?.release();
    this.renderbuffers.delete(subresource);
  }

  private flushProgram(program: Program): void {
    const link = program.link as Link;
    for (const object of [program, ...program.shaders]) object.pending = false;
    withSavedState(this.context.gl, this.state, (replay) => {
      for (const shader of program.shaders) configure(replay, shader);
      if (program.deleted) return;
      applyInputs(replay.gl, replay.link(link), { uniforms: [], blocks: link.blocks });
      link.uniformsPending = true;
      prepareNextLink(replay, program);
    });
  }

  private flushTexture(texture: Texture): void {
    const { upload } = this.textures.get(texture) as { upload: TextureUpload };
    // The app may have handed its image to a worker meanwhile.
    const repeatable = upload.steps.every(({ command }) => isRepeatable(command));
    withSavedState(this.context.gl, this.state, (replay) => uploadTexture(replay, upload));
    this.cancelTexture(texture);
    if (!repeatable) for (const it of texture.subresources) loseContent(it);
    this.listener.uploaded();
  }

  /** Calls that failed for the app fail again, and must not be reported to it twice. */
  private hidingErrors({ label }: Resource, work: () => void): void {
    const { gl } = this.context;
    if (gl.isContextLost()) return;
    this.context.saveErrors();
    work();
    if (takeErrors(gl).has(GL.OUT_OF_MEMORY)) this.fail(`the context had no memory for ${label}`);
  }

  private fail(why: string): void {
    this.failed = true;
    this.listener.failed(why);
  }
}
