import { Stage } from '../dom/canvas-stack.ts';
import { GlCanvas } from '../gpu/webgl-context-manager.ts';
import type { Epoch } from '../recovery/epoch.ts';
import type { Adapter, Host } from '../view/adapter.ts';
import type { GuardedContext } from '../view/page.ts';
import { LedgerContext, type LedgerOwner } from './ledger-context.ts';

/** The canvas side of a guarded context. It outlives a view, since the app may attach again. */
export function canvasOf(guarded: GuardedContext): GlCanvas {
  guarded.canvas ??= new GlCanvas(new Stage(guarded.real.canvas as HTMLCanvasElement), guarded.real, guarded.options);
  return guarded.canvas;
}

/** The adapter for a context that the app made and draws to in its own loop: the base of `attach` and `watch`. */
export class Guest implements Adapter {
  readonly kind: string = 'watch';
  readonly #guarded: GuardedContext;
  readonly #gpu: LedgerContext;

  constructor(host: Host, guarded: GuardedContext, owner: Pick<LedgerOwner, 'setback' | 'wanted'>) {
    this.#guarded = guarded;
    const canvas = canvasOf(guarded);
    canvas.stage.onDetached = undefined;
    this.#gpu = new LedgerContext(host, guarded.ledger, canvas, {
      ...owner,
      inPlace: true,
      drawn: () => host.drawn(),
    });
  }

  get context(): WebGL2RenderingContext | null {
    return this.#gpu.canvas.gl;
  }

  get settled(): boolean {
    return this.#gpu.ledger.settled;
  }

  get ledgerBytes(): number {
    return this.#gpu.ledger.bytes;
  }

  open(epoch: Epoch): Promise<void> {
    return this.#gpu.open(epoch);
  }

  upload(epoch: Epoch): Promise<void> {
    return this.#gpu.upload(epoch);
  }

  confirm(): void {
    this.#gpu.vouch();
    this.#gpu.canvas.confirm();
  }

  dead(): boolean {
    return this.#gpu.canvas.dead();
  }

  quiesce(lost: boolean): void {
    this.#gpu.quiesce(lost);
  }

  dispose(leaving: boolean): void {
    const { canvas, ledger } = this.#gpu;
    const { stage } = canvas;
    if (leaving) {
      this.#gpu.dispose();
      stage.clear();
      return;
    }
    this.#gpu.disown();
    if (canvas.gl === this.#guarded.real && ledger.real) {
      canvas.detach();
      stage.clear();
      this.#guarded.canvas = undefined;
      return;
    }
    // The app goes on drawing, and only what lies over its canvas can show that. It stays while the canvas does.
    if (ledger.real) stage.uncover();
    stage.onDetached = (): void => {
      this.#gpu.quiesce(false);
      stage.clear();
    };
    if (!stage.surface.isConnected) stage.onDetached();
  }
}
