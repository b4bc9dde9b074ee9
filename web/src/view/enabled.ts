import type { ViewOptions } from './types.ts';

/** The app sets this at document start for its own `enabled: false`. Every release must keep to the name. */
const DISABLED = Symbol.for('scenerevive.disabled');

/** Without options, whether the app lets SceneRevive run in this page at all. */
export function isEnabled(options?: Pick<ViewOptions, 'enabled'>): boolean {
  return options?.enabled !== false && Reflect.get(globalThis, DISABLED) !== true;
}
