export type { Assets } from './adapters/three/assets.ts';
export { attach } from './adapters/three/attach.ts';
export { revive } from './adapters/three/revive.ts';
export type * from './adapters/three/types.ts';
export type { AppState, Cause, Change, Frameloop, Quality, State, View, ViewOptions } from './view/types.ts';
