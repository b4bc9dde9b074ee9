import { type Registry, realOf } from '../state/resource.ts';
import type { Gl } from '../webgl/gl.ts';

type Method = (...args: never[]) => unknown;

const TAKES_OBJECT_FIRST = /^(uniform|useProgram)/;
const TAKES_OBJECTS =
  /^(attach|begin|bind|clientWait|compile|delete|detach|framebuffer|get|is|link|sampler|shader|transform|validate|wait)/;

/** Points the proxy's methods at the real context. All that is left to do is for handles that the engine has already. */
export function bypassProxy(proxy: Gl, real: Gl, objects: Registry): void {
  const members: Record<string, unknown> = Object.getPrototypeOf(proxy);
  for (const name of Object.keys(members)) {
    const member: unknown = Reflect.get(real, name);
    // An extension may have given out handles of its own.
    if (typeof member !== 'function' || name === 'getExtension') continue;
    const method: (...args: unknown[]) => unknown = member.bind(real);
    const first: Method = (handle, ...rest) => method(realOf(handle), ...rest);
    const any: Method = (...args) => objects.wrap(method(...args.map(realOf)));
    members[name] = TAKES_OBJECT_FIRST.test(name) ? first : TAKES_OBJECTS.test(name) ? any : method;
  }
}
