import type { WebGLRenderer } from 'three';
import type { Epoch } from '../../recovery/epoch.ts';
import { Setback } from '../../recovery/recovery-error.ts';
import type { Host } from '../../view/adapter.ts';
import { type GuardedContext, page } from '../../view/page.ts';
import type { Resources } from '../../view/types.ts';
import { canvasOf, Guest } from '../external-context-adapter.ts';
import { countResources, countTargets } from './scene-resources.ts';
import { checkParts, type SceneAdapter, SceneView, withSceneHooks } from './scene-view.ts';
import type { AttachOptions, ThreeView } from './types.ts';

/** Recovers a renderer that the app has made, and draws with in its own loop. */
export function attach(renderer: WebGLRenderer, options: AttachOptions): ThreeView {
  if (!renderer?.domElement) throw new TypeError('SceneRevive: attach needs a WebGLRenderer');
  checkParts(options, 'attach needs');
  const { guarded, guard, watcher } = page();
  const context = guarded.get(renderer.domElement);
  if (context?.ledger.gl !== renderer.getContext()) {
    throw new Error("SceneRevive: attach needs `import 'scenerevive/guard'` before the WebGL 2 renderer is made");
  }
  watcher?.stop(renderer.domElement);
  if (context.canvas?.listener) throw new Error('SceneRevive: this renderer is attached already; dispose of its view');
  if (options.budgetBytes !== undefined) guard?.setBudget(options.budgetBytes);
  return new SceneView({
    ...options,
    stage: canvasOf(context).stage,
    frame: renderer.domElement,
    createAdapter: (host) => withSceneHooks(new Attachment(host, context, renderer, options)),
  });
}

class Attachment extends Guest implements SceneAdapter {
  override readonly kind = 'attach';
  readonly renderer: WebGLRenderer;
  readonly parts: AttachOptions;
  readonly invalidate: (() => void) | undefined;
  #counted: (() => number) | undefined;
  #targets = 0;

  constructor(host: Host, guarded: GuardedContext, renderer: WebGLRenderer, options: AttachOptions) {
    super(host, guarded, { setback: (cause, detail) => new Setback(cause, detail) });
    this.renderer = renderer;
    this.parts = options;
    this.invalidate = options.invalidate && ((): void => options.invalidate?.());
  }

  override async upload(epoch: Epoch): Promise<void> {
    await super.upload(epoch);
    if (!epoch.ended) this.#counted ??= countTargets(this.renderer);
  }

  override confirm(): void {
    this.#stopCounting();
    super.confirm();
  }

  override dispose(leaving: boolean): void {
    this.#stopCounting();
    super.dispose(leaving);
  }

  resources(): Resources {
    return countResources(this.parts.scene, this.#targets, this.ledgerBytes);
  }

  #stopCounting(): void {
    this.#targets = this.#counted?.() ?? this.#targets;
    this.#counted = undefined;
  }
}
