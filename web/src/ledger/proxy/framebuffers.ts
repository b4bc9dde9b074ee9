import type { Attachment, Framebuffer } from '../state/framebuffer.ts';
import type { ImageResource, Renderbuffer } from '../state/image-resource.ts';
import { type Handle, realOf } from '../state/resource.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import { faceOf } from '../state/texture.ts';
import { usageOf } from '../tracking/records.ts';
import { Step } from '../tracking/step.ts';
import { asIntegers, GL } from '../webgl/gl.ts';
import type { Methods } from './forwarder.ts';
import type { Uses } from './parts.ts';

export function noteAttachment(
  state: ShadowState,
  target: number,
  point: number,
  handle: Handle<ImageResource> | null,
  { level, layer, views }: Omit<Attachment, 'resource'>,
  webgl1 = false,
): void {
  const resource = state.objects.usable(handle);
  if (resource === null || resource?.bound)
    state.bindings
      .framebuffer(target)
      .attach(point, resource && { resource, level: level | 0, layer: layer | 0, views }, webgl1);
}

export function framebufferMethods({
  context,
  state,
  storage,
  forward,
  noted,
}: Uses<'context' | 'state' | 'storage' | 'forward' | 'noted'>): Methods {
  function noteStorage(method: string, args: number[], samples: number): void {
    const { renderbuffer } = state.bindings;
    if (!renderbuffer) return;
    const [internalFormat, width, height] = asIntegers(args.slice(-3));
    const shape = { level: 0, firstLayer: 0, layers: 1, width, height, internalFormat, samples };
    const allocation = new Step({ kind: 'allocateRenderbuffer', renderbuffer, call: { method, args } });
    for (const it of storage.allocate(renderbuffer, shape, allocation))
      usageOf(it).unreadable = context.webgl1 && it.aspect === 'depth';
  }

  return {
    bindFramebuffer(target: number, handle: Handle<Framebuffer> | null): void {
      context.gl.bindFramebuffer(target, realOf(handle));
      const { bindings } = state;
      const usable = state.objects.usable(handle);
      if (usable === undefined) return;
      const framebuffer = usable ?? bindings.canvas;
      framebuffer.bound = true;
      if (target === GL.FRAMEBUFFER || target === GL.DRAW_FRAMEBUFFER) bindings.drawFramebuffer = framebuffer;
      if (target === GL.FRAMEBUFFER || target === GL.READ_FRAMEBUFFER) bindings.readFramebuffer = framebuffer;
    },
    ...noted('bindRenderbuffer', (_target: number, handle: Handle<Renderbuffer> | null) => {
      const renderbuffer = state.objects.usable(handle);
      if (renderbuffer === undefined) return;
      state.bindings.renderbuffer = renderbuffer;
      if (renderbuffer) renderbuffer.bound = true;
    }),
    ...noted('renderbufferStorage', (...args: number[]) => noteStorage('renderbufferStorage', args, 0)),
    ...noted('renderbufferStorageMultisample', (...args: number[]) =>
      noteStorage('renderbufferStorageMultisample', args, args[1]),
    ),
    ...noted(
      'framebufferRenderbuffer',
      (target: number, point: number, _kind: number, handle: Handle<ImageResource> | null) =>
        noteAttachment(state, target, point, handle, { level: 0, layer: 0 }, context.webgl1),
    ),
    ...noted(
      'framebufferTexture2D',
      (target: number, point: number, face: number, handle: Handle<ImageResource> | null, level: number) =>
        noteAttachment(state, target, point, handle, { level, layer: faceOf(face) }, context.webgl1),
    ),
    ...noted(
      'framebufferTextureLayer',
      (target: number, point: number, handle: Handle<ImageResource> | null, level: number, layer: number) =>
        noteAttachment(state, target, point, handle, { level, layer }),
    ),
    ...noted('drawBuffers', (points: Iterable<number>) => {
      const framebuffer = state.bindings.drawFramebuffer;
      framebuffer.state = { ...framebuffer.state, drawBuffers: [...points] };
    }),
    ...noted('readBuffer', (readBuffer: number) => {
      const framebuffer = state.bindings.readFramebuffer;
      framebuffer.state = { ...framebuffer.state, readBuffer };
    }),
    checkFramebufferStatus(...args: [number]): unknown {
      const status = forward('checkFramebufferStatus', args);
      return context.inOutage ? GL.FRAMEBUFFER_COMPLETE : status;
    },
  };
}
