import { GL } from '../webgl/gl.ts';
import { area } from '../webgl/rect.ts';
import type { Aspect, ImageResource, Subresource } from './image-resource.ts';
import { Resource } from './resource.ts';

export interface Attachment {
  readonly resource: ImageResource;
  readonly level: number;
  /** The layer, or the face of a cube. */
  readonly layer: number;
  /** How many layers it spans, if `OVR_multiview2` made it. */
  readonly views?: number;
}

/** Replaced, never changed, so that a recorded draw can hold it. Null attachments stand for the canvas. */
export interface FramebufferState {
  readonly attachments: ReadonlyMap<number, Attachment> | null;
  readonly drawBuffers: readonly number[];
  readonly readBuffer: number;
}

export class Framebuffer extends Resource<WebGLFramebuffer> {
  state: FramebufferState;

  constructor(readonly isCanvas = false) {
    super('Framebuffer');
    const first = isCanvas ? GL.BACK : GL.COLOR_ATTACHMENT0;
    this.bound = isCanvas;
    this.state = { attachments: isCanvas ? null : new Map(), drawBuffers: [first], readBuffer: first };
  }

  /** `DEPTH_STENCIL_ATTACHMENT` stands for two points, unless `distinct`: in WebGL 1 it is a third. */
  attach(point: number, attachment: Attachment | null, distinct = false): void {
    if (this.isCanvas) return;
    const attachments = new Map(this.state.attachments);
    const both = point === GL.DEPTH_STENCIL_ATTACHMENT && !distinct;
    for (const one of both ? [GL.DEPTH_ATTACHMENT, GL.STENCIL_ATTACHMENT] : [point]) {
      if (attachment) attachments.set(one, attachment);
      else attachments.delete(one);
    }
    this.state = { ...this.state, attachments };
  }

  detach(resource: ImageResource): void {
    for (const [point, attachment] of this.state.attachments ?? []) {
      if (attachment.resource === resource) this.attach(point, null, true);
    }
  }

  /** The subresources behind one attachment point: one, or several views. */
  subresourcesAt(point: number): Subresource[] {
    const { attachments } = this.state;
    const aspect: Aspect =
      point === GL.DEPTH_ATTACHMENT ? 'depth' : point === GL.STENCIL_ATTACHMENT ? 'stencil' : 'colour';
    const attachment =
      attachments?.get(point) ?? (aspect !== 'colour' && attachments?.get(GL.DEPTH_STENCIL_ATTACHMENT));
    if (!attachment) return [];
    const { resource, level, layer, views = 1 } = attachment;
    const end = layer + views;
    return (resource.levels[level] ?? []).filter(
      (it) => area(it) > 0 && it.aspect === aspect && it.layer >= layer && it.layer < end,
    );
  }

  override references(): ImageResource[] {
    return [...(this.state.attachments?.values() ?? [])].map((attachment) => attachment.resource);
  }
}
