import { Buffer } from '../state/buffer.ts';
import { Framebuffer } from '../state/framebuffer.ts';
import { ImageResource, Renderbuffer } from '../state/image-resource.ts';
import { Program, Shader } from '../state/program.ts';
import { Query, Sync } from '../state/query.ts';
import type { Handle, Resource } from '../state/resource.ts';
import { Sampler, Texture } from '../state/texture.ts';
import { TransformFeedback } from '../state/transform-feedback.ts';
import { VertexArray } from '../state/vertex-array.ts';
import { invoke } from '../webgl/gl.ts';
import { type Methods, methodsFor } from './forwarder.ts';
import type { Uses } from './parts.ts';

const KINDS: Record<string, (type: number) => Resource> = {
  Buffer: () => new Buffer(),
  Framebuffer: () => new Framebuffer(),
  Program: () => new Program(),
  Query: () => new Query(),
  Renderbuffer: () => new Renderbuffer(),
  Sampler: () => new Sampler(),
  Shader: (type) => new Shader(type),
  Sync: () => new Sync(),
  Texture: () => new Texture(),
  TransformFeedback: () => new TransformFeedback(),
  VertexArray: () => new VertexArray(),
};

/** `createTexture`, `deleteTexture`, `isTexture` and their kin. */
export function objectMethods({
  context,
  state,
  warmup,
  pending,
  queue,
  storage,
  forward,
  noted,
}: Uses<'context' | 'state' | 'warmup' | 'pending' | 'queue' | 'storage' | 'forward' | 'noted'>): Methods {
  const methods: Methods = {};
  for (const [kind, make] of Object.entries(KINDS)) {
    const create = kind === 'Sync' ? 'fenceSync' : `create${kind}`;
    Object.assign(
      methods,
      methodsFor([create], () => (...args: number[]): object | null => {
        const real = invoke(context.gl, create, args) as object | null;
        if (!real && !context.inOutage) return null;
        const resource = make(args[0]);
        state.objects.add(resource, real);
        return resource.handle;
      }),
      noted(`delete${kind}`, (handle: Handle<Resource> | null) => {
        const resource = state.objects.usable(handle);
        if (!resource || (resource instanceof TransformFeedback && resource.active)) return;
        resource.deleted = true;
        state.bindings.unbind(resource);
        warmup.clear();
        pending.cancelTexture(resource);
        if (resource instanceof Buffer) queue.cancel(resource);
        if (resource instanceof ImageResource) storage.free(resource);
      }),
    );
    methods[`is${kind}`] = (...args: (Handle<Resource> | null)[]): boolean =>
      Boolean(context.inOutage ? state.objects.usable(args[0])?.bound : forward(`is${kind}`, args));
  }
  return methods;
}
