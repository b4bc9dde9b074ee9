// The page's side of `scenerevive drill`, which holds a bundle of this file. native/cli/src/drill/page.rs calls it.
import { type InspectedView, inspector } from '../view/inspection.ts';
import type { PageFault, RoundEvidence, Testing } from './api.ts';
import { canvasesUnder } from './audit.ts';
import { installTesting } from './install.ts';
import { type Area, countCoveringImages, scrollIntoSight } from './layout.ts';
import { spy } from './spy.ts';

/** The audit slows each GL call, so frames are timed without it. */
type Mode = 'plain' | 'disabled' | 'audited';

interface Status {
  documentId: number;
  url: string;
  isLoaded: boolean;
  /** Null in a document that the audit was not in from its start. */
  view: { taskId: string | null; hasCamera: boolean } | null;
}

/** No round number, so that it is no animation's period. */
const CLOCK_STEP_MS = 370;
const DRAG_FRAMES_MIN = 4;

class DeviceProbe {
  private readonly documentId = Math.random();
  private readonly views: InspectedView[] = [];
  private readonly audit?: Testing;

  constructor(
    private readonly selector: string,
    private readonly timeoutMs: number,
    mode: Mode,
  ) {
    if (mode === 'disabled') Reflect.set(globalThis, Symbol.for('scenerevive.disabled'), true);
    if (mode !== 'audited') return;
    this.audit = installTesting();
    spy(inspector(), ['register'], (_, [view]) => this.views.push(view as InspectedView));
  }

  status(): Status {
    const view = this.findView();
    return {
      documentId: this.documentId,
      url: location.href,
      isLoaded: document.readyState === 'complete',
      view: view ? { taskId: view.taskId, hasCamera: view.camera != null } : null,
    };
  }

  /** Where the view is in a screenshot, in shares of its width. */
  locate(): (Area & { coveringImages: number }) | null {
    const canvas = this.findCanvas();
    if (!canvas) return null;
    const area = scrollIntoSight(canvas);
    const [x, y, width, height] = [area.x, area.y, area.width, area.height].map((length) => length / innerWidth);
    return { x, y, width, height, coveringImages: countCoveringImages(canvas) };
  }

  /** Makes the next reload a visit to `url`. A plain navigation might only scroll. */
  returnTo(url: string): void {
    if (new URL(url).origin === location.origin) history.replaceState(null, '', url);
  }

  async act(source: string): Promise<void> {
    const { default: run } = await import(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })));
    if (typeof run !== 'function') throw new TypeError('its default export is not a function');
    await run();
  }

  /** Drags sideways by a share of the view's width, with one move in each frame. Gives the number of frames. */
  async drag(share: number, durationMs: number): Promise<number> {
    const canvas = this.findCanvas();
    if (!canvas) throw new Error('the page has no canvas');
    const { x, y, width, height } = scrollIntoSight(canvas);
    const [startX, clientY] = [x + width / 2, y + height / 2];
    const target = (canvas.getRootNode() as Document).elementFromPoint(startX, clientY) ?? canvas;
    const send = (action: 'down' | 'move' | 'up', progress: number): void => {
      const clientX = startX + width * share * progress;
      const at = { clientX, clientY, screenX: clientX, screenY: clientY, buttons: action === 'up' ? 0 : 1 };
      const init = { ...at, bubbles: true, cancelable: true, composed: true, view: window };
      // The mouse's id is the only one that a page can capture with no real pointer down.
      const pointer = { pointerId: 1, pointerType: 'mouse', isPrimary: true, button: action === 'move' ? -1 : 0 };
      target.dispatchEvent(new PointerEvent(`pointer${action}`, { ...init, ...pointer }));
      target.dispatchEvent(new MouseEvent(`mouse${action}`, init));
    };
    const startedAt = performance.now();
    let frames = 0;
    send('down', 0);
    for (let progress = 0; progress < 1; await new Promise(requestAnimationFrame)) {
      progress = Math.min(1, (performance.now() - startedAt) / durationMs, ++frames / DRAG_FRAMES_MIN);
      send('move', progress);
    }
    send('up', 1);
    return frames;
  }

  /** Moves the camera, the selection and a held clock, as far as the view has them. */
  async vary(seed: number): Promise<void> {
    this.testing.vary(seed, this.task);
    await this.testing.advance(CLOCK_STEP_MS, this.task);
  }

  holdClock(): void {
    this.testing.pause(true);
  }

  async settle(): Promise<void> {
    await this.testing.settle(this.task, this.timeoutMs);
  }

  begin(): void {
    this.testing.begin(this.task);
  }

  inject(fault: PageFault): Promise<void> {
    return this.testing.inject(fault, this.task);
  }

  finish(): Promise<RoundEvidence> {
    return this.testing.finish(this.task, this.timeoutMs);
  }

  async features(): Promise<{ userAgent: string; webGpu: boolean; privateFileSystem: boolean }> {
    const [adapter, directory] = await Promise.all([
      navigator.gpu?.requestAdapter().catch(() => null),
      navigator.storage?.getDirectory?.().catch(() => null),
    ]);
    return { userAgent: navigator.userAgent, webGpu: Boolean(adapter), privateFileSystem: Boolean(directory) };
  }

  /** The largest of the app's own canvases. The choice needs no view, so it is the same in every document. */
  private findCanvas(): HTMLCanvasElement | undefined {
    const size = (canvas: Element): number => canvas.clientWidth * canvas.clientHeight;
    return canvasesUnder(document)
      .filter((canvas) => canvas.matches(this.selector) && !canvas.closest('[data-scenerevive=overlay]'))
      .sort((first, second) => size(second) - size(first))[0];
  }

  private findView(): InspectedView | undefined {
    const canvas = this.findCanvas();
    return this.views.find((view) => view.originalCanvas === canvas && view.state !== 'RELEASED');
  }

  private get task(): string | undefined {
    const view = this.findView();
    if (!view) throw new Error('the view has gone from the page');
    return view.taskId ?? undefined;
  }

  private get testing(): Testing {
    if (!this.audit) throw new Error('the page was loaded again');
    return this.audit;
  }
}

export function start(selector: string, timeoutMs: number, mode: Mode): void {
  const scope = globalThis as { sceneReviveProbe?: DeviceProbe };
  scope.sceneReviveProbe ??= new DeviceProbe(selector, timeoutMs, mode);
}
