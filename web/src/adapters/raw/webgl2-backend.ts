import { openContext } from '../../gpu/webgl.ts';
import { WebGLContextManager } from '../../gpu/webgl-context-manager.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import { RecoveryError } from '../../recovery/recovery-error.ts';
import { type Backend, type BackendHost, checkDraw, type FactoryObjects, usedCanvases } from './backend.ts';
import type { Interceptors } from './interceptors.ts';
import { type Entry, entriesOf, type MadeBy, type Resources } from './table.ts';
import { WebGL2FactoryObjects } from './webgl2-factory-objects.ts';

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
  /** The first picture was made without an INVALID_OPERATION. Undefined until there has been one. */
  #beganClean: boolean | undefined;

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
    const step = await this.#manager.open(epoch);
    epoch.signal.throwIfAborted();
    const gl = this.#manager.gl as Gl;
    const missing = this.#recipe.extensions?.filter((name) => !gl.getExtension(name)) ?? [];
    if (missing.length > 0 && !this.contextIsDead()) {
      this.quiesce(false);
      throw new RecoveryError('poorer-context', `the context lacks ${missing.join(', ')}`);
    }
    if (step) host.recordStep(step);
    return gl;
  }

  trackFactory(gl: Gl, interceptors: Interceptors, onSizeRead: () => void): FactoryObjects {
    interceptors.reads(gl, ['drawingBufferWidth', 'drawingBufferHeight'], onSizeRead);
    return new WebGL2FactoryObjects(gl, interceptors);
  }

  resized(gl: Gl): void {
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
  }

  draw(gl: Gl, made: object, timeMs: number): void {
    if (!gl.isContextLost()) this.#recipe.draw(gl, made as never, timeMs);
  }

  drawVerified(frame: () => void): void {
    frame();
    const clean = !this.#takeErrors().includes(WebGL2RenderingContext.INVALID_OPERATION);
    this.#manager?.verifyFrame();
    this.#beganClean ??= clean;
    if (clean || !this.#beganClean) return;
    throw new RecoveryError(
      'draw-error',
      'INVALID_OPERATION after a recovery, and none before: a handle or location is kept outside the table',
    );
  }

  contextIsDead(): boolean {
    return this.#manager?.contextIsDead() ?? false;
  }

  quiesce(lost: boolean): void {
    this.#manager?.quiesce(lost);
  }

  dispose(): void {
    this.#manager?.dispose();
  }

  #createManager(host: BackendHost): WebGLContextManager {
    const { original } = host.canvases;
    const gl = usedCanvases.has(original) ? null : openContext(original, this.#attributes);
    usedCanvases.add(original);
    const manager = new WebGLContextManager(host.canvases, gl, this.#attributes);
    manager.listener = {
      contextLost: () => host.contextLost('context-lost'),
    };
    return manager;
  }

  #takeErrors(): number[] {
    const errors: number[] = [];
    for (let error = this.context?.getError(); error && !errors.includes(error); error = this.context?.getError()) {
      errors.push(error);
    }
    return errors;
  }
}
