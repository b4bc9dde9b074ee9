import type { Object3D, WebGLRenderer } from 'three';
import type { Adapter, SceneHooks } from '../../view/adapter.ts';
import { PublicView } from '../../view/public-view.ts';
import type { ViewController } from '../../view/view-controller.ts';
import { loadCamera, saveCamera } from './camera.ts';
import { find, idOf, selectable } from './selection.ts';
import type { SceneParts, ThreeView } from './types.ts';

export interface SceneAdapter extends Adapter {
  readonly renderer: WebGLRenderer | undefined;
  /** Undefined while there is no scene. */
  readonly parts: SceneParts | undefined;
}

/** Camera and selection, the same for `revive` and `attach`. */
export function withSceneHooks<Kind extends SceneAdapter>(adapter: Kind): Kind {
  const hooks: Required<SceneHooks> = {
    saveCamera: () => adapter.parts && saveCamera(adapter.parts),
    loadCamera: (pose) => adapter.parts && loadCamera(adapter.parts, pose),
    select: (id) => adapter.parts?.select?.(id, id === null ? null : find(adapter.parts.scene, id)),
    selectable: () => (adapter.parts ? selectable(adapter.parts.scene) : []),
  };
  return Object.assign(adapter, hooks);
}

export function checkParts(parts: Partial<SceneParts> | undefined, errorPrefix: string): void {
  if (!parts?.scene?.isObject3D || !parts.camera?.isCamera) {
    throw new TypeError(`SceneRevive: ${errorPrefix} a three.js \`scene\` and \`camera\``);
  }
}

export class SceneView extends PublicView implements ThreeView {
  readonly #adapter: SceneAdapter;

  constructor(controller: ViewController<SceneAdapter>) {
    super(controller);
    this.#adapter = controller.adapter;
  }

  get renderer(): WebGLRenderer {
    return this.#adapter.renderer as WebGLRenderer;
  }

  idOf(object: Object3D): string {
    let root = object;
    while (root.parent && root !== this.#adapter.parts?.scene) root = root.parent;
    return idOf(root, object);
  }

  find(id: string): Object3D | null {
    return this.#adapter.parts ? find(this.#adapter.parts.scene, id) : null;
  }
}
