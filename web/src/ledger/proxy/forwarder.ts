import type { CurrentContext } from '../state/context.ts';
import { type Handle, RECORD, type Resource } from '../state/resource.ts';
import type { ShadowState } from '../state/shadow-state.ts';
import type { PendingUploads } from '../tracking/pending-uploads.ts';
import { invoke } from '../webgl/gl.ts';

/** Methods of the proxy, by name. */
export type Methods = Record<string, (...args: never[]) => unknown>;

/** One method for each name. */
export function methodsFor(names: Iterable<string>, make: (name: string) => Methods[string]): Methods {
  return Object.fromEntries([...names].map((name) => [name, make(name)]));
}

/** These do not need their object to be filled. */
const LEAVES_PENDING = /^(is|delete)(Texture|Program)$/;

export interface Forwarder {
  /** Makes a call with real objects in place of handles, and gives its answer with handles in place of real objects. */
  forward(method: string, args: readonly unknown[], target?: object): unknown;
  /** A method that forwards a call, and then lets `note` record it: a call that throws has changed nothing. */
  noted<Args extends unknown[]>(method: string, note: (...args: Args) => void): Methods;
}

export function createForwarder(context: CurrentContext, state: ShadowState, pending: PendingUploads): Forwarder {
  function forward(method: string, args: readonly unknown[], target: object = context.gl): unknown {
    const real: unknown[] = [];
    for (const arg of args) {
      const record = (arg as Handle<Resource> | null)?.[RECORD];
      if (record?.pending && record.owner === state.objects && !LEAVES_PENDING.test(method)) pending.flush(record);
      // An object that was deleted on an earlier context, or any object in an outage.
      if (record && !record.real) return null;
      real.push(record ? record.real : arg);
    }
    return state.objects.wrap(invoke(target, method, real));
  }

  function noted<Args extends unknown[]>(method: string, note: (...args: Args) => void): Methods {
    return {
      [method](...args: Args): void {
        forward(method, args);
        note(...args);
      },
    };
  }

  return { forward, noted };
}
