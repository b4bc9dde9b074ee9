import type { CanvasStack } from '../dom/canvas-stack.ts';
import { backgroundColorBehind } from '../dom/overlay.ts';
import { loadImage } from '../dom/poster.ts';
import { pageVisibility } from '../dom/visibility.ts';
import type { Checkpoint, State } from '../generated/wire.ts';
import { contextPool } from '../gpu/context-pool.ts';
import type { Epoch } from '../recovery/epoch.ts';
import type { FrameHooks } from './adapter.ts';
import { FrameLoop } from './frame-loop.ts';
import { SnapshotScheduler } from './snapshot-scheduler.ts';
import type { Frameloop } from './types.ts';

const DEFAULT_MESSAGE = 'The 3D view is not available right now.';

interface PresenterOptions {
  adapter: FrameHooks;
  canvases: CanvasStack;
  frameloop: Frameloop;
  message: string | undefined;
  /** The picture may jump in an outage, so the poster fades out. */
  fadePoster: boolean;
  /** The visual state, as text that is equal when the state is. */
  fingerprint(): string;
  storesPosters(): boolean;
  sendCheckpoint(timeMs: number, poster: string | undefined): void;
  onError(error: unknown): void;
}

/** What the user sees of a view: its frames, whoever draws them, or the poster. */
export class Presenter {
  readonly loop: FrameLoop;
  readonly #adapter: FrameHooks;
  readonly #canvases: CanvasStack;
  readonly #options: PresenterOptions;
  readonly #snapshots: SnapshotScheduler;
  /** From READY until the next outage. */
  #live = false;
  #disposed = false;
  #onFrame: (() => void) | undefined;
  frames = 0;
  wasEverLive = false;
  /** The view has had its turn to make a poster. */
  posterAttempted = false;

  constructor(options: PresenterOptions) {
    const { adapter, canvases } = options;
    this.#adapter = adapter;
    this.#canvases = canvases;
    this.#options = options;
    this.loop = new FrameLoop(options.frameloop, (timeMs) => this.#drawLive(timeMs));
    this.#snapshots = new SnapshotScheduler({
      canvas: () => canvases.current,
      fingerprint: options.fingerprint,
      requestFrame: adapter.draw || adapter.invalidate ? () => this.invalidate() : undefined,
      backdrop: () => (options.storesPosters() ? backgroundColorBehind(canvases.original) : undefined),
      sendCheckpoint: (poster) => options.sendCheckpoint(this.loop.timeMs, poster),
      onPoster: (image) => {
        if (image) canvases.setPoster(image);
        if (!this.posterAttempted) queueMicrotask(() => contextPool().rebalance());
        this.posterAttempted = true;
      },
    });
  }

  get settled(): boolean {
    return this.#snapshots.settled && this.#adapter.settled !== false;
  }

  /** Takes the time and the poster of a document that died. */
  resume({ timeMs, poster }: Checkpoint): void {
    if (Number.isFinite(timeMs)) this.loop.timeMs = timeMs ?? 0;
    if (typeof poster !== 'string' || !poster.startsWith('data:image/')) return;
    void loadImage(poster).then((image) => {
      if (image && !this.#disposed && !this.posterAttempted) this.#canvases.setPoster(image);
    });
  }

  /** Shows the canvas at READY, and the poster in every other state. */
  showState(state: State): void {
    const { fadePoster, message } = this.#options;
    if (state === 'READY') {
      this.#canvases.hidePoster(this.wasEverLive && fadePoster);
      return;
    }
    // An app with its own loop may be showing a good picture while its view starts.
    if (state === 'LOADING' && !this.wasEverLive && !this.#adapter.draw) return;
    const needsMessage = this.wasEverLive || state === 'FAILED' || state === 'BLOCKED';
    this.#canvases.showPoster(needsMessage ? (message ?? DEFAULT_MESSAGE) : '');
  }

  /** An epoch's first frame. It shows the very time of the last one before the outage. */
  async drawFirstFrame(epoch: Epoch): Promise<void> {
    const adapter = this.#adapter;
    if (adapter.draw) {
      adapter.draw(this.loop.timeMs);
      this.frames++;
    }
    // An empty canvas must not take the place of the poster.
    if (adapter.draw ? this.wasEverLive && adapter.skippedFrame : !adapter.justDrew?.()) {
      await epoch.wait((done) => {
        this.#onFrame = done;
        if (adapter.draw) this.followVisibility();
        adapter.invalidate?.();
        return () => {};
      });
    }
    epoch.signal.throwIfAborted();
    await adapter.verifyFrame(epoch);
  }

  /** Called at READY, in the task of the first frame. */
  start(): void {
    // After an outage there is a poster, and copying this frame for the next one would only delay it.
    const secondFrameWillDo = this.posterAttempted && this.#adapter.draw;
    this.#live = this.wasEverLive = true;
    if (!secondFrameWillDo) this.#snapshots.frameDrawn();
    this.followVisibility();
    // The ledger learns from a second frame which targets are drawn anew each time.
    this.#adapter.invalidate?.();
  }

  stop(): void {
    this.#live = false;
    this.#onFrame = undefined;
    this.loop.stop();
    this.#snapshots.stop();
  }

  followVisibility(): void {
    if (!pageVisibility().visible) {
      this.loop.stop();
      if (this.wasEverLive) this.#snapshots.flush();
    } else if ((this.#live || this.#onFrame) && this.#adapter.draw) {
      this.loop.start();
    }
  }

  frameDrawn(): void {
    this.frames++;
    this.#onFrame?.();
    this.#onFrame = undefined;
    if (this.#live) this.#snapshots.frameDrawn();
  }

  invalidate(): void {
    this.loop.invalidate();
    this.#adapter.invalidate?.();
  }

  dispose(): void {
    this.#disposed = true;
    this.stop();
    this.#snapshots.dispose();
  }

  #drawLive(timeMs: number): void {
    try {
      this.#adapter.draw?.(timeMs);
    } catch (error) {
      this.stop();
      this.#options.onError(error);
      return;
    }
    if (!this.#adapter.skippedFrame) this.frameDrawn();
    else if (this.#onFrame) this.loop.invalidate();
  }
}
