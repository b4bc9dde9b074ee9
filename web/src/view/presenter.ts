import type { CanvasStack } from '../dom/canvas-stack.ts';
import { backgroundColorBehind } from '../dom/overlay.ts';
import { loadImage } from '../dom/poster.ts';
import { pageVisibility } from '../dom/visibility.ts';
import type { Checkpoint, State } from '../generated/wire.ts';
import { contextPool } from '../gpu/context-pool.ts';
import type { Epoch } from '../recovery/epoch.ts';
import type { ContextHooks, FrameHooks } from './adapter.ts';
import { FrameLoop } from './frame-loop.ts';
import { SnapshotScheduler } from './snapshot-scheduler.ts';
import type { Frameloop } from './types.ts';

/** How long a frame that was asked for may take, before its like is got in another way. */
const FRAME_LIMIT_MS = 250;
const defaultMessage = (): string =>
  /^zh/i.test(document.documentElement.lang || navigator.language)
    ? '暂时无法显示 3D 画面'
    : 'The 3D view is not available right now.';

interface PresenterOptions {
  adapter: FrameHooks & Pick<ContextHooks, 'contextIsDead'>;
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
  /** Each reads the canvas in the task of the next frame. */
  readonly #readers = new Set<() => void>();
  /** The scene has changed since the app last drew it. */
  #lastFrameIsStale = false;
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
      repeatFrame: adapter.repeatFrame?.bind(adapter),
      backdrop: () => (options.storesPosters() ? backgroundColorBehind(canvases.original) : undefined),
      sendCheckpoint: (poster) => options.sendCheckpoint(this.loop.timeMs, poster),
      onPoster: (image) => {
        if (image) canvases.setPoster(image);
        if (!this.posterAttempted) queueMicrotask(() => contextPool().rebalance());
        this.posterAttempted = true;
      },
    });
    canvases.guardExports(() => adapter.contextIsDead());
  }

  get hasPoster(): boolean {
    return this.#canvases.posterShown;
  }

  get lastFrameIsStale(): boolean {
    return this.#lastFrameIsStale;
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
    this.#canvases.showPoster(needsMessage ? (message ?? defaultMessage()) : '', state === 'REPLAYING');
  }

  expectNewFrame(): void {
    this.#lastFrameIsStale = true;
  }

  /** An epoch's first frame. It shows the very time of the last one before the outage. */
  async drawFirstFrame(epoch: Epoch): Promise<void> {
    const adapter = this.#adapter;
    if (adapter.draw) {
      adapter.draw(this.loop.timeMs);
      this.frames++;
      this.#lastFrameIsStale = false;
    }
    // An empty canvas must not take the place of the poster.
    if (adapter.draw ? this.wasEverLive && adapter.skippedFrame && !this.#repeatFrame() : !this.#hasAppFrame()) {
      await epoch.wait((done) => {
        this.#onFrame = done;
        if (adapter.draw) this.followVisibility();
        adapter.invalidate?.();
        return adapter.repeatFrame && (this.frames > 0 || this.#lastFrameIsStale) ? this.#prompt(done) : () => {};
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
    this.#lastFrameIsStale = false;
    for (const read of this.#readers) read();
    this.#onFrame?.();
    this.#onFrame = undefined;
    if (this.#live) this.#snapshots.frameDrawn();
  }

  invalidate(): void {
    this.loop.invalidate();
    this.#adapter.invalidate?.();
  }

  snapshot(): Promise<Blob> {
    return new Promise((resolve, reject) => {
      const read = (canvas = this.#canvases.seen): void => {
        clearTimeout(timer);
        this.#readers.delete(read);
        canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error('SceneRevive: the view has no picture'))));
      };
      // A hidden page gets no animation frames, and a page at rest draws none.
      const timer = setTimeout(() => {
        try {
          read(this.#drawAgain() ? undefined : this.#canvases.posterAsCanvas());
        } catch (error) {
          reject(error);
        }
      }, FRAME_LIMIT_MS);
      if (!this.#live) return read();
      this.#readers.add(read);
      this.invalidate();
    });
  }

  dispose(): void {
    this.#disposed = true;
    this.stop();
    this.#snapshots.dispose();
  }

  /** For a page that has not drawn when it should have. Returns the undo. */
  #prompt(done: () => void): () => void {
    const later = pageVisibility().delay(4 * FRAME_LIMIT_MS);
    let cancel = later(() => {
      cancel();
      // A frame that lacks the checkpoint is better than a poster for good, and READY says that the camera is lost.
      cancel = later(() => this.#lastFrameIsStale && this.#adapter.repeatFrame?.() && done());
      // Many pages that draw on demand also do so when the window's size changes.
      window.dispatchEvent(new Event('resize'));
    });
    return () => cancel();
  }

  #hasAppFrame(): boolean {
    return this.#adapter.justDrew?.() || (!this.#adapter.invalidate && this.#repeatFrame());
  }

  #repeatFrame(): boolean {
    return !this.#lastFrameIsStale && this.#adapter.repeatFrame?.() === true;
  }

  /** Has the present picture on the canvas without waiting for an animation frame, if it can. */
  #drawAgain(): boolean {
    if (!this.#live || this.#adapter.moving) return false;
    if (this.#repeatFrame()) return true;
    this.#adapter.draw?.(this.loop.timeMs);
    return this.#adapter.draw !== undefined && !this.#adapter.skippedFrame;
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
