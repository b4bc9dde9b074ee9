import type { Stage } from '../../dom/canvas-stack.ts';
import type { Epoch } from '../../recovery/epoch.ts';
import { asSetback, Setback } from '../../recovery/recovery-error.ts';
import type { Footprint, Way } from './backend.ts';
import { Taps } from './interceptors.ts';
import type { Entry } from './table.ts';

const CANVAS_SIZES = ['width', 'height', 'clientWidth', 'clientHeight'];

/** One run of one factory. */
interface Run {
  name: string;
  /** The earlier resources that it read. */
  needs: Set<string>;
  /** It read the size of the canvas. */
  sized: boolean;
  footprint?: Footprint;
}

/** A table's resources on one epoch's context. It learns what each factory depends on by watching it run. */
export class Workshop<Api = unknown> {
  readonly made: Record<string, unknown> = {};
  readonly #way: Way<Api>;
  readonly #api: Api;
  readonly #stage: Stage;
  readonly #epoch: Epoch;
  readonly #runs = new Map<string, Run>();
  readonly #due: Set<string>;
  #size = '';
  /** An async factory is at work, so the table is not whole. */
  busy = false;

  constructor(way: Way<Api>, api: Api, stage: Stage, epoch: Epoch) {
    this.#way = way;
    this.#api = api;
    this.#stage = stage;
    this.#epoch = epoch;
    this.#due = new Set(way.entries.map(([name]) => name));
  }

  /** True if `update` has work to do. */
  get stale(): boolean {
    return this.#due.size > 0 || this.#size !== this.#canvasSize();
  }

  expire(name: string): void {
    if (this.#runs.has(name)) this.#due.add(name);
  }

  draw(timeMs: number): void {
    this.#way.draw(this.#api, this.made, timeMs);
  }

  /** Runs the factories that are due, and those that need them. Without an async one, all is made on return. */
  async update(): Promise<void> {
    this.#followSize();
    const runs = new Map<string, Run>();
    let failure: Promise<Setback> | undefined;
    this.busy = true;
    for (const entry of this.#way.entries) {
      const [name] = entry;
      const last = this.#runs.get(name);
      const outdated = [...(last?.needs ?? [])].some((need) => runs.has(need));
      if (!this.#due.delete(name) && !outdated) continue;
      last?.footprint?.free();
      const run: Run = { name, needs: new Set(), sized: false };
      this.#runs.set(name, run);
      try {
        const pending = this.#make(entry, run);
        if (pending) await pending;
        this.#epoch.signal.throwIfAborted();
      } catch (error) {
        this.#epoch.signal.throwIfAborted();
        failure = blameThrow(run, error);
        break;
      }
      runs.set(name, run);
    }
    // Asked only now, so that programs compile side by side; and before `failure`, which is often just the result.
    const faults = [...runs.values()].map(async ({ name, footprint }) => {
      const fault = await footprint?.fault();
      return fault ? blame(name, fault) : undefined;
    });
    this.busy = failure !== undefined;
    const first = (await Promise.all([...faults, failure])).find(Boolean);
    if (first) throw first;
  }

  #canvasSize(): string {
    const { width, height } = this.#stage.surface;
    return `${width}x${height}`;
  }

  #followSize(): void {
    const size = this.#canvasSize();
    if (size === this.#size) return;
    this.#size = size;
    this.#way.resized?.(this.#api);
    for (const { name, sized } of this.#runs.values()) if (sized) this.#due.add(name);
  }

  #make([name, make]: Entry<Api>, run: Run): Promise<void> | undefined {
    const { signal } = this.#epoch;
    const taps = new Taps();
    const stopWatching = (): void => {
      signal.removeEventListener('abort', stopWatching);
      taps.close();
    };
    const keep = (result: unknown): void => {
      stopWatching();
      run.footprint?.end?.(result);
      this.made[name] = result;
    };
    const fail = (error: unknown): never => {
      stopWatching();
      run.footprint?.end?.(undefined);
      throw error;
    };
    const sized = (): void => {
      run.sized = true;
    };
    signal.addEventListener('abort', stopWatching);
    for (const canvas of new Set([this.#stage.surface, this.#stage.canvas])) taps.reads(canvas, CANVAS_SIZES, sized);
    run.footprint = this.#way.follow?.(this.#api, taps, sized);
    try {
      const result = make(this.#api, this.#madeBefore(run), { signal });
      if (result instanceof Promise) return this.#epoch.fence(result).then(keep, fail);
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
    for (const [name] of this.#way.entries) {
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

async function blameThrow({ name, footprint }: Run, error: unknown): Promise<Setback> {
  // The answer comes from the GPU process, so a loss that made the factory throw is known by then.
  await footprint?.fault();
  return blame(name, asSetback(error, 'build-error').message);
}

function blame(name: string, fault: string): Setback {
  return new Setback('build-error', `resource "${name}": ${fault}`);
}
