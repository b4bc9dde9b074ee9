// The types that an app sees, whichever entry it imports.
import type { Cause, Quality, State } from '../generated/wire.ts';
import type { Change } from '../recovery/change.ts';

export type { Cause, Change, Quality, State };

/** Something of the app's that outlives its scene: JSON, and never an action such as a purchase. */
export interface AppState<Saved = unknown> {
  save(): Saved;
  /** May be async. */
  load(saved: Saved): unknown;
}

/** The options of every kind of view. */
export interface ViewOptions<Saved = unknown> {
  /** False gives the view as it would be without SceneRevive. */
  enabled?: boolean;
  /** One of the app's task ids. By default, the first that no other view in the page has. */
  taskId?: string;
  /** Names the scene. A checkpoint of another scene is not replayed. */
  sceneKey?: string;
  /** The app's own visual state, of at most 16 KiB. */
  state?: AppState<Saved>;
  /** Runs after an outage, before the first frame. The poster then fades out, which hides the jump. */
  resetPhysics?(): void;
  /** Shown when there is neither a picture nor a poster. */
  message?: string;
}

export type Frameloop = 'always' | 'demand';

/** What the app holds. */
export interface View {
  /** The first READY. Rejects if the view fails or is disposed of before; `retry()` then starts a new promise. */
  readonly ready: Promise<void>;
  readonly state: State;
  readonly epoch: number;
  readonly quality: Quality;
  /** Why the view is not READY. */
  readonly cause: Cause | undefined;
  readonly selected: string | null;
  select(id: string | null): void;
  /** Asks for a frame. */
  invalidate(): void;
  /** A PNG of what the user sees: a live frame, or else the poster. Before the first picture it waits for that. */
  snapshot(): Promise<Blob>;
  /** Starts again from FAILED or BLOCKED. */
  retry(): void;
  dispose(): void;
  /** Returns the undo. READY is heard in the task that drew the frame, so the canvas can be read. */
  on(event: 'state', listener: (state: State, change: Change) => void): () => void;
  on(event: 'quality', listener: (quality: Quality) => void): () => void;
}
