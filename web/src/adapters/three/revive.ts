import type { WebGLRenderer } from 'three';
import { CanvasStack } from '../../dom/canvas-stack.ts';
import type { Quality } from '../../generated/wire.ts';
import { guardOffscreenCanvases } from '../../gpu/install-guard.ts';
import { setBudget } from '../../ledger/index.ts';
import { createController } from '../../view/controller.ts';
import { isEnabled } from '../../view/enabled.ts';
import { cameraHooks } from '../attach.ts';
import { ReviveAdapter } from './revive-adapter.ts';
import { SceneView, sceneHooks } from './scene-view.ts';
import type { AnyRenderer, RevivedView, ReviveOptions } from './types.ts';

/** A three.js view whose canvas, renderer and frame loop the runtime owns. This is the fast path. */
export function revive<Renderer extends AnyRenderer = WebGLRenderer, Saved = unknown, Pose = unknown>(
  options: ReviveOptions<Renderer, Saved, Pose>,
): RevivedView<Renderer>;
export function revive(options: ReviveOptions): RevivedView {
  if (typeof options?.build !== 'function') throw new TypeError('SceneRevive: `build` must be a function');
  const appCamera = cameraHooks(options.camera);
  if (options.budgetBytes !== undefined) setBudget(options.budgetBytes);
  if (isEnabled(options)) guardOffscreenCanvases();
  const { canvases, box } = CanvasStack.within(options.container);
  const controller = createController({
    ...options,
    canvases,
    element: box,
    createAdapter: (host) => {
      const adapter = new ReviveAdapter(host, options, canvases, box);
      return Object.assign(adapter, sceneHooks(adapter), appCamera);
    },
  });
  return Object.assign(new SceneView(controller, controller.adapter), {
    setQuality: (quality: Quality) => controller.setQuality(quality),
  });
}
