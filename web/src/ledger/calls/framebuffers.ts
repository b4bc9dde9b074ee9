import { allocate } from '../content/storage.ts';
import { newWrite } from '../content/write.ts';
import { asIntegers, type Calls, GL, invoke } from '../gl.ts';
import type { Mirror } from '../mirror.ts';
import { type Attachment, type Framebuffer, faceOf } from '../objects/framebuffer.ts';
import { type Handle, realOf } from '../objects/resource.ts';
import type { Renderbuffer, Store } from '../objects/texture.ts';
import { forward, noted } from './objects.ts';

export function noteAttachment(
  mirror: Mirror,
  target: number,
  point: number,
  handle: Handle<Store> | null,
  { level, layer, custom }: Omit<Attachment, 'store'>,
): void {
  const store = mirror.objects.usable(handle);
  if (store === null || store?.bound)
    mirror.bindings.framebuffer(target).attach(point, store && { store, level: level | 0, layer: layer | 0, custom });
}

export function framebufferCalls(mirror: Mirror): Calls {
  function noteStorage(method: string, args: number[], samples: number): void {
    const { renderbuffer } = mirror.bindings;
    if (!renderbuffer) return;
    const [internalFormat, width, height] = asIntegers(args.slice(-3));
    const allocation = newWrite({
      run(replay): void {
        replay.gl.bindRenderbuffer(GL.RENDERBUFFER, replay.real(renderbuffer));
        invoke(replay.gl, method, args);
      },
    });
    allocate(
      mirror,
      renderbuffer,
      { level: 0, firstLayer: 0, layers: 1, width, height, internalFormat, samples },
      allocation,
    );
  }

  return {
    bindFramebuffer(target: number, handle: Handle<Framebuffer> | null): void {
      mirror.gl.bindFramebuffer(target, realOf(handle));
      const { bindings } = mirror;
      const usable = mirror.objects.usable(handle);
      if (usable === undefined) return;
      const framebuffer = usable ?? bindings.canvas;
      framebuffer.bound = true;
      if (target === GL.FRAMEBUFFER || target === GL.DRAW_FRAMEBUFFER) bindings.drawFramebuffer = framebuffer;
      if (target === GL.FRAMEBUFFER || target === GL.READ_FRAMEBUFFER) bindings.readFramebuffer = framebuffer;
    },
    ...noted(mirror, 'bindRenderbuffer', (_target: number, handle: Handle<Renderbuffer> | null) => {
      const renderbuffer = mirror.objects.usable(handle);
      if (renderbuffer === undefined) return;
      mirror.bindings.renderbuffer = renderbuffer;
      if (renderbuffer) renderbuffer.bound = true;
    }),
    ...noted(mirror, 'renderbufferStorage', (...args: number[]) => noteStorage('renderbufferStorage', args, 0)),
    ...noted(mirror, 'renderbufferStorageMultisample', (...args: number[]) =>
      noteStorage('renderbufferStorageMultisample', args, args[1]),
    ),
    ...noted(
      mirror,
      'framebufferRenderbuffer',
      (target: number, point: number, _kind: number, handle: Handle<Store> | null) =>
        noteAttachment(mirror, target, point, handle, { level: 0, layer: 0 }),
    ),
    ...noted(
      mirror,
      'framebufferTexture2D',
      (target: number, point: number, face: number, handle: Handle<Store> | null, level: number) =>
        noteAttachment(mirror, target, point, handle, { level, layer: faceOf(face) }),
    ),
    ...noted(
      mirror,
      'framebufferTextureLayer',
      (target: number, point: number, handle: Handle<Store> | null, level: number, layer: number) =>
        noteAttachment(mirror, target, point, handle, { level, layer }),
    ),
    ...noted(mirror, 'drawBuffers', (points: Iterable<number>) => {
      const framebuffer = mirror.bindings.drawFramebuffer;
      framebuffer.wiring = { ...framebuffer.wiring, drawBuffers: [...points] };
    }),
    ...noted(mirror, 'readBuffer', (readBuffer: number) => {
      const framebuffer = mirror.bindings.readFramebuffer;
      framebuffer.wiring = { ...framebuffer.wiring, readBuffer };
    }),
    checkFramebufferStatus(...args: [number]): unknown {
      const status = forward(mirror, 'checkFramebufferStatus', args);
      return mirror.inOutage ? GL.FRAMEBUFFER_COMPLETE : status;
    },
  };
}
