import { type Calls, callsFor, invoke } from '../gl.ts';
import type { Mirror } from '../mirror.ts';
import { Buffer } from '../objects/buffer.ts';
import { TransformFeedback } from '../objects/feedback.ts';
import { Framebuffer } from '../objects/framebuffer.ts';
import { Program, Shader } from '../objects/program.ts';
import { Query, Sync } from '../objects/query.ts';
import { type Handle, RECORD, type Resource } from '../objects/resource.ts';
import { Renderbuffer, Sampler, Store, Texture } from '../objects/texture.ts';
import { VertexArray } from '../objects/vertex-array.ts';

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

const LETS_SLEEP = /^(is|delete)(Texture|Program)$/;

/** Makes a call with real objects in place of handles, and gives its answer with handles in place of real objects. */
export function forward(mirror: Mirror, method: string, args: readonly unknown[], target: object = mirror.gl): unknown {
  const real: unknown[] = [];
  for (const arg of args) {
    const record = (arg as Handle<Resource> | null)?.[RECORD];
    if (record?.dormant && record.owner === mirror.objects && !LETS_SLEEP.test(method)) mirror.dormancy.wake(record);
    // An object that was deleted on an earlier context, or any object in an outage.
    if (record && !record.real) return null;
    real.push(record ? record.real : arg);
  }
  return mirror.objects.wrap(invoke(target, method, real));
}

/** Forwards a call, and then lets `note` record it: a call that throws has changed nothing. */
export function noted<Args extends unknown[]>(mirror: Mirror, method: string, note: (...args: Args) => void): Calls {
  return {
    [method](...args: Args): void {
      forward(mirror, method, args);
      note(...args);
    },
  };
}

/** `createTexture`, `deleteTexture`, `isTexture` and their kin. */
export function objectCalls(mirror: Mirror): Calls {
  const calls: Calls = {};
  for (const [kind, make] of Object.entries(KINDS)) {
    const create = kind === 'Sync' ? 'fenceSync' : `create${kind}`;
    Object.assign(
      calls,
      callsFor([create], () => (...args: number[]): object | null => {
        const real = invoke(mirror.gl, create, args) as object | null;
        if (!real && !mirror.inOutage) return null;
        const resource = make(args[0]);
        mirror.objects.add(resource, real);
        return resource.handle;
      }),
      noted(mirror, `delete${kind}`, (handle: Handle<Resource> | null) => {
        const resource = mirror.objects.usable(handle);
        if (!resource || (resource instanceof TransformFeedback && resource.active)) return;
        resource.deleted = true;
        mirror.bindings.unbind(resource);
        mirror.rehearsals.forget();
        mirror.dormancy.writeOff(resource);
        if (resource instanceof Buffer) mirror.copier.drop(resource);
        if (resource instanceof Store) for (const surface of resource.surfaces) mirror.copier.drop(surface);
      }),
    );
    calls[`is${kind}`] = (...args: (Handle<Resource> | null)[]): boolean =>
      Boolean(mirror.inOutage ? mirror.objects.usable(args[0])?.bound : forward(mirror, `is${kind}`, args));
  }
  return calls;
}
