import { replacementOf } from '../../dom/canvas-forwarding.ts';
import type { CanvasStack } from '../../dom/canvas-stack.ts';
import { type GuardedContext, guardRegistry } from '../../gpu/guard-registry.ts';
import type { Adapter, AdapterHost } from '../../view/adapter.ts';
import { ViewController } from '../../view/view-controller.ts';
import { managerOf } from '../external-context-adapter.ts';
import { CopyTargets, onCopy } from './copy-targets.ts';
import { WatchAdapter } from './watch-adapter.ts';

/**
 * Gives a view to each canvas that draws where it can be seen. Contexts that only probe for features never
 * get one, and so take none of the app's task ids.
 */
export class PageWatcher {
  readonly #views = new Map<HTMLCanvasElement, ViewController>();
  readonly #seen = new WeakSet<HTMLCanvasElement>();
  /** Ends the wait for a guarded canvas's first frame. */
  readonly #waits = new WeakMap<HTMLCanvasElement, () => void>();
  readonly #copyTargets = new WeakMap<HTMLCanvasElement, CopyTargets>();
  #stopped = false;

  constructor() {
    onCopy((source, target) => {
      const original = guardRegistry().contexts.has(source)
        ? source
        : [...this.#views.keys()].find((it) => replacementOf(it) === source);
      if (!original || this.#stopped || (original.isConnected && !this.#copyTargets.has(original))) return;
      if (!this.#copyTargets.has(original)) this.#copyTargets.set(original, new CopyTargets());
      this.#copyTargets.get(original)?.copiedTo(target);
    });
  }

  onContext(canvas: HTMLCanvasElement): void {
    if (this.#stopped || this.#seen.has(canvas)) return;
    this.#seen.add(canvas);
    const guarded = guardRegistry().contexts.get(canvas);
    if (guarded) this.#awaitFrame(canvas, guarded);
  }

  /** The page uses `revive` or `attach`, or is leaving. */
  stop(canvas?: HTMLCanvasElement): void {
    this.#stopped = true;
    for (const view of [...this.#views.values()]) view.dispose();
    if (canvas) this.#waits.get(canvas)?.();
  }

  #isShown(canvas: HTMLCanvasElement): boolean {
    return canvas.isConnected || this.#copyTargets.get(canvas)?.shown === true;
  }

  #awaitFrame(canvas: HTMLCanvasElement, guarded: GuardedContext): void {
    const isShown = (): boolean => this.#isShown(canvas);
    const begin = (drew: boolean): void => {
      endWait();
      if (this.#stopped) return;
      const view = this.#start(
        canvas,
        managerOf(guarded).canvases,
        (host) => new WatchAdapter(host, guarded, drew, isShown),
      );
      view.events.on('state', (state) => {
        this.#copyTargets.get(canvas)?.onState(state);
        // A canvas that was taken out may be put back.
        if (state === 'RELEASED' && !this.#stopped && guarded.ledger.real && !guarded.native.isContextLost()) {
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

  #start(
    canvas: HTMLCanvasElement,
    canvases: CanvasStack,
    createAdapter: (host: AdapterHost) => Adapter,
  ): ViewController {
    // A single-page app removes canvases with no event. Their task ids are needed again.
    for (const [other, view] of this.#views) if (!this.#isShown(other)) view.dispose();
    const view = new ViewController({ canvases, element: canvas, createAdapter });
    this.#views.set(canvas, view);
    view.events.on('state', (state) => {
      if (state === 'RELEASED') this.#views.delete(canvas);
    });
    return view;
  }
}
