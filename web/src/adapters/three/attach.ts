import type { WebGLRenderer } from 'three';
import type { Resources } from '../../generated/wire.ts';
import { type GuardedContext, guardRegistry } from '../../gpu/guard-registry.ts';
import { setBudget } from '../../ledger/index.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import { RecoveryError } from '../../recovery/recovery-error.ts';
import type { AdapterHost } from '../../view/adapter.ts';
import { page } from '../../view/page.ts';
import { ViewController } from '../../view/view-controller.ts';
import { ExternalContextAdapter, hasView, managerOf } from '../external-context-adapter.ts';
import { countResources, countTargets } from './scene-resources.ts';
import { checkParts, type SceneAdapter, SceneView, withSceneHooks } from './scene-view.ts';
import type { AttachOptions, ThreeView } from './types.ts';

/** Recovers a renderer that the app has made, and draws with in its own loop. */
export function attach(renderer: WebGLRenderer, options: AttachOptions): ThreeView {
  if (!renderer?.domElement) throw new TypeError('SceneRevive: attach needs a WebGLRenderer');
  checkParts(options, 'attach needs');
  const context = guardRegistry().contexts.get(renderer.domElement);
  if (context?.ledger.gl !== renderer.getContext()) {
    throw new Error("SceneRevive: attach needs `import 'scenerevive/guard'` before the WebGL 2 renderer is made");
  }
  page().watcher?.stop(renderer.domElement);
  if (hasView(context)) throw new Error('SceneRevive: this renderer is attached already; dispose of its view');
  if (options.budgetBytes !== undefined) setBudget(options.budgetBytes);
  const controller = new ViewController({
    ...options,
    canvases: managerOf(context).canvases,
    element: renderer.domElement,
    createAdapter: (host) => withSceneHooks(new AttachAdapter(host, context, renderer, options)),
  });
  return new SceneView(controller);
}

class AttachAdapter extends ExternalContextAdapter implements SceneAdapter {
  readonly kind = 'attach';
  readonly renderer: WebGLRenderer;
  readonly parts: AttachOptions;
  readonly invalidate: (() => void) | undefined;
  #counted: (() => number) | undefined;
  #targets = 0;

  constructor(host: AdapterHost, guarded: GuardedContext, renderer: WebGLRenderer, options: AttachOptions) {
    super(host, guarded, {
      restoreError: (cause, detail) => new RecoveryError(cause, detail),
      drawsOnRequest: () => options.invalidate !== undefined,
    });
    this.renderer = renderer;
    this.parts = options;
    this.invalidate = options.invalidate && ((): void => options.invalidate?.());
  }

  override async upload(epoch: Epoch): Promise<void> {
    await super.upload(epoch);
    if (!epoch.ended) this.#counted ??= countTargets(this.renderer);
  }

  override verifyFrame(): void {
    this.#stopCounting();
    super.verifyFrame();
  }

  override dispose(pageLeaving: boolean): void {
    this.#stopCounting();
    super.dispose(pageLeaving);
  }

  resources(): Resources {
    return countResources(this.parts.scene, this.#targets, this.ledgerBytes);
  }

  #stopCounting(): void {
    this.#targets = this.#counted?.() ?? this.#targets;
    this.#counted = undefined;
  }
}
