import type { Camera, Object3D, WebGLRenderer } from 'three';
import type { SceneHooks } from '../../view/adapter.ts';
import type { Controller } from '../../view/plain-controller.ts';
import { PublicView } from '../../view/public-view.ts';
import { loadCamera, saveCamera } from './camera.ts';
import { find, idOf, selectable } from './selection.ts';
import type { SceneParts, ThreeView } from './types.ts';

/** Where a view's renderer and scene are to be had. */
export interface SceneSource {
  readonly renderer: WebGLRenderer | undefined;
  /** Undefined while there is no scene. */
  readonly parts: SceneParts | undefined;
}

/** Camera and selection, the same for `revive` and `attach`. */
export function sceneHooks(source: SceneSource): SceneHooks {
  return {
    saveCamera: () => source.parts && saveCamera(source.parts),
    loadCamera: (pose) => source.parts && loadCamera(source.parts, pose),
    select: (id) => source.parts?.select?.(id, id === null ? null : find(source.parts.scene, id)),
    selectable: () => (source.parts ? selectable(source.parts.scene) : []),
  };
}

export function checkParts(
  parts: { scene?: Object3D; camera?: object } | undefined,
  errorPrefix: string,
  hasCameraHooks = false,
): void {
  if (!parts?.scene?.isObject3D || !(hasCameraHooks || (parts.camera as Camera | undefined)?.isCamera)) {
    throw new TypeError(`SceneRevive: ${errorPrefix} a three.js \`scene\` and \`camera\``);
  }
}

export class SceneView extends PublicView implements ThreeView {
  readonly #source: SceneSource;

  constructor(controller: Controller, source: SceneSource) {
    super(controller);
    this.#source = source;
  }

  get renderer(): WebGLRenderer {
    return this.#source.renderer as WebGLRenderer;
  }

  idOf(object: Object3D): string {
    let root = object;
    while (root.parent && root !== this.#source.parts?.scene) root = root.parent;
    return idOf(root, object);
  }

  find(id: string): Object3D | null {
    return this.#source.parts ? find(this.#source.parts.scene, id) : null;
  }
}
