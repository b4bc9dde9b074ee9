// The one owner of what a buffer or a subresource holds, and of how it would come back. Callers say what happened.
import { covers, type Rect } from '../webgl/rect.ts';
import type { Step } from './step.ts';

/**
 * - `recorded`: the recipe gives what the GPU holds.
 * - `pending`: the recipe is right, and has yet to run on the present context.
 * - `gpuDirty`: the GPU holds something newer than the recipe gives, until it is read back.
 * - `lost`: it is not what the app left there. Only replacing all of it mends that.
 */
export type ContentState = 'recorded' | 'pending' | 'gpuDirty' | 'lost';

const NONE: readonly Step[] = [];

export class Content {
  #state: ContentState = 'recorded';
  #allocations = NONE;
  #steps = NONE;
  #lastCopy: Step | null = null;
  #lostWith: string | null = null;
  #streamed = false;
  #expiresAfter = Infinity;

  get state(): ContentState {
    return this.#state;
  }

  /** Whether the recipe gives what the app left there. */
  get reproducible(): boolean {
    return this.#state === 'recorded' || this.#state === 'pending';
  }

  /** The first, without which no other level is complete, and the latest. */
  get allocations(): readonly Step[] {
    return this.#allocations;
  }

  /** The steps after the allocation. */
  get steps(): readonly Step[] {
    return this.#steps;
  }

  get recipe(): readonly Step[] {
    return [...this.#allocations, ...this.#steps];
  }

  /** The newest copy, to fall back on if the content changes all the time. */
  get lastCopy(): Step | null {
    return this.#lastCopy;
  }

  /** In the state `lost`, names the resource where the loss began. */
  get lostWith(): string | null {
    return this.#lostWith;
  }

  /** It comes from a running video or canvas, so a copy is of use only once that stops. */
  get streamed(): boolean {
    return this.#streamed;
  }

  /** Whether it holds an older copy that the app should have replaced by now. */
  expiredAt(frame: number): boolean {
    return frame > this.#expiresAfter;
  }

  /** It has new, empty storage. */
  allocated(allocation: Step): void {
    this.#allocations = [...this.#allocations.slice(0, 1), allocation];
    this.#lastCopy = null;
    this.replaced();
  }

  /** All of it is being replaced, so nothing earlier matters. */
  replaced(): void {
    this.#state = 'recorded';
    this.#steps = NONE;
    this.#lostWith = null;
    this.#streamed = false;
    this.#expiresAfter = Infinity;
  }

  /** The CPU has written `rect`, or all of it if that is left out. Uploads that this hides are dropped. */
  uploaded(step: Step, rect?: Rect): void {
    if (!rect) {
      this.replaced();
      this.#lastCopy = null;
    }
    this.#steps = [...this.#steps.filter((old) => !(rect && old.rect && covers(rect, old.rect))), step];
  }

  setStreamed(streamed: boolean): void {
    this.#streamed = streamed;
  }

  /** The GPU has written it, and `step` gives all that it now holds. */
  recorded(step: Step): void {
    if (this.#state === 'lost') return;
    this.#state = 'recorded';
    this.#steps = [step];
  }

  /** The GPU has written it, and the recipe does not say what. */
  dirtied(): void {
    if (this.#state !== 'lost') this.#state = 'gpuDirty';
  }

  /** It has too many partial uploads to keep. */
  overflowed(): void {
    this.#steps = this.#steps.slice(0, 1);
    this.dirtied();
  }

  /** A read-back has arrived that is worth falling back on. */
  copied(copy: Step): void {
    this.#lastCopy = copy;
  }

  dropCopy(): void {
    this.#lastCopy = null;
  }

  /** A restore will give it older content. That counts as lost unless it is replaced by the frame `expiresAfter`. */
  rolledBack(steps: readonly Step[], expiresAfter = this.#expiresAfter): void {
    if (this.#state === 'lost') return;
    this.#state = 'recorded';
    this.#steps = steps;
    this.#expiresAfter = expiresAfter;
  }

  /** It went with a context, or was drawn from something that did. `label` names that. */
  lost(label: string): void {
    const first = this.#lostWith ?? label;
    this.replaced();
    this.#state = 'lost';
    this.#lostWith = first;
  }

  /** A restore has left it out. */
  postponed(): void {
    if (this.#state === 'recorded') this.#state = 'pending';
  }

  /** Its recipe has run, or the context that awaited it is gone. */
  resumed(): void {
    if (this.#state === 'pending') this.#state = 'recorded';
  }
}
