import type { CanvasStack } from '../../dom/canvas-stack.ts';
import { pageVisibility } from '../../dom/visibility.ts';
import type { Cause } from '../../generated/wire.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import { RecoveryError } from '../../recovery/recovery-error.ts';
import type { Adapter, AdapterHost } from '../../view/adapter.ts';

/** How long a page gets to bring its picture back. */
const PAGE_LIMIT_MS = 5000;
/** How much longer a restore from a ledger may take. */
const LEDGER_LIMIT_MS = 25_000;

export interface Outage {
  cause: Cause;
  /** What to say if the picture does not come back. */
  readonly detail: string;
  /** A ledger is at work on it. */
  restoring?(): boolean;
}

/** For a canvas that the page or an `OffscreenContext` brings back. The view shows a poster meanwhile, and reports. */
export class ReportingAdapter implements Adapter {
  readonly kind = 'uncovered';
  readonly engineOwnsContext = true;
  readonly context = null;
  readonly #host: AdapterHost;
  readonly #canvases: CanvasStack;
  #outage: Outage | undefined;
  #onChange: (() => void) | undefined;
  #failed = false;

  constructor(host: AdapterHost, canvases: CanvasStack, outage: Outage | undefined) {
    this.#outage = outage;
    this.#host = host;
    this.#canvases = canvases;
  }

  /** Another call in the same outage only says more about it. */
  lost(outage: Outage): void {
    const isNews = !this.#outage;
    this.#outage = outage;
    if (isNews) this.#host.contextLost(outage.cause);
  }

  /** Unless `whole`, the picture may lack something. It is then shown only once the view has given up. */
  drawn(whole: boolean): void {
    if (!whole) {
      if (this.#failed) this.#canvases.hidePoster();
      return;
    }
    if (this.#outage) this.#host.recordStep('in-place');
    this.#outage = undefined;
    this.#onChange?.();
    if (this.#failed) this.#host.retry();
    this.#host.frameDrawn();
  }

  async open(epoch: Epoch): Promise<void> {
    this.#failed = false;
    if (this.#outage) await this.#awaitPicture(epoch, PAGE_LIMIT_MS);
    if (this.#outage?.restoring?.()) await this.#awaitPicture(epoch, LEDGER_LIMIT_MS);
    // This cause asks the app for a reload.
    if (this.#outage) throw new RecoveryError('uncovered-context', this.#outage.detail);
  }

  upload(): void {}

  justDrew(): boolean {
    return true;
  }

  verifyFrame(): void {}

  contextIsDead(): boolean {
    return false;
  }

  quiesce(): void {}

  failed(): void {
    this.#failed = true;
  }

  dispose(): void {
    this.#canvases.clear();
  }

  #awaitPicture(epoch: Epoch, limitMs: number): Promise<void> {
    return epoch.wait((done) => {
      this.#onChange = done;
      return pageVisibility().delay(limitMs)(done);
    });
  }
}

/** How a canvas with no ledger of its view's own tells the watcher what becomes of its picture. */
export interface PictureEvents {
  drawn(canvas: HTMLCanvasElement, whole: boolean): void;
  lost(canvas: HTMLCanvasElement, outage: Outage): void;
  /** The page is done with the canvas. */
  ended(canvas: HTMLCanvasElement): void;
}
