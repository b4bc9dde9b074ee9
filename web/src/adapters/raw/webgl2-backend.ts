import { openContext } from '../../gpu/webgl.ts';
import { WebGLContextManager } from '../../gpu/webgl-context-manager.ts';
import { Ledger } from '../../ledger/index.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import { RecoveryError } from '../../recovery/recovery-error.ts';
import { LedgerContext } from '../ledger-context.ts';
import { type Backend, type BackendHost, checkDraw, type FactoryObjects, usedCanvases } from './backend.ts';
import type { Interceptors } from './interceptors.ts';
import { type Entry, entriesOf, type MadeBy, type Resources } from './table.ts';
import { faultOf } from './webgl2-checks.ts';

type Gl = WebGL2RenderingContext;

export interface WebGL2Recipe<Given extends Resources<Gl> = Resources<Gl>> {
  /** For `getContext`. Every later context is asked for with the same. */
  attributes?: WebGLContextAttributes;
  /** Enabled before the table runs. A context that lacks one is not used. */
  extensions?: readonly string[];
  resources?: Given;
  draw(gl: Gl, made: MadeBy<Given>, timeMs: number): void;
}

export class WebGL2Backend implements Backend<Gl> {
  readonly quality = 'webgl2';
  readonly entries: Entry<Gl>[];
  readonly #recipe: WebGL2Recipe;
  readonly #attributes: WebGLContextAttributes;
  #manager: WebGLContextManager | undefined;
  #usedRetiredHandle = false;
  gpu: LedgerContext | undefined;

  constructor(recipe: WebGL2Recipe) {
    checkDraw(recipe?.draw, 'draw');
    this.entries = entriesOf(recipe.resources);
    this.#recipe = recipe;
    this.#attributes = { ...recipe.attributes };
  }

  get context(): Gl | null {
    return this.#manager?.gl ?? null;
  }

  async open(epoch: Epoch, host: BackendHost): Promise<Gl> {
    this.#manager ??= this.#createManager(host);
    const manager = this.#manager;
    if (!this.gpu) {
      await manager.open(epoch);
      epoch.signal.throwIfAborted();
      if (host.enabled) this.gpu = this.#addLedger(manager, host);
      else manager.listener = { contextLost: () => host.view.contextLost('context-lost') };
    }
    await this.gpu?.open(epoch);
    epoch.signal.throwIfAborted();
    const missing = this.#recipe.extensions?.filter((name) => !manager.gl?.getExtension(name)) ?? [];
    if (missing.length > 0 && !this.contextIsDead()) {
      this.quiesce(false);
      throw new RecoveryError('poorer-context', `the context lacks ${missing.join(', ')}`);
    }
    return this.gpu?.ledger.gl ?? (manager.gl as Gl);
  }

  trackFactory(gl: Gl, interceptors: Interceptors, onSizeRead: () => void): FactoryObjects | undefined {
    interceptors.reads(gl, ['drawingBufferWidth', 'drawingBufferHeight'], onSizeRead);
    const ledger = this.gpu?.ledger;
    if (!ledger) return undefined;
    const before = ledger.objectCount;
    let last = before;
    let result: unknown;
    return {
      end: (made) => {
        last = ledger.objectCount;
        result = made;
      },
      validate: () =>
        ledger
          .objectsBetween(before, last)
          .map((object) => faultOf(gl, object, result))
          .find(Boolean),
      free: () => {
        for (const { kind, handle } of ledger.objectsBetween(before, last)) Reflect.get(gl, `delete${kind}`)(handle);
      },
    };
  }

  resized(gl: Gl): void {
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
  }

  draw(gl: Gl, made: object, timeMs: number): boolean {
    // The lost event is on its way. That is no frame that the app left out.
    if (this.context?.isContextLost() !== false) return true;
    this.#usedRetiredHandle = false;
    this.#recipe.draw(gl, made as never, timeMs);
    if (this.#usedRetiredHandle) {
      throw new RecoveryError('draw-error', 'the table ran again, and a handle or location is kept outside the table');
    }
    this.gpu?.assertComplete();
    return this.gpu?.ledger.drewCanvas ?? true;
  }

  verifyFrame(): void {
    this.#manager?.verifyFrame();
  }

  contextIsDead(): boolean {
    return this.#manager?.contextIsDead() ?? false;
  }

  quiesce(lost: boolean): void {
    (this.gpu ?? this.#manager)?.quiesce(lost);
  }

  /** The manager stays, since the canvas may be the app's. */
  discard(): void {
    const { gpu } = this;
    this.gpu = undefined;
    if (gpu) Reflect.deleteProperty(gpu.manager.canvases.original, 'getContext');
    gpu?.detach();
    gpu?.ledger.retireHandles(() => {
      this.#usedRetiredHandle = true;
    });
    gpu?.ledger.dispose();
  }

  dispose(): void {
    this.#manager?.dispose();
  }

  #createManager({ canvases }: BackendHost): WebGLContextManager {
    const { original } = canvases;
    const gl = usedCanvases.has(original) ? null : openContext(original, this.#attributes);
    usedCanvases.add(original);
    return new WebGLContextManager(canvases, gl, this.#attributes);
  }

  #addLedger(manager: WebGLContextManager, host: BackendHost): LedgerContext {
    const ledger = new Ledger(manager.gl as Gl, host.canvases.original);
    for (const name of this.#recipe.extensions ?? []) ledger.gl.getExtension(name);
    // A library that is handed the canvas must get the context that the table's handles belong to.
    const value = (type: string): Gl | null => (type === 'webgl2' ? ledger.gl : null);
    Object.defineProperty(host.canvases.original, 'getContext', { configurable: true, writable: true, value });
    return new LedgerContext(host.view, ledger, manager, {
      frameDrawn: host.canvasDrawn,
      drawsOnRequest: host.drawsOnRequest,
      // What the ledger cannot restore, the table makes again.
      restoreError: (cause, detail) => new RecoveryError(cause, detail, {}),
    });
  }
}
