import type { Ledger } from '../ledger/index.ts';
import { freeSlot, type OffscreenMember, offscreenContexts } from './offscreen-contexts.ts';
import { CONTEXT_EVENTS, isAlive, renewSnapshots } from './webgl.ts';

/** A context that was used in two frames, the last of them this recently, is still drawing. */
const BUSY_MS = 1000;

type State = 'live' | 'lost' | 'parked' | 'engine' | 'released';

export interface OffscreenListener {
  /** A frame is on the canvas, in this very task. */
  drawn?(): void;
  /** A view that adopts the ledger in this call gets the loss. */
  lost?(): void;
  restored?(): void;
  failed?(): void;
  /** A view shows the canvas, or would begin if it were lost. */
  isShown?(): boolean;
}

/**
 * A guarded context that has no view: that of an OffscreenCanvas, or of a canvas outside the document. It is restored
 * on its own canvas, and its engine hears no event.
 *
 * | State      | The context                                                                |
 * |------------|----------------------------------------------------------------------------|
 * | `live`     | works                                                                      |
 * | `lost`     | is restored when the browser gives it back                                 |
 * | `parked`   | gave up its slot, and is asked for at its next use                         |
 * | `engine`   | is lost, and that is left to the engine, which may ask for it back         |
 * | `released` | is a view's, or draws in the document with no view and acts as a plain one |
 */
export class OffscreenContext implements OffscreenMember {
  readonly #ledger: Ledger;
  readonly #gl: WebGL2RenderingContext;
  /** Taken while the context lives: a lost one gives no extensions. */
  readonly #control: WEBGL_lose_context | null;
  readonly #waiting: (() => void)[] = [];
  #state: State = 'released';
  #unadopt: (() => void) | undefined;
  #restore: AbortController | undefined;
  /** The browser gives a context back only once its lost event has been dispatched to the end. */
  #lostEventEnded = false;
  #wanted = false;
  /** An event on an OffscreenCanvas comes here twice. */
  #lastEvent: Event | undefined;
  #usedAt = performance.now();
  #frames = 0;
  /** Before a restore every resource has its content, whatever the ledger lacks. */
  #wasRestored = false;
  /** It has drawn a picture that only another canvas can show. Undefined until it has drawn or had a view. */
  feeds: boolean | undefined;
  /** Why a loss was not mended. What the engine has drawn since may lack content. */
  failure: string | undefined;
  listener: OffscreenListener = {};

  constructor(ledger: Ledger, gl: WebGL2RenderingContext) {
    this.#ledger = ledger;
    this.#gl = gl;
    this.#control = gl.getExtension('WEBGL_lose_context');
    for (const type of CONTEXT_EVENTS) gl.canvas.addEventListener(type, this.onEvent, true);
    offscreenContexts().members.add(new WeakRef(this));
    this.adopt();
  }

  get returning(): boolean {
    return this.#state === 'lost';
  }

  get idleSince(): number | undefined {
    const busy = this.#frames > 1 && performance.now() - this.#usedAt < BUSY_MS;
    const needed = busy || this.#inDocument || this.listener.isShown?.();
    return this.#state === 'live' && !needed ? this.#usedAt : undefined;
  }

  /** Call it when the ledger stands on this context, and no view has it. */
  adopt(): void {
    // A view's manager has a hook of its own there.
    if (this.#control) this.#noticeForcedLosses(this.#control);
    this.#state = this.#gl.isContextLost() ? 'engine' : 'live';
    if (this.#state === 'engine') return;
    this.#unadopt = this.#ledger.adopt({
      used: (inOutage) => {
        this.#usedAt = performance.now();
        this.#frames++;
        if (inOutage) this.wake();
      },
      drawn: () => this.#drawn(),
      needsRestore: (why) => this.#fail(why),
      disowned: () => {
        if (this.#state === 'engine') return;
        this.wake();
        this.feeds = false;
        this.#enter('released');
      },
    });
  }

  park(): void {
    this.#suspend('parked');
    this.#control?.loseContext();
  }

  /** Asks for the context back, if it is away. */
  wake(): void {
    if (this.#state === 'parked') {
      freeSlot();
      this.#state = 'lost';
    }
    this.#wanted ||= this.returning;
    this.#askBack();
  }

  /** Its canvas has entered the document, where the last frame is to be seen though no other may come. */
  show(): void {
    if (this.#state !== 'live') this.wake();
    else if (this.#ledger.repeatFrame()) this.#drawn();
  }

  holdsViewsUp(): boolean {
    if (!this.feeds || this.failure || this.#inDocument) return false;
    // The lost events of a crash come one by one.
    if (this.#state === 'live' && !isAlive(this.#gl)) this.#suspend('lost');
    return this.returning;
  }

  outageEnded(): Promise<void> {
    this.wake();
    return new Promise((resolve) => (this.returning ? this.#waiting.push(resolve) : resolve()));
  }

  reportFailure(why: string): void {
    this.failure = `a canvas outside the document was not restored: ${why}`;
    this.listener.failed?.();
    if (!this.feeds || this.listener.isShown?.()) return;
    for (const listener of [...offscreenContexts().failureListeners]) listener(this.failure);
  }

  readonly onEvent = (event: Event): void => {
    if (!event.isTrusted || event === this.#lastEvent) return;
    this.#lastEvent = event;
    if (event.type === 'webglcontextlost') this.#onLost(event);
    else this.#onRestored(event);
  };

  get #inDocument(): boolean {
    return (this.#gl.canvas as HTMLCanvasElement).isConnected === true;
  }

  /** A library that is done with its context forces a loss, and must see it. */
  #noticeForcedLosses(control: WEBGL_lose_context): void {
    const lose = (Object.getPrototypeOf(control) as WEBGL_lose_context).loseContext.bind(control);
    control.loseContext = (): void => {
      if (this.#state === 'live' && !this.listener.isShown?.()) this.#leaveToEngine();
      lose();
    };
  }

  #drawn(): void {
    const missing = this.#wasRestored && this.#ledger.lostContent;
    if (missing) {
      this.#fail(missing);
      return;
    }
    this.feeds ??= true;
    this.listener.drawn?.();
    if (this.#inDocument) this.#unadopt?.();
  }

  #onLost(event: Event): void {
    setTimeout(() => {
      this.#lostEventEnded = this.#gl.isContextLost();
      // After a loss of our making, only we can give the engine what it asks for.
      this.#wanted ||= this.#state === 'engine' && this.failure !== undefined && event.defaultPrevented;
      this.#askBack();
    });
    if (this.#state === 'released' && !this.#wanted) return;
    if (this.#state === 'live') {
      // A context that only probes for features has nothing to bring back.
      const isOurs = !this.#inDocument && (this.feeds || !this.#ledger.empty);
      if (isOurs || this.listener.isShown?.()) this.#suspend('lost');
      else this.#leaveToEngine();
    }
    if (this.#state === 'engine') {
      this.#ledger.onPlainEvent(event);
    } else {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  }

  #onRestored(event: Event): void {
    this.#lostEventEnded = this.#wanted = false;
    if (this.#state === 'released') return;
    renewSnapshots(this.#gl);
    if (this.#state === 'engine') {
      this.#ledger.onPlainEvent(event);
      this.adopt();
    } else {
      event.stopImmediatePropagation();
      void this.#fill();
    }
  }

  async #fill(): Promise<void> {
    this.#suspend('lost');
    this.#restore = new AbortController();
    const { signal } = this.#restore;
    try {
      await this.#ledger.restore(this.#gl, signal);
    } catch (error) {
      if (!signal.aborted && isAlive(this.#gl)) this.#fail((error as Error).message);
      return;
    }
    if (signal.aborted || this.#gl.isContextLost()) return;
    this.#wasRestored = true;
    this.#wanted = false;
    this.failure = undefined;
    this.#enter('live');
    this.listener.restored?.();
    if (this.#ledger.repeatFrame()) this.#drawn();
  }

  /** Gives the engine the loss that was kept from it. */
  #fail(why: string): void {
    this.#wanted = false;
    this.#leaveToEngine();
    this.#ledger.abandon(this.#gl);
    this.#control?.loseContext();
    this.reportFailure(why);
  }

  #leaveToEngine(): void {
    this.#wasRestored = false;
    this.#enter('engine');
    this.#unadopt?.();
  }

  #suspend(state: 'lost' | 'parked'): void {
    const isNews = this.#state === 'live' && state === 'lost';
    this.#enter(state);
    this.#ledger.suspend();
    if (isNews) this.listener.lost?.();
  }

  #askBack(): void {
    if (this.#wanted && this.#lostEventEnded && this.#gl.isContextLost()) this.#control?.restoreContext();
  }

  #enter(state: State): void {
    this.#state = state;
    this.#restore?.abort();
    this.#restore = undefined;
    if (!this.returning) for (const resolve of this.#waiting.splice(0)) resolve();
  }
}
