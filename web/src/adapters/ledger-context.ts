import { holdAnimationFrames } from '../dom/animation-frames.ts';
import { sizeOf } from '../dom/canvas-forwarding.ts';
import { pageVisibility } from '../dom/visibility.ts';
import type { Cause } from '../generated/wire.ts';
import { awaitOffscreenContexts, onOffscreenFailure } from '../gpu/offscreen-contexts.ts';
import type { LossListener, WebGLContextManager } from '../gpu/webgl-context-manager.ts';
import { type Account, budget, type Ledger } from '../ledger/index.ts';
import type { Epoch } from '../recovery/epoch.ts';
import { causeOf, RecoveryError } from '../recovery/recovery-error.ts';
import type { AdapterHost, TrimHooks } from '../view/adapter.ts';
import { returnToOriginal } from './return-to-original.ts';

/** A loop whose last frame was longer than this before the page was hidden had stopped by itself. */
const MAX_FRAME_GAP_MS = 500;

export interface LedgerContextOptions extends Pick<LossListener, 'handlesLoss'> {
  frameDrawn?(): void;
  /** The view can have a frame drawn when it needs one, so the ledger need not keep the last. */
  drawsOnRequest?(): boolean;
  /** The app draws in animation frames of its own, which are held through an outage. */
  appOwnsLoop?: boolean;
  /** What it means for this view that the ledger cannot bring the picture back. */
  restoreError(cause: Cause, detail: string): RecoveryError;
}

/** Ledgers that have been through a restore. Before one, every resource has its content, whatever the ledger lacks. */
const restored = new WeakSet<Ledger>();

/** A ledger and the contexts under it: the part that every WebGL view shares. */
export class LedgerContext implements TrimHooks {
  readonly ledger: Ledger;
  readonly manager: WebGLContextManager;
  readonly #host: AdapterHost;
  readonly #options: LedgerContextOptions;
  #unadopt: (() => void) | undefined;
  #releaseFrames: (() => void) | undefined;
  #lastFrameAt = 0;
  /** The engine has been kept from hearing of a loss that is not mended. */
  #lossIsHidden = false;
  /** From the start of the return to the original until that has a picture. */
  #returning = false;
  /** The view holds a captured frame or a decoded poster, each of the canvas's size. */
  readonly #poster: Account = {
    retained: () => {
      const { width, height } = sizeOf(this.ledger.gl.canvas);
      return [{ bytes: width * height * 4, intact: () => true }];
    },
  };

  constructor(host: AdapterHost, ledger: Ledger, manager: WebGLContextManager, options: LedgerContextOptions) {
    this.ledger = ledger;
    this.manager = manager;
    this.#host = host;
    this.#options = options;
    this.#adopt();
  }

  /** No read-back is due, and no return to the original is under way. */
  get settled(): boolean {
    return this.ledger.settled && !this.#returning;
  }

  async open(epoch: Epoch): Promise<void> {
    this.#adopt();
    if (this.manager.gl?.isContextLost()) this.ledger.suspend();
    try {
      const step = await this.manager.open(epoch);
      if (step) this.#host.recordStep(step);
    } catch (error) {
      // There may be no context for minutes.
      if (!epoch.ended) this.#releaseFrames?.();
      throw error;
    }
    if (this.manager.onReplacement && this.manager.original) void this.#returnToOriginal(epoch);
  }

  async upload(epoch: Epoch): Promise<void> {
    const { gl } = this.manager;
    if (!gl || this.ledger.real === gl) return;
    const sources = awaitOffscreenContexts(epoch);
    if (sources) await sources;
    restored.add(this.ledger);
    try {
      await epoch.fence(this.ledger.restore(gl, epoch.signal));
      this.#lossIsHidden = false;
      this.#host.recordInexact(this.ledger.inexact);
    } catch (error) {
      throw this.#options.restoreError(causeOf(error) ?? 'ledger-doubt', (error as Error).message);
    } finally {
      if (!epoch.ended) this.#releaseFrames?.();
    }
  }

  async backUp(signal: AbortSignal): Promise<boolean> {
    const { ledger } = this;
    const loopGoesOn = pageVisibility().hiddenAt - this.#lastFrameAt < MAX_FRAME_GAP_MS;
    // With no frame after the restore, the view would stay under its poster.
    if (!this.#options.drawsOnRequest?.() && !ledger.hasLastFrame && !loopGoesOn) return false;
    const whole = await ledger.backUp(signal);
    // A context that has just died is a loss, which must be told as one.
    return whole && !this.manager.contextIsDead();
  }

  evict(): Promise<void> {
    return this.ledger.evictAll();
  }

  /** Throws if a frame used a resource that did not come back. */
  assertComplete(): void {
    const missing = restored.has(this.ledger) && this.ledger.lostContent;
    if (!missing) return;
    this.#lossIsHidden = true;
    throw this.#options.restoreError('ledger-doubt', missing);
  }

  quiesce(lost: boolean): void {
    const release = this.#releaseFrames;
    const holds = lost && this.#options.appOwnsLoop && pageVisibility().visible;
    this.#releaseFrames = holds ? holdAnimationFrames() : undefined;
    release?.();
    this.#returning = false;
    this.ledger.suspend();
    this.manager.quiesce(lost);
  }

  /** Leaves ledger and context to the engine. `open` takes them again. */
  detach(): void {
    this.#releaseFrames?.();
    this.manager.listener = undefined;
    this.#unadopt?.();
    this.#unadopt = undefined;
    budget().close(this.#poster);
  }

  /** Leaves the engine a lost context, with none of its objects. */
  abandon(gl: WebGL2RenderingContext): void {
    this.detach();
    restored.delete(this.ledger);
    this.ledger.abandon(gl);
  }

  dispose(): void {
    this.detach();
    this.ledger.dispose();
    this.manager.dispose();
    // Libraries clear their caches on the event.
    if (this.#lossIsHidden) this.manager.original?.announceLoss();
  }

  #adopt(): void {
    if (this.#unadopt) return;
    const host = this.#host;
    this.manager.listener = {
      handlesLoss: this.#options.handlesLoss,
      wentBlank: () => host.showPoster(),
      contextLost: () => {
        this.#lossIsHidden = true;
        host.contextLost('context-lost');
      },
    };
    budget().open(this.#poster);
    const unlisten = onOffscreenFailure((why) => host.reportError(this.#options.restoreError('ledger-doubt', why)));
    const unadopt = this.ledger.adopt({
      drawn: () => this.#frameDrawn(),
      drawnInVain: () => host.showPoster(),
      drawsOnRequest: this.#options.drawsOnRequest,
      needsRestore: (why) => host.reportError(new RecoveryError('ledger-doubt', why, { keepScene: true })),
      uncovered: (detail) => host.reportUncovered(detail),
    });
    this.#unadopt = (): void => {
      unlisten();
      unadopt();
    };
  }

  async #returnToOriginal(epoch: Epoch): Promise<void> {
    const { ledger, manager } = this;
    try {
      await epoch.wait((done) => this.#host.onReady(done));
      await returnToOriginal(epoch, ledger, manager, (waiting) => {
        this.#returning = !waiting;
      });
      manager.canvases.stopForwarding();
      if (ledger.repeatFrame()) this.#finishReturn();
      else this.#host.invalidate();
    } catch (error) {
      if (epoch.ended) return;
      this.#returning = false;
      // An original that was refused before the move has cost nothing.
      if (!manager.onReplacement) {
        this.#host.reportError(new RecoveryError('ledger-doubt', (error as Error).message, { keepScene: true }));
      }
    }
  }

  /** In the task that drew on the original, so that both changes reach the screen in one frame. */
  #finishReturn(): void {
    this.#returning = false;
    this.manager.closeReplacement();
  }

  #frameDrawn(): void {
    this.#lastFrameAt = performance.now();
    if (this.#returning && !this.manager.onReplacement) this.#finishReturn();
    try {
      this.assertComplete();
      this.#options.frameDrawn?.();
    } catch (error) {
      this.#host.reportError(error);
    }
  }
}
