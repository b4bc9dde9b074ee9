import type { OriginalContext } from '../gpu/original-context.ts';
import type { WebGLContextManager } from '../gpu/webgl-context-manager.ts';
import { RecoveryError } from '../recovery/recovery-error.ts';

/**
 * Gives an engine the events that it would have had, for a loss that its view did not mend.
 *
 * | State      | The engine                                                       |
 * |------------|------------------------------------------------------------------|
 * | `none`     | has heard nothing                                                |
 * | `due`      | hears of the loss in a later task, unless a view comes before    |
 * | `gave-up`  | has heard of it, and did not ask for the context back            |
 * | `waiting`  | asked for it, and it is withheld because it keeps being lost     |
 * | `restored` | has heard of the restored context, or will when the browser says |
 */
export class EngineHandover {
  readonly #manager: WebGLContextManager;
  readonly #original: OriginalContext;
  #state: 'none' | 'due' | 'gave-up' | 'waiting' | 'restored' = 'none';

  constructor(manager: WebGLContextManager) {
    this.#manager = manager;
    this.#original = manager.original as OriginalContext;
  }

  /** The context is the engine's, and not a view's. */
  get done(): boolean {
    return this.#state !== 'none' && this.#state !== 'due';
  }

  /** Call it with the context given up. `abandon` runs just before the event. */
  async start(abandon: (gl: WebGL2RenderingContext) => void, mayRestore: boolean): Promise<void> {
    this.#state = 'due';
    await this.#original.eventsDelivered();
    if (this.#state !== 'due') return;
    abandon(this.#original.gl);
    this.#state = this.#original.announceLoss() ? 'waiting' : 'gave-up';
    if (mayRestore) this.#restore();
  }

  /** For a new view, which may yet mend the loss. */
  cancel(): void {
    if (this.#state === 'due') this.#state = 'none';
  }

  /** For a view that starts again. True if the engine has made its scene anew; throws while it has no context. */
  takeBack(): boolean {
    const { done } = this;
    if (this.#state === 'gave-up') {
      throw new RecoveryError('uncovered-context', 'the engine heard of the loss, and does not restore its context');
    }
    this.#restore();
    if (done && !this.#original.alive) throw new RecoveryError('no-context', 'the context is not back yet');
    if (done) this.#manager.resume();
    this.#state = 'none';
    return done;
  }

  #restore(): void {
    if (this.#state !== 'waiting') return;
    this.#state = 'restored';
    // What the engine makes of it is what the page would show without us.
    this.#original.restoreForEngine(() => this.#manager.canvases.hidePoster());
  }
}
