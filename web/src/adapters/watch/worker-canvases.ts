// Canvases whose pictures come from a worker. The page cannot see that context, so it looks at the picture.
import { pageVisibility } from '../../dom/visibility.ts';
import { guardRegistry } from '../../gpu/guard-registry.ts';
import type { WorkerMessage, WorkerState } from '../../gpu/worker-messages.ts';
import { afterCall } from './after-call.ts';
import { continues, distance, type Sample, sample } from './picture-sample.ts';
import type { PictureEvents } from './reporting-adapter.ts';

const SAMPLE_EVERY_MS = { live: 1000, awaited: 200 };
/** After this long a picture is no longer awaited. */
const AWAIT_MS = 10_000;

export class WorkerCanvases {
  readonly #events: PictureEvents;
  readonly #canvases = new WeakMap<HTMLCanvasElement, WorkerCanvas>();
  readonly #followed = new Set<WorkerCanvas>();
  /** A context of the page's own, which is lost with those of its workers when the GPU fails. */
  #sentinel: WebGLRenderingContext | null | undefined;
  #stopped = false;

  constructor(events: PictureEvents, elementOf: (canvas: object) => HTMLCanvasElement | undefined) {
    this.#events = events;
    const transferred = (worker?: Worker) => (options: unknown) => {
      const list = Array.isArray(options) ? options : (options as StructuredSerializeOptions | undefined)?.transfer;
      for (const item of list ?? []) this.follow(elementOf(item), worker);
    };
    afterCall(Worker.prototype, 'postMessage', (worker, [, options]) => transferred(worker)(options));
    afterCall(MessagePort.prototype, 'postMessage', (_, [, options]) => transferred()(options));
    // Only the first listener can keep the guard's messages from the page.
    Worker.prototype.constructor = globalThis.Worker = new Proxy(Worker, {
      construct: (native, args, target) => {
        const worker: Worker = Reflect.construct(native, args, target);
        worker.addEventListener('message', this.#onMessage, true);
        return worker;
      },
    });
  }

  follow(element: HTMLCanvasElement | undefined, worker?: Worker): void {
    if (!element || this.#stopped || this.#canvases.has(element)) return;
    const canvas = new WorkerCanvas(element, this.#events, worker, () => this.#followed.delete(canvas));
    this.#canvases.set(element, canvas);
    this.#followed.add(canvas);
    this.#sentinel ??= this.#openSentinel();
  }

  stop(): void {
    this.#stopped = true;
    for (const canvas of this.#followed) canvas.stop();
  }

  #openSentinel(): WebGLRenderingContext | null {
    const sentinel = new OffscreenCanvas(1, 1);
    guardRegistry().excluded.add(sentinel);
    sentinel.addEventListener('webglcontextlost', (event) => {
      event.preventDefault();
      for (const canvas of this.#followed) canvas.suspectLoss();
    });
    return sentinel.getContext('webgl', { antialias: false, depth: false, powerPreference: 'low-power' });
  }

  readonly #onMessage = (event: MessageEvent<Partial<WorkerMessage> | null>): void => {
    const state = event.data?.sceneRevive;
    if (!state) return;
    event.stopImmediatePropagation();
    for (const canvas of this.#followed) if (canvas.worker?.deref() === event.target) canvas.onWorkerState(state);
  };
}

/** It keeps neither its canvas nor its worker alive. */
class WorkerCanvas {
  readonly worker: WeakRef<Worker> | undefined;
  readonly #element: WeakRef<HTMLCanvasElement>;
  readonly #events: PictureEvents;
  readonly #onStop: () => void;
  /** From before any outage that has yet to end, newest first. */
  #samples: Sample[] = [];
  #lost = false;
  #awaitedSince = performance.now();
  /** What a guard in the worker has said of this outage. */
  #workerState: WorkerState | undefined;
  #cancel: (() => void) | undefined;

  constructor(element: HTMLCanvasElement, events: PictureEvents, worker: Worker | undefined, onStop: () => void) {
    this.#element = new WeakRef(element);
    this.worker = worker && new WeakRef(worker);
    this.#events = events;
    this.#onStop = onStop;
    this.#lookIn(SAMPLE_EVERY_MS.awaited);
  }

  /** The sentinel may only have been evicted, so the picture decides. */
  suspectLoss(): void {
    const element = this.#element.deref();
    if (!element?.isConnected || this.#samples.length === 0) return;
    const next = sample(element);
    if (!next || !continues(next, this.#samples)) this.#lose();
  }

  onWorkerState(state: WorkerState): void {
    if (state !== 'restored') this.#lose();
    if (this.#lost) this.#workerState = state;
  }

  stop(): void {
    this.#cancel?.();
    this.#onStop();
  }

  #lose(): void {
    const element = this.#element.deref();
    if (!element) return;
    this.#lost = true;
    this.#awaitedSince = performance.now();
    this.#lookIn(SAMPLE_EVERY_MS.awaited);
    this.#events.lost(element, {
      cause: 'context-lost',
      detail: 'a worker did not bring its picture back',
      restoring: () => this.#workerState === 'lost',
    });
  }

  #lookIn(ms: number): void {
    this.#cancel?.();
    this.#cancel = pageVisibility().delay(ms)(() => this.#look());
  }

  #look(): void {
    const element = this.#element.deref();
    if (!element) {
      this.stop();
      return;
    }
    const next = element.isConnected ? sample(element) : undefined;
    const [last] = this.#samples;
    // What the worker's own guard says counts for more than the colours.
    const said = this.#workerState;
    const whole = !this.#lost || (said ? said === 'restored' : next && continues(next, this.#samples));
    const isNews = next && (this.#lost || !last || distance(next, last) > 0);
    if (next && whole) {
      this.#samples = [next, ...this.#samples.slice(0, 2)];
      this.#lost = false;
      this.#workerState = undefined;
    }
    const awaited = (this.#lost || !last) && performance.now() - this.#awaitedSince < AWAIT_MS;
    this.#lookIn(SAMPLE_EVERY_MS[awaited ? 'awaited' : 'live']);
    if (isNews) this.#events.drawn(element, Boolean(whole));
  }
}
