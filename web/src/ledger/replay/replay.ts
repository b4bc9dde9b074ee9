import { BUFFER_TARGETS, SLOTS_PER_UNIT } from '../state/bindings.ts';
import type { BufferRange } from '../state/buffer.ts';
import { type ColourSpaces, type PixelStore, TIGHT_PIXEL_STORE, WEBGL2_PIXEL_STORE } from '../state/pixel-store.ts';
import type { Link } from '../state/program.ts';
import type { Resource } from '../state/resource.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import { TEXTURE_TARGETS } from '../state/texture.ts';
import { type Call, GL, type Gl, invoke, isWebGL1 } from '../webgl/gl.ts';
import { createObject } from './create.ts';
import { linkInto, resolveLocations } from './programs.ts';
import { applySettings } from './settings.ts';

/** Does work of the ledger's own on the live context, and leaves the engine's state as it found it. */
export function withSavedState<T>(gl: Gl, state: ShadowState, work: (replay: Replay) => T): T {
  const replay = new Replay(gl, state);
  try {
    return work(replay);
  } finally {
    replay.finish();
  }
}

/**
 * One run of the ledger's own work on a context: a restore, or the start of a read-back. It begins from neutral
 * state, and `finish` puts the engine's state in place.
 */
export class Replay {
  readonly webgl1: boolean;
  /** It holds no buffers. */
  readonly feedback: WebGLTransformFeedback;
  private readonly bufferTargets = BUFFER_TARGETS;
  private readonly textureTargets = TEXTURE_TARGETS;
  /** Some of these the app has deleted, though a recipe or another object still needs them. */
  private readonly made = new Set<Resource>();
  private readonly programs = new Map<Link, WebGLProgram>();
  private readonly cleanUps: (() => void)[] = [];
  private readonly vertexArray: WebGLVertexArrayObject;
  private pixelStore: PixelStore | null = null;
  private units = 1;
  private tookProgram = false;

  constructor(
    readonly gl: Gl,
    readonly state: ShadowState,
  ) {
    this.webgl1 = isWebGL1(gl);
    if (this.webgl1) {
      this.bufferTargets = [GL.ARRAY_BUFFER];
      this.textureTargets = [GL.TEXTURE_2D, GL.TEXTURE_CUBE_MAP];
      this.pixelStore = WEBGL2_PIXEL_STORE;
    }
    this.vertexArray = this.temporary('VertexArray');
    gl.bindVertexArray(this.vertexArray);
    if (state.bindings.feedback.running && state.bindings.program?.real) gl.pauseTransformFeedback();
    this.feedback = this.temporary('TransformFeedback');
    gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, this.feedback);
    for (const target of this.bufferTargets) gl.bindBuffer(target, null);
    this.activateUnit(0);
    this.setSettings([]);
    this.setPixelStore(TIGHT_PIXEL_STORE);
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
      resource.owner.pair(resource, createObject(this.gl, resource));
      this.made.add(resource);
    }
    return resource.real;
  }

  /** Starts linking, and does not wait for the result. */
  link(link: Link): WebGLProgram {
    let program = this.programs.get(link);
    if (!program) {
      const own = link.program.link === link && !link.program.pending;
      program = (own && link.program.real) || this.temporary<WebGLProgram>('Program');
      this.programs.set(link, program);
      // A shader that the context has deleted cannot be attached again, though it may live on in another program.
      const usable = (shader: Resource): boolean => !shader.pending && (!shader.deleted || this.made.has(shader));
      linkInto(this.gl, program, link, (shader) => (usable(shader) ? shader.real : null));
    }
    return program;
  }

  /** Puts a link in use; null if it does not link. */
  use(link: Link): WebGLProgram | null {
    const program = this.link(link);
    if (!this.gl.getProgramParameter(program, GL.LINK_STATUS)) return null;
    if (program === link.program.real && !link.linked) resolveLocations(this.gl, program, link);
    this.useProgram(program);
    return program;
  }

  useProgram(program: WebGLProgram): void {
    this.tookProgram = true;
    this.gl.useProgram(program);
  }

  /** Makes a texture unit the active one, with no sampler on it. */
  activateUnit(unit: number): void {
    this.units = Math.max(this.units, unit + 1);
    this.gl.activeTexture(GL.TEXTURE0 + unit);
    this.gl.bindSampler(unit, null);
  }

  unbindTextures(): void {
    for (let unit = this.units - 1; unit >= 0; unit--) {
      this.activateUnit(unit);
      for (const target of this.textureTargets) this.gl.bindTexture(target, null);
    }
  }

  setSettings(settings: readonly Call[]): void {
    applySettings(this.gl, this.state.settings, settings);
  }

  setPixelStore(pixelStore: PixelStore, colourSpaces: ColourSpaces = {}): void {
    if (this.state.colourSpaces.unpackColorSpace) this.gl.unpackColorSpace = colourSpaces.unpackColorSpace ?? 'srgb';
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
    if (ranges.length) this.gl.bindBuffer(target, null);
  }

  unbindRanges(target: number, ranges: readonly unknown[]): void {
    for (const index of ranges.keys()) this.gl.bindBufferBase(target, index, null);
  }

  /** WebGL 1 has one binding for both drawing and reading. */
  framebufferTarget(target: number): number {
    return this.webgl1 ? GL.FRAMEBUFFER : target;
  }

  /** Returns the undo. */
  bindNewVertexArray(): () => void {
    const vertexArray = this.gl.createVertexArray();
    this.gl.bindVertexArray(vertexArray);
    return (): void => {
      this.gl.bindVertexArray(this.vertexArray);
      this.gl.deleteVertexArray(vertexArray);
    };
  }

  finish(): void {
    const { gl, state } = this;
    const { bindings } = state;
    const { program, feedback } = bindings;
    // Deleting an object detaches it from whatever is bound, so nothing of the app's may be.
    gl.bindFramebuffer(GL.FRAMEBUFFER, null);
    gl.bindVertexArray(this.vertexArray);
    gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, this.feedback);
    if (this.tookProgram) gl.useProgram(program?.link?.linked ? program.real : null);
    for (const { deleted, kind, real } of this.made) if (deleted) invoke(gl, `delete${kind}`, [real]);
    for (const cleanUp of this.cleanUps) cleanUp();
    this.bindAll();
    this.setSettings(state.settings.snapshot());
    this.setPixelStore(state.pixelStore, state.colourSpaces);
    if (feedback.running) gl.resumeTransformFeedback();
  }

  private bindAll(): void {
    const { gl } = this;
    const { bindings } = this.state;
    const { samplers, textures } = bindings;
    const units = Math.max(this.units, samplers.length, Math.ceil(textures.length / SLOTS_PER_UNIT));
    for (let unit = 0; unit < units; unit++) {
      gl.activeTexture(GL.TEXTURE0 + unit);
      gl.bindSampler(unit, this.real(samplers[unit]));
      for (const [slot, target] of this.textureTargets.entries()) {
        gl.bindTexture(target, this.real(textures[unit * SLOTS_PER_UNIT + slot]));
      }
    }
    gl.activeTexture(GL.TEXTURE0 + bindings.activeUnit);
    gl.bindVertexArray(bindings.vertexArray.real);
    gl.bindTransformFeedback(GL.TRANSFORM_FEEDBACK, bindings.feedback.real);
    this.bindRanges(GL.UNIFORM_BUFFER, bindings.uniformBuffers);
    for (const target of this.bufferTargets) gl.bindBuffer(target, this.real(bindings.buffer(target)));
    gl.bindRenderbuffer(GL.RENDERBUFFER, this.real(bindings.renderbuffer));
    gl.bindFramebuffer(GL.FRAMEBUFFER, bindings.drawFramebuffer.real);
    if (!this.webgl1) gl.bindFramebuffer(GL.READ_FRAMEBUFFER, bindings.readFramebuffer.real);
  }
}
