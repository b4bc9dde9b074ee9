import type { Wait } from '../recovery/epoch.ts';
import { CONTEXT_EVENTS, isAlive, renewSnapshots } from './webgl.ts';

/** Chromium restores a canvas one second after a crash. One that is still dead after this may never come back. */
export const ORIGINAL_LIMIT_MS = 2500;
/** A forced loss lasts as long as a real one. */
const RESTORE_AFTER_MS = 1000;

interface OriginalListener {
  /** False leaves this loss to the engine. */
  handlesLoss(): boolean;
  contextLost(): void;
}

/** The native context of the app's own canvas. It takes the lost and restored events, until it hands them over. */
export class OriginalContext {
  readonly gl: WebGL2RenderingContext;
  readonly #listener: OriginalListener;
  /** Taken while the context lives: a lost one gives no extensions. */
  readonly #control: WEBGL_lose_context | null;
  /** Nobody has a use for it, so it stays lost, and does not count against the browser's cap. */
  #unwanted = false;
  /** A script has lost it, and the browser never ends such a loss by itself. */
  forced = false;
  /** Present from a loss of our own making until the context is back. It ends with the lost event. */
  #suspension: Promise<void> | undefined;
  #onSuspended: (() => void) | undefined;
  #onRestored: (() => void) | undefined;

  constructor(gl: WebGL2RenderingContext, listener: OriginalListener) {
    this.gl = gl;
    this.#listener = listener;
    this.#control = gl.getExtension('WEBGL_lose_context');
    this.takeEvents();
  }

  get alive(): boolean {
    return isAlive(this.gl);
  }

  get suspended(): boolean {
    return this.#suspension !== undefined;
  }

  /** Ends when the browser gives the lost context back. */
  readonly offered: Wait = (done) => {
    this.#onRestored = done;
    const asks = this.#suspension || this.forced;
    const timer = asks ? setTimeout(() => void this.#restore(), this.#suspension ? 0 : RESTORE_AFTER_MS) : undefined;
    return () => clearTimeout(timer);
  };

  /** Also says that the context is wanted again. */
  takeEvents(): void {
    this.#unwanted = false;
    // At the target, capture listeners run first, whenever they were added.
    for (const type of CONTEXT_EVENTS) this.gl.canvas.addEventListener(type, this.#onEvent, true);
  }

  releaseEvents(): void {
    for (const type of CONTEXT_EVENTS) this.gl.canvas.removeEventListener(type, this.#onEvent, true);
  }

  /** Frees the context and its memory in such a way that it can be had again. */
  suspend(): void {
    this.#unwanted = true;
    if (this.gl.isContextLost()) return;
    this.#suspension = new Promise((resolve) => {
      this.#onSuspended = resolve;
    });
    this.#control?.loseContext();
  }

  /** Resolves in a later task, once no lost event is on its way. */
  async eventsDelivered(): Promise<void> {
    let awaited: unknown;
    do {
      awaited = this.#suspension;
      await awaited;
      // The browser restores a context only after its lost event has been dispatched to the end.
      await new Promise((resolve) => setTimeout(resolve));
    } while (awaited !== this.#suspension);
  }

  /** Gives the engine the lost event that was kept from it. True if the engine asks for the context back. */
  announceLoss(): boolean {
    return !this.gl.canvas.dispatchEvent(new WebGLContextEvent('webglcontextlost', { cancelable: true }));
  }

  /** Asks for the context back, and lets the engine hear of it. */
  restoreForEngine(onRestored?: () => void): void {
    const restored = (): void => {
      this.#suspension = undefined;
      renewSnapshots(this.gl);
      onRestored?.();
    };
    this.releaseEvents();
    this.gl.canvas.addEventListener('webglcontextrestored', restored, { capture: true, once: true });
    if (this.gl.isContextLost()) this.#control?.restoreContext();
  }

  /** Call it when suspended. A context that the browser is about to give back is still taken and closed. */
  dispose(): void {
    if (this.#suspension) void this.#suspension.then(() => this.releaseEvents());
    else setTimeout(() => this.releaseEvents(), ORIGINAL_LIMIT_MS);
  }

  async #restore(): Promise<void> {
    await this.eventsDelivered();
    if (!this.#unwanted && this.gl.isContextLost()) this.#control?.restoreContext();
  }

  readonly #onEvent = (event: Event): void => {
    const restored = event.type === 'webglcontextrestored';
    if (!event.isTrusted || !this.#listener.handlesLoss()) return;
    event.stopImmediatePropagation();
    if (restored) {
      this.#suspension = undefined;
      this.forced = false;
      if (this.#unwanted) this.suspend();
      else this.#onRestored?.();
      return;
    }
    event.preventDefault();
    this.#onSuspended?.();
    this.#listener.contextLost();
  };
}
