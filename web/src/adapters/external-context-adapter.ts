import { CanvasStack } from '../dom/canvas-stack.ts';
import { pageGlobal } from '../dom/page-global.ts';
import type { Cause } from '../generated/wire.ts';
import type { GuardedContext } from '../gpu/guard-registry.ts';
import { WebGLContextManager } from '../gpu/webgl-context-manager.ts';
import type { Epoch } from '../recovery/epoch.ts';
import type { Adapter, AdapterHost, TrimHooks } from '../view/adapter.ts';
import { EngineHandover } from './engine-handover.ts';
import { LedgerContext, type LedgerContextOptions } from './ledger-context.ts';

/** A manager outlives its view while a replacement shows the picture, since the app may attach again. */
const managers = pageGlobal('context-managers', () => new WeakMap<GuardedContext, WebGLContextManager>());

const handovers = pageGlobal('handovers', () => new WeakMap<WebGLContextManager, EngineHandover>());

export function managerOf(guarded: GuardedContext): WebGLContextManager {
  const { native, options } = guarded;
  const manager =
    managers().get(guarded) ??
    new WebGLContextManager(new CanvasStack(native.canvas as HTMLCanvasElement), native, options);
  managers().set(guarded, manager);
  return manager;
}

export function hasView(guarded: GuardedContext): boolean {
  return managers().get(guarded)?.listener !== undefined;
}

/** The adapter for a context that the app made and draws to in its own loop: the base of `attach` and `watch`. */
export abstract class ExternalContextAdapter implements Adapter {
  abstract readonly kind: string;
  readonly #guarded: GuardedContext;
  readonly #gpu: LedgerContext;
  readonly #host: AdapterHost;
  readonly #handover: EngineHandover;
  /** The context has gone, and no frame has been shown since. */
  #awaitsFrame = false;

  constructor(
    host: AdapterHost,
    guarded: GuardedContext,
    options: Pick<LedgerContextOptions, 'restoreError' | 'handlesLoss' | 'drawsOnRequest'>,
  ) {
    this.#guarded = guarded;
    const manager = managerOf(guarded);
    this.#host = host;
    this.#handover = handovers().get(manager) ?? new EngineHandover(manager);
    handovers().set(manager, this.#handover);
    this.#handover.cancel();
    manager.canvases.onDetached = undefined;
    this.#gpu = new LedgerContext(host, guarded.ledger, manager, {
      ...options,
      appOwnsLoop: true,
      frameDrawn: () => host.frameDrawn(),
    });
  }

  get context(): WebGL2RenderingContext | null {
    return this.#gpu.manager.gl;
  }

  get settled(): boolean {
    return this.#gpu.settled;
  }

  get ledgerBytes(): number {
    return this.#gpu.ledger.bytes;
  }

  reportRollback(): number {
    return this.#gpu.ledger.reportRollback();
  }

  get trimHooks(): TrimHooks {
    return this.#gpu;
  }

  async open(epoch: Epoch): Promise<void> {
    const rebuilt = this.#handover.takeBack();
    await this.#gpu.open(epoch);
    if (rebuilt) this.#host.recordStep('rebuild');
  }

  upload(epoch: Epoch): Promise<void> {
    return this.#gpu.upload(epoch);
  }

  repeatFrame(): boolean {
    return this.#gpu.ledger.repeatFrame();
  }

  verifyFrame(): void {
    this.#gpu.assertComplete();
    this.#gpu.manager.verifyFrame();
    this.#awaitsFrame = false;
  }

  contextIsDead(): boolean {
    return this.#gpu.manager.contextIsDead();
  }

  quiesce(lost: boolean): void {
    this.#awaitsFrame = true;
    if (!this.#handover.done) this.#gpu.quiesce(lost);
  }

  failed(cause: Cause | undefined): void {
    if (this.#handover.done) this.#gpu.detach();
    else void this.#handover.start((gl) => this.#gpu.abandon(gl), cause !== 'repeated-loss');
  }

  dispose(pageLeaving: boolean): void {
    const gpu = this.#gpu;
    const { manager, ledger } = gpu;
    const { canvases } = manager;
    const handOver = (): void => {
      this.quiesce(false);
      gpu.detach();
      this.failed(undefined);
      canvases.clear();
    };
    if (pageLeaving) {
      gpu.dispose();
      canvases.clear();
    } else if (this.#handover.done || !ledger.real || (this.#awaitsFrame && !ledger.repeatFrame())) {
      handOver();
    } else if (!manager.onReplacement) {
      gpu.detach();
      manager.closeReplacement();
      manager.original?.releaseEvents();
      canvases.clear();
      managers().delete(this.#guarded);
      this.#guarded.offscreen?.adopt();
    } else {
      // The app goes on drawing, and only the replacement can show that. It stays while the original does.
      gpu.detach();
      manager.original?.suspend();
      manager.onUnheardLoss = handOver;
      canvases.hidePoster();
      canvases.onDetached = (): void => {
        gpu.quiesce(false);
        canvases.clear();
      };
      if (!canvases.original.isConnected) canvases.onDetached();
    }
  }
}
