// The context's objects as an adapter may see them.
import { Program } from './program.ts';
import type { Registry } from './resource.ts';

export interface GlObject {
  /** As it stands in `deleteTexture`. */
  kind: string;
  handle: object;
  /** Present for a program that the app has linked. */
  linkedShaders?: object[];
}

/** Objects are numbered from 1, in the order of their creation. Those that are deleted are left out. */
export function objectsBetween(registry: Registry, after: number, last: number): GlObject[] {
  return registry
    .list()
    .filter(({ serial, deleted }) => serial > after && serial <= last && !deleted)
    .map((it) => ({
      kind: it.kind,
      handle: it.handle,
      linkedShaders: it instanceof Program ? it.link?.stages.map(({ shader }) => shader.handle) : undefined,
    }));
}

/** Ends every handle and uniform location. Another context takes them for null in silence, so `onUse` is told. */
export function retireHandles(registry: Registry, onUse: () => void): void {
  const get = (): null => {
    onUse();
    return null;
  };
  for (const resource of registry.list()) {
    const locations = (resource instanceof Program && resource.link?.locations.values()) || [];
    for (const record of [resource, ...locations]) {
      if (record) Object.defineProperty(record, 'real', { get, set: () => {} });
    }
  }
}
