import { GL } from '../webgl/gl.ts';
import { Buffer, type BufferRange } from './buffer.ts';
import { Framebuffer } from './framebuffer.ts';
import { ImageResource, type Renderbuffer } from './image-resource.ts';
import type { Program } from './program.ts';
import type { Query } from './query.ts';
import type { Resource } from './resource.ts';
import { isCubeFace, type Sampler, TEXTURE_TARGETS, type Texture } from './texture.ts';
import { TransformFeedback } from './transform-feedback.ts';
import { VertexArray } from './vertex-array.ts';

export const SLOTS_PER_UNIT = 4;

/** What is bound where. */
export class Bindings {
  readonly canvas = new Framebuffer(true);
  readonly defaultVertexArray = new VertexArray(true);
  readonly defaultFeedback = new TransformFeedback(true);

  activeUnit = 0;
  /** By unit, then by slot. */
  readonly textures: (Texture | null | undefined)[] = [];
  readonly samplers: (Sampler | null | undefined)[] = [];
  /** All targets but the index buffer's, which belongs to the vertex array. */
  readonly buffers = new Map<number, Buffer | null>();
  readonly uniformBuffers: (BufferRange | undefined)[] = [];
  readonly queries = new Map<number, Query>();
  program: Program | null = null;
  renderbuffer: Renderbuffer | null = null;
  vertexArray = this.defaultVertexArray;
  feedback = this.defaultFeedback;
  drawFramebuffer = this.canvas;
  readFramebuffer = this.canvas;

  /** Where in `textures` a target of the active unit is; negative for a target that does not exist. */
  textureSlot(target: number): number {
    const slot = target === GL.TEXTURE_2D ? 0 : isCubeFace(target) ? 1 : TEXTURE_TARGETS.indexOf(target);
    return slot < 0 ? slot : this.activeUnit * SLOTS_PER_UNIT + slot;
  }

  texture(target: number): Texture | null {
    return this.textures[this.textureSlot(target)] ?? null;
  }

  buffer(target: number): Buffer | null {
    return target === GL.ELEMENT_ARRAY_BUFFER ? this.vertexArray.indices : (this.buffers.get(target) ?? null);
  }

  framebuffer(target: number): Framebuffer {
    return target === GL.READ_FRAMEBUFFER ? this.readFramebuffer : this.drawFramebuffer;
  }

  /** Whether a buffer is bound for transform feedback, which forbids any other use of it. */
  captures(buffer: Buffer): boolean {
    for (const range of this.feedback.ranges) if (range?.buffer === buffer) return true;
    return false;
  }

  /** Whether it is bound for anything but transform feedback. */
  usesOtherwise(buffer: Buffer): boolean {
    return (
      [...this.buffers].some(([target, bound]) => bound === buffer && target !== GL.TRANSFORM_FEEDBACK_BUFFER) ||
      this.uniformBuffers.some((range) => range?.buffer === buffer) ||
      this.vertexArray.references().includes(buffer)
    );
  }

  /** What `getParameter` gives for a binding; undefined for any other name. */
  boundTo(name: number): Resource | null | undefined {
    const slot = [
      GL.TEXTURE_BINDING_2D,
      GL.TEXTURE_BINDING_CUBE_MAP,
      GL.TEXTURE_BINDING_3D,
      GL.TEXTURE_BINDING_2D_ARRAY,
    ].indexOf(name as never);
    if (slot >= 0) return this.texture(TEXTURE_TARGETS[slot]);
    const own = (resource: Resource): Resource | null => (resource.owner ? resource : null);
    const bindings: Record<number, Resource | null> = {
      [GL.ARRAY_BUFFER_BINDING]: this.buffer(GL.ARRAY_BUFFER),
      [GL.COPY_READ_BUFFER_BINDING]: this.buffer(GL.COPY_READ_BUFFER),
      [GL.COPY_WRITE_BUFFER_BINDING]: this.buffer(GL.COPY_WRITE_BUFFER),
      [GL.ELEMENT_ARRAY_BUFFER_BINDING]: this.buffer(GL.ELEMENT_ARRAY_BUFFER),
      [GL.PIXEL_PACK_BUFFER_BINDING]: this.buffer(GL.PIXEL_PACK_BUFFER),
      [GL.PIXEL_UNPACK_BUFFER_BINDING]: this.buffer(GL.PIXEL_UNPACK_BUFFER),
      [GL.TRANSFORM_FEEDBACK_BUFFER_BINDING]: this.buffer(GL.TRANSFORM_FEEDBACK_BUFFER),
      [GL.UNIFORM_BUFFER_BINDING]: this.buffer(GL.UNIFORM_BUFFER),
      [GL.CURRENT_PROGRAM]: this.program,
      [GL.RENDERBUFFER_BINDING]: this.renderbuffer,
      [GL.SAMPLER_BINDING]: this.samplers[this.activeUnit] ?? null,
      [GL.DRAW_FRAMEBUFFER_BINDING]: own(this.drawFramebuffer),
      [GL.READ_FRAMEBUFFER_BINDING]: own(this.readFramebuffer),
      [GL.TRANSFORM_FEEDBACK_BINDING]: own(this.feedback),
      [GL.VERTEX_ARRAY_BINDING]: own(this.vertexArray),
    };
    return bindings[name];
  }

  /** What deleting an object does to the bindings. A program stays in use. */
  unbind(resource: Resource): void {
    const lists: (Resource | null | undefined)[][] = [this.textures, this.samplers];
    for (const list of lists)
      for (let at = list.indexOf(resource); at >= 0; at = list.indexOf(resource)) list[at] = null;
    for (const map of [this.buffers, this.queries]) {
      for (const [target, bound] of map) if (bound === resource) map.delete(target);
    }
    if (resource instanceof Buffer) {
      this.vertexArray.detach(resource);
      for (const ranges of [this.uniformBuffers, this.feedback.ranges]) {
        for (const [index, range] of ranges.entries()) if (range?.buffer === resource) ranges[index] = undefined;
      }
    }
    if (resource instanceof ImageResource)
      for (const bound of [this.drawFramebuffer, this.readFramebuffer]) bound.detach(resource);
    if (this.renderbuffer === resource) this.renderbuffer = null;
    if (this.vertexArray === resource) this.vertexArray = this.defaultVertexArray;
    if (this.feedback === resource) this.feedback = this.defaultFeedback;
    if (this.drawFramebuffer === resource) this.drawFramebuffer = this.canvas;
    if (this.readFramebuffer === resource) this.readFramebuffer = this.canvas;
  }
}

export const BUFFER_TARGETS: readonly number[] = [
  GL.ARRAY_BUFFER,
  GL.COPY_READ_BUFFER,
  GL.COPY_WRITE_BUFFER,
  GL.PIXEL_PACK_BUFFER,
  GL.PIXEL_UNPACK_BUFFER,
  GL.TRANSFORM_FEEDBACK_BUFFER,
  GL.UNIFORM_BUFFER,
];
