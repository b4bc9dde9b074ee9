import type { Cause } from '../generated/wire.ts';
import type { LossListener, WebGLContextManager } from '../gpu/webgl-context-manager.ts';
import { type Account, budget, type Ledger } from '../ledger/index.ts';
import type { Epoch } from '../recovery/epoch.ts';
import { causeOf, RecoveryError } from '../recovery/recovery-error.ts';
import type { AdapterHost, TrimHooks } from '../view/adapter.ts';
import { LoopDetector } from './loop-detector.ts';

export interface LedgerContextOptions extends Omit<LossListener, 'contextLost'> {
  frameDrawn?(): void;
  /** The view can have a frame drawn when it needs one. */
  drawsOnRequest?(): boolean;
  /** What it means for this view that the ledger cannot bring the picture back. */
  restoreError(cause: Cause, detail: string): RecoveryError;
}

/** Ledgers that have been through a restore. Before one, every resource has its content, whatever the ledger lacks. */
const restored = new WeakSet<Ledger>();

/** A ledger and the contexts under it: the part that `revive`, `attach` and `watch` share. */
export class LedgerContext implements TrimHooks {
  readonly ledger: Ledger;
  readonly manager: WebGLContextManager;
  readonly #host: AdapterHost;
  readonly #options: LedgerContextOptions;
  readonly #loop = new LoopDetector();
  readonly #unadopt: () => void;
  /** The view holds a captured frame or a decoded poster, each of the canvas's size. */
  readonly #poster: Account = {
    retained: () => {
      const { width, height } = this.ledger.gl.canvas;
      return [{ bytes: width * height * 4, intact: () => true }];
    },
  };

  constructor(host: AdapterHost, ledger: Ledger, manager: WebGLContextManager, options: LedgerContextOptions) {
    this.ledger = ledger;
    this.manager = manager;
    this.#host = host;
    this.#options = options;
    const { inPlace, handlesLoss } = options;
    manager.listener = { inPlace, handlesLoss, contextLost: () => host.contextLost('context-lost') };
    budget().open(this.#poster);
    this.#unadopt = ledger.adopt({
      drawn: () => this.#frameDrawn(),
      needsRestore: (why) => host.reportError(new RecoveryError('ledger-doubt', why, { keepScene: true })),
      uncovered: (detail) => host.reportUncovered(detail),
    });
  }

  async open(epoch: Epoch): Promise<void> {
    if (this.manager.gl?.isContextLost()) this.ledger.suspend();
    const step = await this.manager.open(epoch);
    if (step) this.#host.recordStep(step);
  }

  async upload(epoch: Epoch): Promise<void> {
    const { gl } = this.manager;
    if (!gl || this.ledger.real === gl) return;
    restored.add(this.ledger);
    try {
      await epoch.fence(this.ledger.restore(gl, epoch.signal));
    } catch (error) {
      throw this.#options.restoreError(causeOf(error) ?? 'ledger-doubt', (error as Error).message);
    }
  }

  async backUp(signal: AbortSignal): Promise<boolean> {
    // With no frame after the restore, the view would stay under its poster.
    if (!this.#options.drawsOnRequest?.() && !this.#loop.ranUntilHidden) return false;
    const whole = await this.ledger.backUp(signal);
    // A context that has just died is a loss, which must be told as one.
    return whole && !this.manager.contextIsDead();
  }

  suspend(): void {
    this.ledger.suspend();
    this.manager.suspend();
  }

  evict(): Promise<void> {
    return this.ledger.evictAll();
  }

  /** Throws if a frame used a resource that did not come back. */
  assertComplete(): void {
    const missing = restored.has(this.ledger) && this.ledger.lostContent;
    if (missing) throw this.#options.restoreError('ledger-doubt', missing);
  }

  quiesce(lost: boolean): void {
    this.ledger.suspend();
    this.manager.quiesce(lost);
  }

  /** Leaves ledger and context to the engine. */
  detach(): void {
    this.manager.listener = undefined;
    this.#unadopt();
    budget().close(this.#poster);
  }

  dispose(): void {
    this.detach();
    this.ledger.dispose();
    this.manager.dispose();
  }

  #frameDrawn(): void {
    this.#loop.frameDrawn();
    try {
      this.assertComplete();
      this.#options.frameDrawn?.();
    } catch (error) {
      this.#host.reportError(error);
    }
  }
}
