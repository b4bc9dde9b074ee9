import type { WebGLRenderer } from 'three';
import { CanvasStack } from '../../dom/canvas-stack.ts';
import type { Quality } from '../../generated/wire.ts';
import { setBudget } from '../../ledger/index.ts';
import { page } from '../../view/page.ts';
import { ViewController } from '../../view/view-controller.ts';
import { ReviveAdapter } from './revive-adapter.ts';
import { SceneView, withSceneHooks } from './scene-view.ts';
import type { AnyRenderer, RevivedView, ReviveOptions } from './types.ts';

/** A three.js view whose canvas, renderer and frame loop the runtime owns. This is the fast path. */
export function revive<Renderer extends AnyRenderer = WebGLRenderer>(
  options: ReviveOptions<Renderer>,
): RevivedView<Renderer>;
export function revive(options: ReviveOptions): RevivedView {
  if (typeof options?.build !== 'function') throw new TypeError('SceneRevive: `build` must be a function');
  if (options.budgetBytes !== undefined) setBudget(options.budgetBytes);
  const { canvases, box } = CanvasStack.within(options.container);
  page().watcher?.stop();
  const controller = new ViewController({
    ...options,
    canvases,
    element: box,
    createAdapter: (host) => withSceneHooks(new ReviveAdapter(host, options, canvases, box)),
  });
  return Object.assign(new SceneView(controller), { setQuality: (quality: Quality) => controller.setQuality(quality) });
}
