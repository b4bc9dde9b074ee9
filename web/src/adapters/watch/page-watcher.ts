import { Stage } from '../../dom/canvas-stack.ts';
import { Setback } from '../../recovery/recovery-error.ts';
import type { Adapter, Host } from '../../view/adapter.ts';
import { type GuardedContext, page, type Watcher } from '../../view/page.ts';
import { CoreView } from '../../view/view-controller.ts';
import { canvasOf, Guest } from '../external-context-adapter.ts';
import { Copies, onCopy } from './copy-targets.ts';
import { onDraw, Uncovered } from './webgl1-adapter.ts';

/**
 * Gives a view to each canvas that draws where it can be seen. Contexts that only probe for features never
 * get one, and so take none of the app's task ids.
 */
export class PageWatcher implements Watcher {
  readonly #views = new Map<HTMLCanvasElement, CoreView>();
  readonly #seen = new WeakSet<HTMLCanvasElement>();
  /** Ends the wait for a guarded canvas's first frame. */
  readonly #waits = new WeakMap<HTMLCanvasElement, () => void>();
  readonly #copies = new WeakMap<HTMLCanvasElement, Copies>();
  #stopped = false;

  constructor() {
    onCopy((source, target) => {
      const { guarded, standIns } = page();
      const first = guarded.has(source) ? source : [...this.#views.keys()].find((it) => standIns?.get(it) === source);
      if (!first || this.#stopped || (first.isConnected && !this.#copies.has(first))) return;
      if (!this.#copies.has(first)) this.#copies.set(first, new Copies());
      this.#copies.get(first)?.copiedTo(target);
    });
  }

  onContext(canvas: HTMLCanvasElement, context: unknown): void {
    if (this.#stopped || this.#seen.has(canvas)) return;
    this.#seen.add(canvas);
    const guarded = page().guarded.get(canvas);
    if (guarded) this.#awaitFrame(canvas, guarded);
    else if (context instanceof WebGLRenderingContext) this.#watchUncovered(canvas, context);
  }

  /** The page uses `revive` or `attach`, or is leaving. */
  stop(canvas?: HTMLCanvasElement): void {
    this.#stopped = true;
    for (const view of [...this.#views.values()]) view.dispose();
    if (canvas) this.#waits.get(canvas)?.();
  }

  #isShown(canvas: HTMLCanvasElement): boolean {
    return canvas.isConnected || this.#copies.get(canvas)?.shown === true;
  }

  #awaitFrame(canvas: HTMLCanvasElement, guarded: GuardedContext): void {
    const isShown = (): boolean => this.#isShown(canvas);
    const begin = (drew: boolean): void => {
      endWait();
      if (this.#stopped) return;
      const view = this.#start(canvas, canvasOf(guarded).stage, (host) => new Watched(host, guarded, drew, isShown));
      view.on('state', (state) => {
        this.#copies.get(canvas)?.follow(state);
        // A canvas that was taken out may be put back.
        if (state === 'RELEASED' && !this.#stopped && guarded.ledger.real && !guarded.real.isContextLost()) {
          this.#awaitFrame(canvas, guarded);
        }
      });
    };
    const onLost = (event: Event): void => {
      endWait();
      if (this.#stopped || !isShown()) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      begin(false);
    };
    const unadopt = guarded.ledger.adopt({
      drawn: () => {
        if (isShown()) begin(true);
      },
    });
    const endWait = (): void => {
      if (!this.#waits.delete(canvas)) return;
      unadopt();
      canvas.removeEventListener('webglcontextlost', onLost, true);
    };
    this.#waits.set(canvas, endWait);
    canvas.addEventListener('webglcontextlost', onLost, true);
  }

  #watchUncovered(canvas: HTMLCanvasElement, gl: WebGLRenderingContext): void {
    onDraw(gl, () => {
      const view = this.#views.get(canvas);
      if (view) view.drawn();
      else if (canvas.isConnected && !this.#stopped) {
        const stage = new Stage(canvas);
        this.#start(canvas, stage, (host) => new Uncovered(host, gl, stage));
      }
    });
  }

  #start(canvas: HTMLCanvasElement, stage: Stage, createAdapter: (host: Host) => Adapter): CoreView {
    // A single-page app drops canvases without a word. Their task ids are needed again.
    for (const [other, view] of this.#views) if (!this.#isShown(other)) view.dispose();
    const view = new CoreView({ stage, frame: canvas, createAdapter });
    this.#views.set(canvas, view);
    view.on('state', (state) => {
      if (state === 'RELEASED') this.#views.delete(canvas);
    });
    return view;
  }
}

class Watched extends Guest {
  #drew: boolean;

  constructor(host: Host, guarded: GuardedContext, drew: boolean, isShown: () => boolean) {
    super(host, guarded, {
      // Nothing here can build the scene again, and this cause asks the app for a reload.
      setback: (cause, detail) => new Setback('uncovered-context', `${cause}: ${detail}`),
      // Frameworks force a loss when they unmount, which is no fault.
      wanted: () => {
        if (!isShown()) host.dispose();
        return isShown();
      },
    });
    this.#drew = drew;
  }

  justDrew(): boolean {
    return this.#drew;
  }

  override quiesce(lost: boolean): void {
    this.#drew = false;
    super.quiesce(lost);
  }
}
