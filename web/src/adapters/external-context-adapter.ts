import { CanvasStack } from '../dom/canvas-stack.ts';
import { pageGlobal } from '../dom/page-global.ts';
import type { GuardedContext } from '../gpu/guard-registry.ts';
import { WebGLContextManager } from '../gpu/webgl-context-manager.ts';
import type { Epoch } from '../recovery/epoch.ts';
import type { Adapter, AdapterHost, TrimHooks } from '../view/adapter.ts';
import { LedgerContext, type LedgerContextOptions } from './ledger-context.ts';

/** A manager outlives its view while a replacement shows the picture, since the app may attach again. */
const managers = pageGlobal('context-managers', () => new WeakMap<GuardedContext, WebGLContextManager>());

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

  constructor(
    host: AdapterHost,
    guarded: GuardedContext,
    options: Pick<LedgerContextOptions, 'restoreError' | 'handlesLoss' | 'drawsOnRequest'>,
  ) {
    this.#guarded = guarded;
    const manager = managerOf(guarded);
    manager.canvases.onDetached = undefined;
    this.#gpu = new LedgerContext(host, guarded.ledger, manager, {
      ...options,
      inPlace: true,
      frameDrawn: () => host.frameDrawn(),
    });
  }

  get context(): WebGL2RenderingContext | null {
    return this.#gpu.manager.gl;
  }

  get settled(): boolean {
    return this.#gpu.ledger.settled;
  }

  get ledgerBytes(): number {
    return this.#gpu.ledger.bytes;
  }

  get rolledBackMs(): number {
    return this.#gpu.ledger.rolledBackMs;
  }

  get trimHooks(): TrimHooks {
    return this.#gpu;
  }

  open(epoch: Epoch): Promise<void> {
    return this.#gpu.open(epoch);
  }

  upload(epoch: Epoch): Promise<void> {
    return this.#gpu.upload(epoch);
  }

  verifyFrame(): void {
    this.#gpu.assertComplete();
    this.#gpu.manager.verifyFrame();
  }

  contextIsDead(): boolean {
    return this.#gpu.manager.contextIsDead();
  }

  quiesce(lost: boolean): void {
    this.#gpu.quiesce(lost);
  }

  dispose(pageLeaving: boolean): void {
    const { manager, ledger } = this.#gpu;
    const { canvases } = manager;
    if (pageLeaving) {
      this.#gpu.dispose();
      canvases.clear();
      return;
    }
    this.#gpu.detach();
    if (manager.gl === this.#guarded.native && ledger.real) {
      manager.detach();
      canvases.clear();
      managers().delete(this.#guarded);
      return;
    }
    // The app goes on drawing, and only the replacement can show that. It stays while the original does.
    if (ledger.real) canvases.hidePoster();
    canvases.onDetached = (): void => {
      this.#gpu.quiesce(false);
      canvases.clear();
    };
    if (!canvases.original.isConnected) canvases.onDetached();
  }
}
