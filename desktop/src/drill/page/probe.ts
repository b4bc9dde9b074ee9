// The drill's eyes in a page. It goes in at document start, with `scenerevive/testing`.
import 'scenerevive/testing';
import type { Census, PageFault, RoundEvidence, Testing, ViewStatus } from '../../../../web/src/testing/api.ts';
import type { InspectedView } from '../../../../web/src/view/inspection.ts';
import type { Area } from '../../arkweb/tab.ts';
import { registerOwnView } from './own-view.ts';

export interface Glance {
  /** Tells one document from the next. */
  documentId: string;
  loaded: boolean;
  hidden: boolean;
  /** The viewer's own word on a model that did not load. */
  loadError?: string;
  census: Census;
  view?: Pick<
    InspectedView,
    'taskId' | 'state' | 'frames' | 'settled' | 'posterShown' | 'ledgerBytes' | 'selected' | 'camera'
  >;
}

const testing = globalThis.sceneReviveTesting as Testing;
const documentId = crypto.randomUUID();
let left: InspectedView | undefined;

/** The view that has the drill's task id; failing that, undefined, which is the first canvas's. */
function task(): string | undefined {
  return testing.view(sceneReviveDrillTask) ? sceneReviveDrillTask : undefined;
}

function theView(): InspectedView {
  const view = left ?? testing.view(task());
  if (!view) throw new Error('the page has no view');
  return view;
}

const probe = {
  glance(): Glance {
    const view = left ?? testing.view(task());
    return {
      documentId,
      loaded: document.readyState === 'complete',
      hidden: document.hidden,
      loadError: document.documentElement?.dataset.error,
      census: testing.census(),
      view: view && {
        taskId: view.taskId,
        state: view.state,
        frames: view.frames,
        settled: view.settled,
        posterShown: view.posterShown,
        ledgerBytes: view.ledgerBytes,
        selected: view.selected,
        camera: view.camera,
      },
    };
  },

  /** Scrolls the view into sight, and gives the part of it that is in the window. */
  area(): Area & { scrollX: number; scrollY: number } {
    const { originalCanvas } = theView();
    originalCanvas.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    const box = originalCanvas.getBoundingClientRect();
    const [x, y] = [box.left, box.top].map((edge) => Math.max(0, Math.ceil(edge)));
    const width = Math.floor(Math.min(box.right, innerWidth)) - x;
    const height = Math.floor(Math.min(box.bottom, innerHeight)) - y;
    return { x, y, width, height, scrollX, scrollY };
  },

  /** How many images can be seen over most of the view. A poster is one. */
  coveringImages(): number {
    const { originalCanvas } = theView();
    const box = originalCanvas.getBoundingClientRect();
    const images = new Set([
      ...document.images,
      ...(originalCanvas.getRootNode() as ParentNode).querySelectorAll('img'),
    ]);
    return [...images].filter((image) => {
      const { left, right, top, bottom } = image.getBoundingClientRect();
      const width = Math.min(right, box.right) - Math.max(left, box.left);
      const height = Math.min(bottom, box.bottom) - Math.max(top, box.top);
      const seen = image.checkVisibility({ checkOpacity: true, checkVisibilityCSS: true });
      return seen && width > box.width / 2 && height > box.height / 2;
    }).length;
  },

  /** Does what a scene module's user does. Where the camera was replayed, it stays. */
  async act(keepCamera: boolean): Promise<boolean> {
    const { camera } = theView();
    const acted = (await globalThis.sceneReviveAct?.()) ?? false;
    if (acted && keepCamera) theView().camera = camera;
    return acted;
  },

  /** Keeps the view in sight of `glance` after it has been released. */
  holdView(): void {
    left = theView();
  },

  /** Sends a report through this document's proxy, and gives the answer, or what was thrown. */
  report(report: object): { accepted?: boolean; reason?: string } {
    try {
      return JSON.parse(Reflect.get(globalThis, 'RecoveryBridge').report(JSON.stringify(report)));
    } catch (error) {
      return { accepted: false, reason: String(error) };
    }
  },

  registerOwnView: (): void => registerOwnView(sceneReviveDrillTask),
  clearSelection: (): void => theView().select(null),
  vary: (seed: number): void => testing.vary(seed, task()),
  settle: (): Promise<ViewStatus> => testing.settle(task()),
  begin: (): void => testing.begin(task()),
  inject: (fault: PageFault): Promise<void> => testing.inject(fault, task()),
  finish: (): Promise<RoundEvidence> => testing.finish(task()),
};

export type Probe = typeof probe;

declare global {
  var sceneReviveDrill: Probe;
  var sceneReviveDrillTask: string;
}

globalThis.sceneReviveDrill = probe;
testing.pause(true);
