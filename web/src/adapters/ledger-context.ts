import type { GlCanvas, LossListener } from '../gpu/webgl-context-manager.ts';
import type { Ledger } from '../ledger/index.ts';
import type { Epoch } from '../recovery/epoch.ts';
import { reasonOf, Setback } from '../recovery/recovery-error.ts';
import type { Host } from '../view/adapter.ts';
import type { Cause } from '../view/types.ts';

export interface LedgerOwner extends Omit<LossListener, 'lost'> {
  drawn?(): void;
  /** What it means for this view that the ledger cannot bring the picture back. */
  setback(cause: Cause, detail: string): Setback;
}

/** Ledgers that have been through a restore. Before one, every resource has its content, whatever the ledger lacks. */
const restored = new WeakSet<Ledger>();

/** A ledger and the contexts under it: the part that `revive`, `attach` and `watch` share. */
export class LedgerContext {
  readonly ledger: Ledger;
  readonly canvas: GlCanvas;
  readonly #host: Host;
  readonly #owner: LedgerOwner;
  readonly #unadopt: () => void;

  constructor(host: Host, ledger: Ledger, canvas: GlCanvas, owner: LedgerOwner) {
    this.ledger = ledger;
    this.canvas = canvas;
    this.#host = host;
    this.#owner = owner;
    canvas.listener = { inPlace: owner.inPlace, wanted: owner.wanted, lost: () => host.lost('context-lost') };
    this.#unadopt = ledger.adopt({
      drawn: () => this.#drawn(),
      withheld: () => host.withheld(),
      stale: () => host.invalidate(),
      spoiled: (why) => host.stumble(new Setback('ledger-doubt', why, { keepScene: true })),
    });
  }

  async open(epoch: Epoch): Promise<void> {
    if (this.canvas.gl?.isContextLost()) this.ledger.suspend();
    const step = await this.canvas.open(epoch);
    if (step) this.#host.mended(step);
  }

  async upload(epoch: Epoch): Promise<void> {
    const { gl } = this.canvas;
    if (!gl || this.ledger.real === gl) return;
    restored.add(this.ledger);
    try {
      await epoch.fence(this.ledger.restore(gl, epoch.signal));
    } catch (error) {
      throw this.#owner.setback(reasonOf(error) ?? 'ledger-doubt', (error as Error).message);
    }
  }

  /** Throws if a frame used a resource that did not come back. */
  vouch(): void {
    const doubt = restored.has(this.ledger) && this.ledger.doubt;
    if (doubt) throw this.#owner.setback('ledger-doubt', doubt);
  }

  quiesce(lost: boolean): void {
    this.ledger.suspend();
    this.canvas.quiesce(lost);
  }

  /** Leaves ledger and context to the engine. */
  disown(): void {
    this.canvas.listener = undefined;
    this.#unadopt();
  }

  dispose(): void {
    this.disown();
    this.ledger.dispose();
    this.canvas.dispose();
  }

  #drawn(): void {
    try {
      this.vouch();
      this.#owner.drawn?.();
    } catch (error) {
      this.#host.stumble(error);
    }
  }
}
