import type { Aspect, Surface } from '../content/surface.ts';
import { GL, type Gl } from '../gl.ts';
import type { Replay } from '../replay.ts';
import { Resource } from './resource.ts';
import { isCubeFace, type Store, Texture } from './texture.ts';

export interface Attachment {
  readonly store: Store;
  readonly level: number;
  /** The layer, or the face of a cube. */
  readonly layer: number;
  /** Set where an extension made the attachment: how to make it again, and how many layers it spans. */
  readonly custom?: { readonly layers: number; attach(replay: Replay, target: number, point: number): void };
}

/** Replaced, never changed, so that a recorded draw can hold it. Null attachments stand for the canvas. */
export interface Wiring {
  readonly attachments: ReadonlyMap<number, Attachment> | null;
  readonly drawBuffers: readonly number[];
  readonly readBuffer: number;
}

export class Framebuffer extends Resource<WebGLFramebuffer> {
  wiring: Wiring;

  constructor(readonly isCanvas = false) {
    super('Framebuffer');
    const first = isCanvas ? GL.BACK : GL.COLOR_ATTACHMENT0;
    this.bound = isCanvas;
    this.wiring = { attachments: isCanvas ? null : new Map(), drawBuffers: [first], readBuffer: first };
  }

  create(gl: Gl): WebGLFramebuffer | null {
    return this.isCanvas ? null : gl.createFramebuffer();
  }

  attach(point: number, attachment: Attachment | null): void {
    if (this.isCanvas) return;
    const attachments = new Map(this.wiring.attachments);
    for (const one of point === GL.DEPTH_STENCIL_ATTACHMENT ? [GL.DEPTH_ATTACHMENT, GL.STENCIL_ATTACHMENT] : [point]) {
      if (attachment) attachments.set(one, attachment);
      else attachments.delete(one);
    }
    this.wiring = { ...this.wiring, attachments };
  }

  detach(store: Store): void {
    for (const [point, attachment] of this.wiring.attachments ?? []) {
      if (attachment.store === store) this.attach(point, null);
    }
  }

  /** The surfaces behind one attachment point: one, or several views. */
  surfacesAt(point: number): Surface[] {
    const attachment = this.wiring.attachments?.get(point);
    if (!attachment) return [];
    const { store, level, layer, custom } = attachment;
    const aspect: Aspect =
      point === GL.DEPTH_ATTACHMENT ? 'depth' : point === GL.STENCIL_ATTACHMENT ? 'stencil' : 'colour';
    const end = layer + (custom?.layers ?? 1);
    return (store.levels[level] ?? []).filter(
      (it) => it.width * it.height > 0 && it.aspect === aspect && it.layer >= layer && it.layer < end,
    );
  }

  override references(): Store[] {
    return [...(this.wiring.attachments?.values() ?? [])].map((attachment) => attachment.store);
  }

  override configure(replay: Replay): void {
    if (!this.bound) return;
    replay.gl.bindFramebuffer(GL.FRAMEBUFFER, this.real);
    applyWiring(replay, GL.FRAMEBUFFER, this.wiring);
  }
}

/** Sets a wiring on the framebuffer that is bound to `target`, which must be new or the canvas. */
export function applyWiring(replay: Replay, target: number, { attachments, drawBuffers, readBuffer }: Wiring): void {
  const both = attachments?.get(GL.DEPTH_ATTACHMENT) === attachments?.get(GL.STENCIL_ATTACHMENT);
  for (const [point, attachment] of attachments ?? []) {
    if (both && point === GL.STENCIL_ATTACHMENT) continue;
    attach(replay, target, both && point === GL.DEPTH_ATTACHMENT ? GL.DEPTH_STENCIL_ATTACHMENT : point, attachment);
  }
  if (target !== GL.READ_FRAMEBUFFER) replay.gl.drawBuffers(drawBuffers);
  if (target !== GL.DRAW_FRAMEBUFFER) replay.gl.readBuffer(readBuffer);
}

export function attach(replay: Replay, target: number, point: number, attachment: Attachment): void {
  const { gl } = replay;
  const { store, level, layer, custom } = attachment;
  const real = replay.real(store);
  if (custom) custom.attach(replay, target, point);
  else if (!(store instanceof Texture)) gl.framebufferRenderbuffer(target, point, GL.RENDERBUFFER, real);
  else if (store.layered) gl.framebufferTextureLayer(target, point, real, level, layer);
  else gl.framebufferTexture2D(target, point, imageTarget(store, layer), real, level);
}

/** The target that names one layer of a texture in a 2D call. */
export function imageTarget(texture: Texture, layer: number): number {
  return texture.target === GL.TEXTURE_CUBE_MAP ? GL.TEXTURE_CUBE_MAP_POSITIVE_X + layer : texture.target;
}

export function faceOf(target: number): number {
  return isCubeFace(target) ? target - GL.TEXTURE_CUBE_MAP_POSITIVE_X : 0;
}
