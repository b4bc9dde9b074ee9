import type { Checkpoint } from '../generated/wire.ts';
import type { Epoch } from '../recovery/epoch.ts';
import type { SceneHooks } from './adapter.ts';
import type { AppState } from './types.ts';

/** Camera, the app's state and the selection: what outlives a scene, and is put back in that order. */
export class VisualState {
  readonly #scene: SceneHooks;
  readonly #app: AppState | undefined;
  #saved: Pick<Checkpoint, 'camera' | 'state'> = {};
  /** A checkpoint's selection, which overrides the one that the page's start-up makes again. */
  #resumedSelection: string | null | undefined;
  /** The scene has had the saved state put into it, so from now on the state is read from it. */
  #sceneIsCurrent = false;
  #shown: string | null = null;
  #saveErrorLogged = false;
  selected: string | null = null;

  constructor(scene: SceneHooks, app: AppState | undefined) {
    this.#scene = scene;
    this.#app = app;
  }

  get hasReplay(): boolean {
    return this.#saved.camera !== undefined || this.#saved.state !== undefined || this.#resumedSelection !== undefined;
  }

  resume({ camera, state, selected }: Checkpoint): void {
    this.#saved = { camera: camera ?? undefined, state: state ?? undefined };
    this.selected = this.#resumedSelection = typeof selected === 'string' ? selected : null;
  }

  capture(): Checkpoint {
    if (this.#sceneIsCurrent) {
      this.#saved.camera = this.#scene.saveCamera?.();
      try {
        // As a checkpoint would give it back, and safe from later changes.
        const json = JSON.stringify(this.#app?.save());
        this.#saved.state = json && JSON.parse(json);
      } catch (error) {
        if (!this.#saveErrorLogged) console.error('SceneRevive: state.save() failed', error);
        this.#saveErrorLogged = true;
      }
    }
    return { ...this.#saved, selected: this.selected };
  }

  /** Call before the scene is thrown away. */
  sceneDiscarded(): void {
    this.capture();
    this.#sceneIsCurrent = false;
    this.#shown = null;
  }

  async replay(epoch: Epoch): Promise<void> {
    // A scene that lived through the outage holds what the user did during it.
    const { camera, state } = this.capture();
    if (this.#resumedSelection !== undefined) this.selected = this.#resumedSelection;
    if (!this.#sceneIsCurrent && camera !== undefined) await call(epoch, () => this.#scene.loadCamera?.(camera));
    if (state !== undefined) await call(epoch, () => this.#app?.load(state));
    epoch.signal.throwIfAborted();
    this.#sceneIsCurrent = true;
    if (this.#resumedSelection !== undefined) this.selected = this.#resumedSelection;
    this.#resumedSelection = undefined;
    if (this.selected !== null || this.#shown !== null) await this.showSelection(epoch);
  }

  async showSelection(epoch: Epoch): Promise<void> {
    for (;;) {
      const id = this.selected;
      // Until the hook has finished, the scene may show anything.
      this.#shown = id ?? this.#shown;
      await call(epoch, () => this.#scene.select?.(id));
      this.#shown = id;
      if (id === this.selected) return;
    }
  }
}

/** A hook that fails, on a checkpoint of an older release for one, must not cost the user the view. */
async function call(epoch: Epoch, hook: () => unknown): Promise<void> {
  epoch.signal.throwIfAborted();
  try {
    const result = hook();
    if (result instanceof Promise) await epoch.fence(result);
  } catch (error) {
    epoch.signal.throwIfAborted();
    console.error('SceneRevive: the visual state could not be put back', error);
  }
}
