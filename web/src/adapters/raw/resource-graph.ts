import type { CanvasStack } from '../../dom/canvas-stack.ts';
import { Epoch } from '../../recovery/epoch.ts';
import { asRecoveryError, RecoveryError } from '../../recovery/recovery-error.ts';
import type { Backend, FactoryObjects } from './backend.ts';
import { Interceptors } from './interceptors.ts';
import type { Entry } from './table.ts';

const CANVAS_SIZES = ['width', 'height', 'clientWidth', 'clientHeight'];

/** One run of one factory. */
interface Run {
  name: string;
  /** The earlier resources that it read. */
  needs: Set<string>;
  /** It read the size of the canvas. */
  readSize: boolean;
  objects?: FactoryObjects;
}

/** The results of one run of a table. It learns what each factory depends on from what it reads. */
export class ResourceGraph<Api = unknown> {
  readonly made: Record<string, unknown> = {};
  readonly backend: Backend<Api>;
  readonly #api: Api;
  readonly #canvases: CanvasStack;
  /** Ends when the results are thrown away. Under a ledger that may be many contexts later. */
  readonly #lifetime: Epoch;
  readonly #runs = new Map<string, Run>();
  readonly #due: Set<string>;
  #size = '';
  #updated: Promise<void> | undefined;
  /** An async factory is at work, so the table is not whole. */
  busy = false;

  constructor(backend: Backend<Api>, api: Api, canvases: CanvasStack, epoch: Epoch) {
    this.backend = backend;
    this.#api = api;
    this.#canvases = canvases;
    this.#lifetime = new Epoch(epoch.id, () => epoch.drop());
    this.#due = new Set(backend.entries.map(([name]) => name));
  }

  /** True if `update` has work to do. */
  get stale(): boolean {
    return this.#due.size > 0 || this.#size !== this.#canvasSize();
  }

  get discarded(): boolean {
    return this.#lifetime.ended;
  }

  discard(): void {
    this.#lifetime.end();
  }

  invalidate(name: string): void {
    if (this.#runs.has(name)) this.#due.add(name);
  }

  draw(timeMs: number): boolean {
    return this.backend.draw(this.#api, this.made, timeMs);
  }

  /** Runs the factories that are due, and those that need them. Without an async one, all is made on return. */
  update(): Promise<void> {
    if (!this.busy) this.#updated = this.#runDue();
    return this.#updated as Promise<void>;
  }

  async #runDue(): Promise<void> {
    this.#followSize();
    const runs = new Map<string, Run>();
    let failure: Promise<RecoveryError> | undefined;
    this.busy = true;
    for (const entry of this.backend.entries) {
      const [name] = entry;
      if (!this.#due.delete(name)) continue;
      for (const other of this.#runs.values()) if (other.needs.has(name)) this.#due.add(other.name);
      this.#runs.get(name)?.objects?.free();
      const run: Run = { name, needs: new Set(), readSize: false };
      this.#runs.set(name, run);
      try {
        const pending = this.#make(entry, run);
        if (pending) await pending;
        this.#lifetime.signal.throwIfAborted();
      } catch (error) {
        this.#lifetime.signal.throwIfAborted();
        this.#due.add(name);
        failure = factoryThrew(run, error);
        break;
      }
      runs.set(name, run);
    }
    // Asked only now, so that programs compile side by side; and before `failure`, which is often just the result.
    const invalid = [...runs.values()].map(async ({ name, objects }) => {
      const message = await objects?.validate();
      if (!message) return undefined;
      this.#due.add(name);
      return buildError(name, message);
    });
    this.busy = failure !== undefined;
    const first = (await Promise.all([...invalid, failure])).find(Boolean);
    if (failure) this.busy = false;
    if (first) throw first;
  }

  #canvasSize(): string {
    const { width, height } = this.#canvases.original;
    return `${width}x${height}`;
  }

  #followSize(): void {
    const size = this.#canvasSize();
    if (size === this.#size) return;
    this.#size = size;
    this.backend.resized?.(this.#api);
    for (const { name, readSize } of this.#runs.values()) if (readSize) this.#due.add(name);
  }

  #make([name, make]: Entry<Api>, run: Run): Promise<void> | undefined {
    const { signal } = this.#lifetime;
    const interceptors = new Interceptors();
    const stopIntercepting = (): void => {
      signal.removeEventListener('abort', stopIntercepting);
      interceptors.close();
    };
    const keep = (result: unknown): void => {
      stopIntercepting();
      run.objects?.end?.(result);
      this.made[name] = result;
    };
    const fail = (error: unknown): never => {
      stopIntercepting();
      run.objects?.end?.(undefined);
      throw error;
    };
    const onSizeRead = (): void => {
      run.readSize = true;
    };
    signal.addEventListener('abort', stopIntercepting);
    const { original, current } = this.#canvases;
    for (const canvas of new Set([original, current])) interceptors.reads(canvas, CANVAS_SIZES, onSizeRead);
    run.objects = this.backend.trackFactory?.(this.#api, interceptors, onSizeRead);
    try {
      const result = make(this.#api, this.#madeBefore(run), { signal });
      if (result instanceof Promise) return this.#lifetime.fence(result).then(keep, fail);
      keep(result);
      return undefined;
    } catch (error) {
      return fail(error);
    }
  }

  /** The `made` that a factory is given. */
  #madeBefore(run: Run): Record<string, unknown> {
    const before = {};
    let earlier = true;
    for (const [name] of this.backend.entries) {
      earlier &&= name !== run.name;
      const read = (): unknown => {
        run.needs.add(name);
        return this.made[name];
      };
      const refuse = (): never => {
        throw new Error(`it needs "${name}", which must come before it in the table`);
      };
      Object.defineProperty(before, name, { enumerable: earlier, get: earlier ? read : refuse });
    }
    return before;
  }
}

async function factoryThrew({ name, objects }: Run, error: unknown): Promise<RecoveryError> {
  // The answer comes from the GPU process, so a loss that made the factory throw is known by then.
  await objects?.validate();
  return buildError(name, asRecoveryError(error, 'build-error').message);
}

function buildError(name: string, message: string): RecoveryError {
  return new RecoveryError('build-error', `resource "${name}": ${message}`);
}
