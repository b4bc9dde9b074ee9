import type { Checkpoint, CheckpointCall } from '../generated/wire.ts';
import type { Outcome } from '../recovery/change.ts';
import type { Epoch } from '../recovery/epoch.ts';
import type { SceneHooks } from './adapter.ts';
import { ContentWait } from './content-wait.ts';
import { isSameCamera } from './same-camera.ts';
import type { AppState } from './types.ts';

type Part = 'camera' | 'state';

/** Camera, the app's state and the selection: what outlives a scene, and is put back in that order. */
export class VisualState {
  readonly #scene: SceneHooks;
  readonly #app: AppState | undefined;
  readonly #content = new ContentWait();
  #saved: Pick<Checkpoint, Part> = {};
  /** Why a part of `#saved` is an older one. */
  readonly #unsaved: { [Name in Part]?: string } = {};
  /** A checkpoint's selection, which overrides the one that the page's start-up makes again. */
  #resumedSelection: string | null | undefined;
  /** The scene has had the saved state put into it, so from now on the state is read from it. */
  #sceneIsCurrent = false;
  #shown: string | null = null;
  /** From the replay into a new scene until its first frame. */
  #unverified: { saved: unknown; initial: unknown; missing: string | undefined } | undefined;
  selected: string | null = null;

  constructor(scene: SceneHooks, app: AppState | undefined) {
    this.#scene = scene;
    this.#app = app;
  }

  get hasReplay(): boolean {
    return this.#saved.camera !== undefined || this.#saved.state !== undefined || this.#resumedSelection !== undefined;
  }

  resume({ camera, state, selected, content }: Checkpoint): void {
    this.#saved = { camera: camera ?? undefined, state: state ?? undefined };
    this.selected = this.#resumedSelection = typeof selected === 'string' ? selected : null;
    if (content) this.#content.expected = content;
  }

  capture(): Checkpoint {
    if (this.#sceneIsCurrent) {
      this.#save('camera', () => this.#scene.saveCamera?.());
      this.#save('state', () => this.#app?.save());
    }
    return { ...this.#saved, selected: this.selected };
  }

  /** Text that is equal when the visual state is. The camera has the first line. */
  fingerprint(): string {
    const { camera, ...choices } = this.capture();
    return `${JSON.stringify(camera)}\n${JSON.stringify(choices)}`;
  }

  /** What `capture` gives, and what costs too much to follow five times a second. */
  checkpoint(): Partial<CheckpointCall> {
    return {
      ...this.capture(),
      content: this.#scene.content?.(),
      unsaved: this.#unsaved.state ?? this.#unsaved.camera,
    };
  }

  /** Call before the scene is thrown away. */
  sceneDiscarded(): void {
    this.capture();
    this.#sceneIsCurrent = false;
    this.#shown = null;
  }

  /** `beforeLoad` is called ahead of the last change to a new scene, and `redraw` after each earlier one. */
  async replay(epoch: Epoch, beforeLoad?: () => void, redraw?: () => void): Promise<void> {
    // A scene that lived through the outage holds what the user did during it.
    const saved = this.capture().camera;
    if (this.#sceneIsCurrent) return this.#load(epoch);
    const initial = this.#readCamera();
    const { content } = this.#scene;
    // The hooks run as the content comes, because they may be what asks for it, or for the rest of it.
    const missing = content && (await this.#content.wait(epoch, content, () => this.#load(epoch).then(redraw)));
    beforeLoad?.();
    await this.#load(epoch);
    this.#sceneIsCurrent = true;
    this.#resumedSelection = undefined;
    this.#unverified = { saved, initial, missing };
  }

  /** What READY's frame shows of a replay into a new scene. A `stale` one was drawn before the replay. */
  verifyFrame(stale: boolean): Outcome {
    const { saved, initial, missing } = this.#unverified ?? {};
    this.#unverified = undefined;
    return {
      ...(saved !== undefined && { cameraKept: isSameCamera(saved, stale ? initial : this.#readCamera(), initial) }),
      ...(stale && { detail: 'the page drew no frame after its state was put back' }),
      ...(missing && { detail: missing }),
    };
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

  async #load(epoch: Epoch): Promise<void> {
    const { camera, state } = this.#saved;
    const isNew = !this.#sceneIsCurrent;
    const loadCamera = (): Promise<void> => call(epoch, () => camera !== undefined && this.#scene.loadCamera?.(camera));
    const resumeSelection = (): void => {
      if (this.#resumedSelection !== undefined) this.selected = this.#resumedSelection;
    };
    resumeSelection();
    const keepsCamera = isNew || (this.selected === this.#shown && !this.#unsaved.camera);
    if (isNew) await loadCamera();
    const loaded = JSON.stringify(this.#readCamera());
    if (state !== undefined && (isNew || !this.#unsaved.state)) await call(epoch, () => this.#app?.load(state));
    resumeSelection();
    if (this.selected !== null || this.#shown !== null) await this.showSelection(epoch);
    // A hook may frame the product or the part that it shows, but the user has moved the camera since it first did.
    if (keepsCamera && JSON.stringify(this.#readCamera()) !== loaded) await loadCamera();
    if (this.selected !== this.#shown) await this.showSelection(epoch);
    epoch.signal.throwIfAborted();
  }

  #save(part: Part, hook: () => unknown): void {
    try {
      this.#saved[part] = asJson(hook());
      this.#unsaved[part] = undefined;
    } catch (error) {
      if (!this.#unsaved[part]) console.error(`SceneRevive: ${part}.save() failed`, error);
      this.#unsaved[part] = `${part}.save() failed: ${error}`;
    }
  }

  #readCamera(): unknown {
    try {
      return asJson(this.#scene.saveCamera?.());
    } catch {
      // The app's camera may come with its model.
      return undefined;
    }
  }
}

/** As a checkpoint would give it back, and safe from later changes. */
function asJson(value: unknown): unknown {
  const json = JSON.stringify(value);
  return json && JSON.parse(json);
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
