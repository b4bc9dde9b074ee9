import type { Camera, WebGLRenderer } from 'three';
import type { AppState } from '../../view/types.ts';
import { attachEngine, cameraHooks } from '../attach.ts';
import { countResources, countTargets, measureContent } from './scene-resources.ts';
import { checkParts, SceneView, sceneHooks } from './scene-view.ts';
import type { AttachOptions, SceneParts, ThreeView } from './types.ts';

/** Recovers a renderer that the app has made, and draws with in its own loop. */
export function attach<Saved, Pose>(renderer: WebGLRenderer, options: AttachOptions<Saved, Pose>): ThreeView {
  if (!renderer?.domElement) throw new TypeError('SceneRevive: attach needs a WebGLRenderer');
  const camera = options?.camera;
  const appCamera = (camera as Camera | undefined)?.isCamera ? undefined : (camera as AppState | undefined);
  checkParts(options, 'attach needs', appCamera !== undefined);
  // With the app's own camera hooks, nothing reads `camera` as one of three.js.
  const source = { renderer, parts: options as SceneParts };
  const controller = attachEngine(renderer.domElement, options, {
    hooks: { ...sceneHooks(source), ...cameraHooks(appCamera), content: () => measureContent(options.scene) },
    countTargets: () => countTargets(renderer),
    resources: (targets, bytes) => countResources(options.scene, targets, bytes),
  });
  return new SceneView(controller, source);
}
