// What all views of one document share, even when they come from separate bundles of the runtime.

import { Visibility } from '../dom/visibility.ts';
import { DESKTOP_SLOTS, PHONE_SLOTS, Slots } from '../gpu/context-pool.ts';
import type { GlCanvas } from '../gpu/webgl-context-manager.ts';
import type { Ledger } from '../ledger/index.ts';

/** The way from the app to the page. */
export interface SceneRecovery {
  dispose(): void;
  retry(): void;
  setVisible(visible: boolean): void;
}

declare global {
  var sceneRecovery: SceneRecovery | undefined;
}

export interface Member {
  retry(): void;
  /** Disposes of the view because the page is leaving, so nothing is kept for the app. */
  close(): void;
}

/** What a task's next view in this document goes on from. */
export interface TaskRecord {
  epoch: number;
  lateDrops: number;
}

export interface GuardedContext {
  ledger: Ledger;
  real: WebGL2RenderingContext;
  options: unknown;
  canvas?: GlCanvas;
}

export interface Watcher {
  onContext(canvas: HTMLCanvasElement, context: unknown): void;
  /** Goes quiet for good, and lets go of `canvas` at once. */
  stop(canvas?: HTMLCanvasElement): void;
}

export interface Page {
  readonly documentId: string;
  readonly visibility: Visibility;
  readonly slots: Slots;
  readonly views: Set<Member>;
  readonly tasks: Map<string, TaskRecord>;
  /** Canvases that the guard leaves alone. */
  readonly plain: WeakSet<HTMLCanvasElement>;
  readonly guarded: WeakMap<HTMLCanvasElement, GuardedContext>;
  /** From a first canvas to the fresh one that shows its picture. Made when the first is needed. */
  standIns?: WeakMap<object, HTMLCanvasElement>;
  guard?: { setBudget(bytes: number): void };
  watcher?: Watcher;
}

const PAGE = Symbol.for('scenerevive.page.1');

export function page(): Page {
  const scope = globalThis as { [PAGE]?: Page };
  scope[PAGE] ??= createPage();
  return scope[PAGE];
}

function createPage(): Page {
  const created: Page = {
    // randomUUID is missing on http pages.
    documentId: crypto.getRandomValues(new Uint32Array(4)).join('-'),
    visibility: new Visibility(),
    slots: new Slots(/Mobile|Android|Harmony|ArkWeb/.test(navigator.userAgent) ? PHONE_SLOTS : DESKTOP_SLOTS),
    views: new Set(),
    tasks: new Map(),
    plain: new WeakSet(),
    guarded: new WeakMap(),
  };
  globalThis.sceneRecovery = {
    dispose(): void {
      for (const view of [...created.views]) view.close();
      created.watcher?.stop();
    },
    retry(): void {
      for (const view of [...created.views]) view.retry();
    },
    setVisible: (visible) => created.visibility.set(visible),
  };
  return created;
}
