import { BUFFER_TARGETS } from './bindings.ts';
import { Painter } from './content/painter.ts';
import { GL, type Gl, invoke } from './gl.ts';
import type { ColourSpaces, Mirror } from './mirror.ts';
import type { BufferRange } from './objects/buffer.ts';
import { applyWiring, type Wiring } from './objects/framebuffer.ts';
import type { Link } from './objects/link.ts';
import type { Resource } from './objects/resource.ts';
import { TEXTURE_TARGETS } from './objects/texture.ts';
import { type PixelStore, type Setting, TIGHT_PIXEL_STORE } from './settings.ts';

/**
 * A stretch of the ledger's own work on a context: a restore, or the start of a read-back. It begins from neutral
 * state, and `finish` puts the engine's state in place.
 */
export class Replay {
  readonly painter = new Painter(this);
  /** Some of these the app has deleted, though a recipe or another object still needs them. */
  private readonly made = new Set<Resource>();
  private readonly programs = new Map<Link, WebGLProgram>();
  private readonly cleanUps: (() => void)[] = [];
  private readonly vertexArray: WebGLVertexArrayObject;
  private pixelStore: PixelStore | null = null;
  private units = 1;
  private tookProgram = false;

  constructor(
    private readonly mirror: Mirror,
    readonly gl: Gl = mirror.gl,
  ) {
    this.vertexArray = this.temporary('VertexArray');
    gl.bindVertexArray(this.vertexArray);
    if (mirror.bindings.feedback.running && mirror.bindings.program?.real) gl.pauseTransformFeedback();
    gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, this.temporary('TransformFeedback'));
    for (const target of BUFFER_TARGETS) gl.bindBuffer(target, null);
    this.unit(0);
    this.set([]);
    this.store(TIGHT_PIXEL_STORE);
  }

  /** An object that lasts until `finish`. */
  temporary<T extends object>(kind: string): T {
    const real = invoke(this.gl, `create${kind}`, []) as T;
    this.cleanUps.push(() => invoke(this.gl, `delete${kind}`, [real]));
    return real;
  }

  /** The object on this context, made now if need be. */
  real<T extends object>(resource: Resource<T> | null | undefined): T | null {
    if (!resource) return null;
    if (!resource.real && resource.owner) {
      resource.owner.pair(resource, resource.create(this.gl));
      this.made.add(resource);
    }
    return resource.real;
  }

  /** Starts linking, and does not wait for the result. */
  link(link: Link): WebGLProgram {
    let program = this.programs.get(link);
    if (!program) {
      const own = link.program.link === link && !link.program.dormant;
      program = (own && link.program.real) || this.temporary<WebGLProgram>('Program');
      this.programs.set(link, program);
      // A shader that the context has deleted cannot be attached again, though it may live on in another program.
      const usable = (shader: Resource): boolean => !shader.dormant && (!shader.deleted || this.made.has(shader));
      link.build(this.gl, program, (shader) => (usable(shader) ? shader.real : null));
    }
    return program;
  }

  /** Puts a link in use; null if it does not link. */
  use(link: Link): WebGLProgram | null {
    const program = this.link(link);
    if (!this.gl.getProgramParameter(program, GL.LINK_STATUS)) return null;
    if (program === link.program.real && !link.confirmed) link.settle(this.gl, program);
    this.useProgram(program);
    return program;
  }

  useProgram(program: WebGLProgram): void {
    this.tookProgram = true;
    this.gl.useProgram(program);
  }

  /** Makes a texture unit the active one, with no sampler on it. */
  unit(unit: number): void {
    this.units = Math.max(this.units, unit + 1);
    this.gl.activeTexture(GL.TEXTURE0 + unit);
    this.gl.bindSampler(unit, null);
  }

  unbindTextures(): void {
    for (let unit = this.units - 1; unit >= 0; unit--) {
      this.unit(unit);
      for (const target of TEXTURE_TARGETS) this.gl.bindTexture(target, null);
    }
  }

  set(settings: readonly Setting[]): void {
    this.mirror.settings.apply(this.gl, settings);
  }

  store(pixelStore: PixelStore, colourSpaces: ColourSpaces = {}): void {
    if (this.mirror.colourSpaces.unpackColorSpace) this.gl.unpackColorSpace = colourSpaces.unpackColorSpace ?? 'srgb';
    for (const name in pixelStore) {
      if (pixelStore[name] !== this.pixelStore?.[name]) this.gl.pixelStorei(+name, pixelStore[name]);
    }
    this.pixelStore = pixelStore;
  }

  bindRanges(target: number, ranges: readonly (BufferRange | undefined)[]): void {
    ranges.forEach((range, index) => {
      const real = this.real(range?.buffer);
      if (range?.size === undefined) this.gl.bindBufferBase(target, index, real);
      else this.gl.bindBufferRange(target, index, real, range.offset, range.size);
    });
    this.gl.bindBuffer(target, null);
  }

  /** Runs `work` with a framebuffer of this wiring bound to `target`. */
  through(target: number, wiring: Wiring, work: () => void): void {
    const framebuffer = wiring.attachments && this.gl.createFramebuffer();
    this.gl.bindFramebuffer(target, framebuffer);
    applyWiring(this, target, wiring);
    work();
    this.gl.deleteFramebuffer(framebuffer);
    if (!framebuffer) applyWiring(this, target, this.mirror.bindings.canvas.wiring);
  }

  /** Runs `work` with a new vertex array bound. */
  withVertexArray(work: () => void): void {
    const vertexArray = this.gl.createVertexArray();
    this.gl.bindVertexArray(vertexArray);
    work();
    this.gl.bindVertexArray(this.vertexArray);
    this.gl.deleteVertexArray(vertexArray);
  }

  finish(): void {
    const { gl, mirror } = this;
    const { bindings } = mirror;
    const { program, feedback } = bindings;
    // Deleting an object detaches it from whatever is bound, so nothing of the app's may be.
    gl.bindFramebuffer(GL.FRAMEBUFFER, null);
    gl.bindVertexArray(this.vertexArray);
    gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, this.temporary('TransformFeedback'));
    if (this.tookProgram) gl.useProgram(program?.link?.confirmed ? program.real : null);
    for (const { deleted, kind, real } of this.made) if (deleted) invoke(gl, `delete${kind}`, [real]);
    for (const cleanUp of this.cleanUps) cleanUp();
    bindings.apply(this, this.units);
    this.set(mirror.settings.snapshot());
    this.store(mirror.pixelStore, mirror.colourSpaces);
    if (feedback.running) gl.resumeTransformFeedback();
  }
}
