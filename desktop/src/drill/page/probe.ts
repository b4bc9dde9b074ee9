// The drill's part in a page. It goes in at document start, with `scenerevive/testing`.
import 'scenerevive/testing';
import type { Census, PageFault, RoundEvidence, Testing } from '../../../../web/src/testing/api.ts';
import { canvasesUnder } from '../../../../web/src/testing/audit.ts';
import { countCoveringImages, largestDrawing, scrollIntoSight } from '../../../../web/src/testing/layout.ts';
import { spy } from '../../../../web/src/testing/spy.ts';
import type { InspectedView } from '../../../../web/src/view/inspection.ts';
import type { Area } from '../../arkweb/tab.ts';
import { LoadCrash } from './load-crash.ts';
import { registerOwnView } from './own-view.ts';

export interface ProbeSettings {
  taskId: string;
  holdClock: boolean;
  /** The number of the upload at which the page asks for a GPU crash. */
  crashAtUpload?: number;
}

export interface PageStatus {
  /** Tells one document from the next. */
  documentId: string;
  loaded: boolean;
  hidden: boolean;
  /** The viewer's own word on a model that did not load. */
  loadError?: string;
  census: Census;
  drawCalls: number;
  /** A canvas has been handed to a worker, or is in a frame of the same origin. */
  drawsElsewhere: boolean;
  uploads: number;
  /** The crash that the page asked for has taken its context. */
  lostInLoad: boolean;
  view?: Pick<InspectedView, 'taskId' | 'state' | 'frames' | 'settled' | 'ledgerBytes' | 'selected' | 'camera'>;
}

/** A short animation is over within this time. */
const TRANSIENT_LOOP_MS = 2000;
const CHANGE_TIMEOUT_MS = 20_000;
const POLL_MS = 20;

const settings = globalThis.sceneReviveDrillSettings;
const testing = globalThis.sceneReviveTesting as Testing;
const documentId = String(Math.random());
const loadCrash = new LoadCrash(settings.crashAtUpload);
let keptView: InspectedView | undefined;
let transferredCanvas = false;

/** The drill's task id if a view has it; failing that, undefined, which means the first canvas's view. */
function task(): string | undefined {
  return testing.view(settings.taskId) ? settings.taskId : undefined;
}

function findView(): InspectedView | undefined {
  return keptView ?? testing.view(task());
}

function theView(): InspectedView {
  const view = findView();
  if (!view) throw new Error('the page has no view');
  return view;
}

/** The element whose picture is judged. */
function subject(): Element {
  const canvas = findView()?.originalCanvas;
  return canvas?.isConnected ? canvas : largestDrawing();
}

function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

async function within(ms: number, condition: () => boolean): Promise<boolean> {
  const deadline = performance.now() + ms;
  while (!condition()) {
    if (performance.now() > deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}

const probe = {
  status(): PageStatus {
    const view = findView();
    const frames = [...document.querySelectorAll('iframe')].flatMap((frame) => frame.contentDocument ?? []);
    return {
      documentId,
      loaded: document.readyState === 'complete',
      hidden: document.hidden,
      loadError: document.documentElement?.dataset.error,
      census: testing.census(),
      drawCalls: testing.drawCalls(),
      drawsElsewhere: transferredCanvas || frames.some((frame) => canvasesUnder(frame).length > 0),
      uploads: loadCrash.uploads,
      lostInLoad: loadCrash.lost,
      view: view && {
        taskId: view.taskId,
        state: view.state,
        frames: view.frames,
        settled: view.settled,
        ledgerBytes: view.ledgerBytes,
        selected: view.selected,
        camera: view.camera,
      },
    };
  },

  area: (): Area & { scrollX: number; scrollY: number } => ({ ...scrollIntoSight(subject()), scrollX, scrollY }),
  coveringImages: (): number => countCoveringImages(subject()),

  /** Waits for the view to settle. False if the page has none. */
  async settle(): Promise<boolean> {
    if (!findView()) return false;
    await testing.settle(task());
    return true;
  },

  drawsWithin(ms: number): Promise<boolean> {
    const before = testing.drawCalls();
    return within(ms, () => testing.drawCalls() > before);
  },

  /** The page's frame loops. More than `expected` are given time to end. */
  async lastingLoops(expected: number): Promise<number> {
    await within(TRANSIENT_LOOP_MS, () => testing.census().frameLoops <= expected);
    return testing.census().frameLoops;
  },

  /** Runs a scene module's `act`. Where the camera was replayed, it stays. */
  async actOnScene(keepCamera: boolean): Promise<boolean> {
    const camera = findView()?.camera;
    const acted = (await globalThis.sceneReviveAct?.()) ?? false;
    if (acted && keepCamera) theView().camera = camera;
    return acted;
  },

  async runModule(url: string): Promise<void> {
    const { default: run } = await import(url);
    if (typeof run !== 'function') throw new TypeError('its default export is not a function');
    await run();
  },

  /** Calls the page's `change()`. False if it has none. */
  async change(): Promise<boolean> {
    const change = Reflect.get(globalThis, 'change');
    if (typeof change !== 'function') return false;
    await Promise.race([change(), sleep(CHANGE_TIMEOUT_MS)]);
    return true;
  },

  show(camera: unknown, selected: string | null): void {
    const view = theView();
    if (camera !== null) view.camera = camera;
    view.select(selected);
  },

  /** Keeps the view in `status` after it has been released. */
  keepView(): void {
    keptView = theView();
  },

  /** Sends a report through this document's proxy, and gives the answer, or what was thrown. */
  report(report: object): { accepted?: boolean; reason?: string } {
    try {
      return JSON.parse(Reflect.get(globalThis, 'RecoveryBridge').report(JSON.stringify(report)));
    } catch (error) {
      return { accepted: false, reason: String(error) };
    }
  },

  async vary(seed: number): Promise<void> {
    testing.vary(seed, task());
    await testing.advance(0, task());
  },

  registerOwnView: (): void => void (findView() ?? registerOwnView(settings.taskId)),
  clearSelection: (): void => theView().select(null),
  advance: async (ms: number): Promise<void> => findView() && testing.advance(ms, task()),
  begin: (): void => testing.begin(task()),
  inject: (fault: PageFault): Promise<void> => testing.inject(fault, task()),
  finish: (): Promise<RoundEvidence> => testing.finish(task()),
};

export type Probe = typeof probe;

declare global {
  var sceneReviveDrill: Probe;
  var sceneReviveDrillSettings: ProbeSettings;
}

globalThis.sceneReviveDrill = probe;
spy(HTMLCanvasElement.prototype, ['transferControlToOffscreen'], () => {
  transferredCanvas = true;
});
testing.pause(settings.holdClock);
