// The page around a scene module.
import { revive } from 'scenerevive/three';
import type { Built, ReviveOptions } from '../../../../web/src/adapters/three/types.ts';

export interface SceneModule {
  default: ReviveOptions['build'];
  createRenderer?: ReviveOptions['createRenderer'];
  act?(parts: Built & { renderer: unknown }): unknown;
}

declare global {
  /** Runs the module's `act`, if it has one and the present build has not had it. */
  var sceneReviveAct: (() => Promise<boolean>) | undefined;
}

export function showScene(scene: SceneModule): void {
  if (typeof scene.default !== 'function') throw new TypeError('its default export is not a build function');
  let untouched: Built | undefined;
  const view = revive({
    container: document.body,
    createRenderer: scene.createRenderer,
    build: async (context) => {
      const built = await scene.default(context);
      if (!built?.scene || !built.camera) throw new TypeError('build must return { scene, camera }');
      if (!context.signal.aborted) untouched = built;
      return built;
    },
  });
  globalThis.sceneReviveAct = async () => {
    const built = untouched;
    untouched = undefined;
    if (!built || !scene.act) return false;
    await scene.act({ ...built, renderer: view.renderer });
    return true;
  };
}
