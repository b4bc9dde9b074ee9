// `attach` for any engine. The one for three.js only adds what it can read from a scene.
import type { Resources } from '../generated/wire.ts';
import { type GuardedContext, guardRegistry } from '../gpu/guard-registry.ts';
import { setBudget } from '../ledger/index.ts';
import type { Epoch } from '../recovery/epoch.ts';
import { RecoveryError } from '../recovery/recovery-error.ts';
import type { Adapter, AdapterHost, SceneHooks } from '../view/adapter.ts';
import { isEnabled } from '../view/enabled.ts';
import { page } from '../view/page.ts';
import { type Controller, PlainController } from '../view/plain-controller.ts';
import { PublicView } from '../view/public-view.ts';
import type { AppState, View, ViewOptions } from '../view/types.ts';
import { ViewController } from '../view/view-controller.ts';
import { ExternalContextAdapter, hasView, managerOf } from './external-context-adapter.ts';

/** The options of a view whose context and loop are the app's. */
export interface ExternalOptions<Saved = unknown> extends ViewOptions<Saved> {
  /** Asks the app's loop for a frame. */
  invalidate?(): void;
  /** The page's budget for copies kept in memory. */
  budgetBytes?: number;
}

export interface AttachOptions<Saved = unknown, Pose = unknown> extends ExternalOptions<Saved> {
  /** The app's camera, as JSON of at most 4 KiB. */
  camera?: AppState<Pose>;
  /** Shows a selection. It runs again at each recovery, so it must not act on it. */
  select?(id: string | null): unknown;
  /** The ids that the drill may select. */
  selectable?(): string[];
}

/** What is known of an engine beyond its GL calls. */
interface Engine {
  hooks: SceneHooks;
  /** Counts the targets that are drawn to, until the returned function is called for the number. */
  countTargets?(): () => number;
  resources?(targets: number, ledgerBytes: number): Resources;
}

/** These need their ledger for good: it fills a texture only when the engine next uses it. */
const restored = new WeakSet<GuardedContext>();

/** Recovers a canvas that the app draws to with any engine. Call it once the engine has taken its context. */
export function attach<Saved, Pose>(canvas: HTMLCanvasElement, options: AttachOptions<Saved, Pose> = {}): View {
  if (canvas?.localName !== 'canvas') throw new TypeError('SceneRevive: attach needs a canvas element');
  const hooks: SceneHooks = {
    ...cameraHooks(options.camera),
    select: (id) => options.select?.(id),
    selectable: () => options.selectable?.() ?? [],
  };
  return new PublicView(attachEngine(canvas, options, { hooks }));
}

export function cameraHooks(camera: AppState | undefined): SceneHooks {
  if (camera === undefined) return {};
  if (typeof camera?.save !== 'function' || typeof camera.load !== 'function') {
    throw new TypeError('SceneRevive: the `camera` option must have `save` and `load`');
  }
  return { saveCamera: () => camera.save(), loadCamera: (saved) => camera.load(saved) };
}

export function attachEngine(canvas: HTMLCanvasElement, options: ExternalOptions, engine: Engine): Controller {
  if (!isEnabled()) return plainView(canvas, options, engine);
  const guarded = guardRegistry().contexts.get(canvas);
  page().watcher?.stop(canvas);
  if (guarded && hasView(guarded)) throw new Error('SceneRevive: this canvas is attached already; dispose of its view');
  if (!isEnabled(options) || guarded?.ledger.bypassed) {
    if (isEnabled(options)) console.warn('SceneRevive: this canvas has had `enabled: false`, and stays unprotected');
    // Later, once the ledger has ended a frame that the app drew in this task.
    if (guarded)
      queueMicrotask(
        () => guarded.ledger.real && !restored.has(guarded) && !hasView(guarded) && guarded.ledger.bypass(),
      );
    return plainView(canvas, options, engine);
  }
  if (!guarded) {
    throw new Error(
      "SceneRevive: attach needs a canvas that has taken its WebGL context, and `import 'scenerevive/guard'` before that",
    );
  }
  if (options.budgetBytes !== undefined) setBudget(options.budgetBytes);
  const hooks: SceneHooks = {
    ...engine.hooks,
    // Where no scene is to be seen, or the app draws something else, each draw call stands for an object.
    content: () => {
      const { objects = 0, textures = 0, vertices = 0 } = engine.hooks.content?.() ?? {};
      return { objects: objects || guarded.ledger.drawsInLastFrame, textures, vertices };
    },
  };
  return new ViewController({
    ...options,
    canvases: managerOf(guarded).canvases,
    element: canvas,
    createAdapter: (host) => Object.assign(new AttachAdapter(host, guarded, options, engine), hooks),
  });
}

/** The app has its own context and loop, which leaves only `select` and `invalidate` to pass on. */
function plainView(canvas: HTMLCanvasElement, options: ExternalOptions, { hooks }: Engine): Controller {
  const ignore = (): void => {};
  const adapter: Adapter = {
    kind: 'attach',
    context: null,
    open: ignore,
    upload: ignore,
    verifyFrame: ignore,
    quiesce: ignore,
    dispose: ignore,
    contextIsDead: () => false,
    select: hooks.select,
    invalidate: () => options.invalidate?.(),
  };
  return new PlainController({ canvases: { current: canvas }, createAdapter: () => adapter });
}

class AttachAdapter extends ExternalContextAdapter {
  readonly kind = 'attach';
  readonly invalidate: (() => void) | undefined;
  readonly #guarded: GuardedContext;
  readonly #engine: Engine;
  #counted: (() => number) | undefined;
  #targets = 0;

  constructor(host: AdapterHost, guarded: GuardedContext, options: ExternalOptions, engine: Engine) {
    super(host, guarded, {
      restoreError: (cause, detail) => new RecoveryError(cause, detail),
      drawsOnRequest: () => options.invalidate !== undefined,
    });
    this.#guarded = guarded;
    this.#engine = engine;
    this.invalidate = options.invalidate && ((): void => options.invalidate?.());
  }

  override async upload(epoch: Epoch): Promise<void> {
    if (!this.#guarded.ledger.real) restored.add(this.#guarded);
    await super.upload(epoch);
    if (!epoch.ended) this.#counted ??= this.#engine.countTargets?.();
  }

  override verifyFrame(): void {
    this.#stopCounting();
    super.verifyFrame();
  }

  override dispose(pageLeaving: boolean): void {
    this.#stopCounting();
    super.dispose(pageLeaving);
  }

  resources(): Resources | undefined {
    return this.#engine.resources?.(this.#targets, this.ledgerBytes);
  }

  #stopCounting(): void {
    this.#targets = this.#counted?.() ?? this.#targets;
    this.#counted = undefined;
  }
}
