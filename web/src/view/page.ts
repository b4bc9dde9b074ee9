// The views of one document, and `window.sceneRecovery`, through which the app reaches them.
import { pageGlobal } from '../dom/page-global.ts';
import { pageVisibility } from '../dom/visibility.ts';
import { disableLegacyWatch } from './legacy-runtime.ts';
import { inSubframe, onAppCall } from './subframe.ts';

export interface SceneRecovery {
  dispose(): void;
  retry(): void;
  setVisible(visible: boolean): void;
  /** While the page is hidden, each view that can be brought back whole gives up its context. */
  trim(): void;
}

declare global {
  var sceneRecovery: SceneRecovery | undefined;
}

/** What the app can ask of every view at once. */
export interface PageView {
  retry(): void;
  trim(): void;
  dispose(pageLeaving: boolean): void;
}

/** What a task's next view in this document goes on from. */
export interface TaskRecord {
  epoch: number;
  lateDrops: number;
}

interface Page {
  readonly documentId: string;
  readonly views: Set<PageView>;
  readonly tasks: Map<string, TaskRecord>;
  /** Present under `watch`. `stop` ends it for good, or only for what `attach` can take. Earlier releases need `canvas`. */
  watcher?: { stop(canvas?: HTMLCanvasElement, onlyAttachable?: boolean): void };
}

export const page = pageGlobal('page', (): Page => {
  disableLegacyWatch();
  const created: Page = {
    // randomUUID is missing on http pages.
    documentId: crypto.getRandomValues(new Uint32Array(4)).join('-'),
    views: new Set(),
    tasks: new Map(),
  };
  const api: SceneRecovery = {
    dispose(): void {
      for (const view of [...created.views]) view.dispose(true);
      created.watcher?.stop();
    },
    retry(): void {
      for (const view of [...created.views]) view.retry();
    },
    setVisible: (visible) => pageVisibility().set(visible),
    trim(): void {
      for (const view of [...created.views]) view.trim();
    },
  };
  globalThis.sceneRecovery = api;
  if (inSubframe()) {
    onAppCall(created.documentId, (call) => api[call.split(/\W/)[0] as keyof SceneRecovery]?.(call.includes('true')));
    // The page around the frame goes on, and needs the task ids.
    addEventListener('pagehide', ({ persisted }) => {
      if (!persisted) for (const view of [...created.views]) view.dispose(false);
    });
  }
  return created;
});
