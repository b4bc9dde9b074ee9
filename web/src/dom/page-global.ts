/** Changes with the shape of any shared value, so that bundles of different releases never share one. */
const VERSION = 2;

/**
 * A value that exists once in a document, however many bundles of the runtime it loads. Returns its getter, which
 * makes the value at the first call.
 */
export function pageGlobal<T>(name: string, create: () => T): () => T {
  const scope = globalThis as Record<symbol, T>;
  const key = Symbol.for(`scenerevive.${name}.${VERSION}`);
  return () => {
    scope[key] ??= create();
    return scope[key];
  };
}
