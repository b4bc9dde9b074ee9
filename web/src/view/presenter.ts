import type { Stage } from '../dom/canvas-stack.ts';
import { parentOf } from '../dom/overlay.ts';
import type { Epoch } from '../recovery/epoch.ts';
import type { Adapter } from './adapter.ts';
import type { BridgeClient } from './bridge-client.ts';
import { FrameLoop } from './frame-loop.ts';
import { page } from './page.ts';
import { Keeper } from './snapshot-scheduler.ts';
import type { Frameloop } from './types.ts';
import type { VisualState } from './visual-state.ts';

export interface PresenterParts {
  adapter: Adapter;
  stage: Stage;
  visual: VisualState;
  bridge: BridgeClient;
  frameloop: Frameloop;
  onError(error: unknown): void;
}

/** A view's frames, whoever draws them, and the posters and checkpoints that follow from them. */
export class Presenter {
  readonly loop: FrameLoop;
  readonly #parts: PresenterParts;
  readonly #keeper: Keeper;
  #live = false;
  #everLive = false;
  #withheld = false;
  #onFrame: (() => void) | undefined;
  frames = 0;
  /** The view has had its turn to make a poster. */
  pictured = false;

  constructor(parts: PresenterParts) {
    const { adapter, stage, visual, bridge } = parts;
    this.#parts = parts;
    this.loop = new FrameLoop(parts.frameloop, (timeMs) => this.#drawLive(timeMs));
    this.#keeper = new Keeper({
      canvas: () => stage.canvas,
      fingerprint: () => JSON.stringify(visual.capture()),
      redraw: adapter.draw || adapter.invalidate ? () => this.invalidate() : undefined,
      backdrop: () => (bridge.connected ? backdropOf(stage.surface) : undefined),
      checkpoint: (poster) => bridge.checkpoint({ ...visual.capture(), timeMs: this.loop.timeMs, poster }),
      onPoster: (image) => {
        if (image) stage.setPoster(image);
        if (!this.pictured) queueMicrotask(() => page().slots.rebalance());
        this.pictured = true;
      },
    });
  }

  get settled(): boolean {
    return this.#keeper.settled && this.#parts.adapter.settled !== false;
  }

  /** An epoch's first frame. It shows the very time of the last one before the outage. */
  async first(epoch: Epoch): Promise<void> {
    const { adapter } = this.#parts;
    if (adapter.draw) {
      adapter.draw(this.loop.timeMs);
      this.frames++;
    }
    // An empty canvas must not take the place of the poster.
    if (adapter.draw ? this.#everLive && adapter.skippedFrame : !adapter.justDrew?.()) {
      await epoch.wait((done) => {
        this.#onFrame = done;
        if (adapter.draw) this.followVisibility();
        adapter.invalidate?.();
        return () => {};
      });
    }
    epoch.signal.throwIfAborted();
    await adapter.confirm(epoch);
  }

  /** Called at READY, in the task of the first frame. */
  start(): void {
    // After an outage there is a poster, and copying this frame for the next one would only delay it.
    const secondFrameWillDo = this.pictured && this.#parts.adapter.draw;
    this.#live = this.#everLive = true;
    if (this.#withheld) this.#parts.stage.cover('');
    else if (!secondFrameWillDo) this.#keeper.drawn();
    this.followVisibility();
    // The ledger learns from a second frame which targets are drawn anew each time.
    this.#parts.adapter.invalidate?.();
  }

  stop(): void {
    this.#live = this.#withheld = false;
    this.#onFrame = undefined;
    this.loop.stop();
    this.#keeper.stop();
  }

  followVisibility(): void {
    if (!page().visibility.visible) {
      this.loop.stop();
      if (this.#everLive) this.#keeper.save();
    } else if ((this.#live || this.#onFrame) && this.#parts.adapter.draw) {
      this.loop.start();
    }
  }

  drawn(): void {
    this.frames++;
    this.#onFrame?.();
    this.#onFrame = undefined;
    if (this.#withheld && this.#live) this.#parts.stage.uncover();
    this.#withheld = false;
    if (this.#live) this.#keeper.drawn();
  }

  /** Shows the poster until the next frame that counts as drawn. */
  withhold(): void {
    if (this.#live && !this.#withheld) this.#parts.stage.cover('');
    this.#withheld = true;
  }

  invalidate(): void {
    this.loop.invalidate();
    this.#parts.adapter.invalidate?.();
  }

  dispose(): void {
    this.stop();
    this.#keeper.dispose();
  }

  #drawLive(timeMs: number): void {
    try {
      this.#parts.adapter.draw?.(timeMs);
    } catch (error) {
      this.stop();
      this.#parts.onError(error);
      return;
    }
    if (!this.#parts.adapter.skippedFrame) this.drawn();
    else if (this.#onFrame || this.#withheld) this.loop.invalidate();
  }
}

/** The nearest background colour. A JPEG has no transparency. */
function backdropOf(canvas: HTMLElement): string {
  for (let node: Element | undefined = canvas; node; node = parentOf(node)) {
    const colour = getComputedStyle(node).backgroundColor;
    if (colour !== 'rgba(0, 0, 0, 0)') return colour;
  }
  return '#fff';
}
