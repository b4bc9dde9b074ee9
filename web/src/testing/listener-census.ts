import { spy } from './spy.ts';

interface Registration {
  type: string;
  listener: unknown;
  capture: boolean;
  signal?: AbortSignal;
  /** Added by a handler of this press. */
  press?: object;
}

const PRESS_EVENTS = ['pointerdown', 'mousedown', 'touchstart'];

function captures(options: unknown): boolean {
  return Boolean(typeof options === 'object' ? (options as EventListenerOptions | null)?.capture : options);
}

/** Targets that outlive a recovery. A listener on any other, such as a request, goes when its target does. */
function isLasting(target: EventTarget): boolean {
  return target === window || target === visualViewport || target instanceof Node || target instanceof MediaQueryList;
}

/** Counts event listeners at the browser's own methods. */
export class ListenerCensus {
  private readonly registrations = new WeakMap<EventTarget, Set<Registration>>();
  private readonly targets = new Set<WeakRef<EventTarget>>();
  /** Stands for the time from the first pointer's press until the last lets go. */
  private press?: object;

  constructor() {
    const listen = EventTarget.prototype.addEventListener;
    this.followPresses();
    // A bare `addEventListener(...)` has no `this`, and means the window.
    spy(EventTarget.prototype, ['addEventListener'], (self, [type, listener, options]) => {
      const target = self ?? window;
      if (!listener || !isLasting(target) || this.find(target, type, listener, options)) return;
      const { once, signal } = Object(options) as AddEventListenerOptions;
      const press = PRESS_EVENTS.includes(window.event?.type ?? '') ? this.press : undefined;
      const registration = { type: String(type), listener, capture: captures(options), signal, press };
      const all = this.of(target).add(registration);
      if (once)
        listen.call(target, registration.type, () => all.delete(registration), options as AddEventListenerOptions);
    });
    spy(EventTarget.prototype, ['removeEventListener'], (self, [type, listener, options]) => {
      const registration = this.find(self ?? window, type, listener, options);
      if (registration) this.of(self ?? window).delete(registration);
    });
  }

  /** The event type of each listener on a target that is still part of the page. A drag's count once it has ended. */
  types(ignored: ReadonlySet<EventTarget> = new Set()): string[] {
    const types: string[] = [];
    for (const reference of this.targets) {
      const target = reference.deref();
      if (!target) this.targets.delete(reference);
      if (!target || ignored.has(target) || (target instanceof Node && !target.isConnected)) continue;
      for (const { type, press } of this.of(target)) if (!press || press !== this.press) types.push(type);
    }
    return types;
  }

  private followPresses(): void {
    const pointers = new Set<number>();
    const follow = ({ type, pointerId }: PointerEvent): void => {
      if (type === 'pointerdown') pointers.add(pointerId);
      else pointers.delete(pointerId);
      this.press = pointers.size > 0 ? (this.press ?? {}) : undefined;
    };
    for (const type of ['pointerdown', 'pointerup', 'pointercancel'] as const) addEventListener(type, follow, true);
  }

  private find(target: EventTarget, type: unknown, listener: unknown, options: unknown): Registration | undefined {
    if (!this.registrations.has(target)) return undefined;
    const capture = captures(options);
    return [...this.of(target)].find((it) => it.type === type && it.listener === listener && it.capture === capture);
  }

  private of(target: EventTarget): Set<Registration> {
    let all = this.registrations.get(target);
    if (!all) {
      all = new Set();
      this.registrations.set(target, all);
      this.targets.add(new WeakRef(target));
    }
    for (const registration of all) if (registration.signal?.aborted) all.delete(registration);
    return all;
  }
}
