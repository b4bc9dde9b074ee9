import type { Controller } from './plain-controller.ts';
import type { Cause, Quality, State, View } from './types.ts';
import type { Listeners } from './view-events.ts';

/** The object that the app holds: the documented members and no others. An entry extends it with its own. */
export class PublicView implements View {
  /** Vue wraps plain objects in proxies, which private fields do not survive. It leaves tagged ones alone. */
  readonly [Symbol.toStringTag] = 'SceneReviveView';
  readonly #controller: Controller;

  constructor(controller: Controller) {
    this.#controller = controller;
  }

  get ready(): Promise<void> {
    return this.#controller.events.ready;
  }

  get state(): State {
    return this.#controller.status.state;
  }

  get epoch(): number {
    return this.#controller.status.epoch;
  }

  get cause(): Cause | undefined {
    return this.#controller.status.cause;
  }

  get quality(): Quality {
    return this.#controller.quality;
  }

  get selected(): string | null {
    return this.#controller.selected;
  }

  on<Name extends 'state' | 'quality'>(event: Name, listener: Listeners[Name]): () => void {
    return this.#controller.events.on(event, listener);
  }

  // Fields, because apps hand these to listeners and effects as they are.
  select = (id: string | null): void => this.#controller.select(id);
  invalidate = (): void => this.#controller.invalidate();
  snapshot = (): Promise<Blob> => this.#controller.snapshot();
  retry = (): void => this.#controller.retry();
  dispose = (): void => this.#controller.dispose();
}
