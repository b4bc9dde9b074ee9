// The one owner of what a buffer or a subresource holds, and of how it would come back. Callers say what happened.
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
  #head: Step | null = null;
  #lastCopy: Step | null = null;
  #lostWith: string | null = null;
  #streamed = false;
  #expiresAfter = Infinity;
  #rolledBackMs = 0;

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

  /** The last step after the allocation. It needs those before it. */
  get head(): Step | null {
    return this.#head;
  }

  get recipe(): readonly Step[] {
    return this.#head ? [...this.#allocations, this.#head] : this.#allocations;
  }

  /** The newest copy, to fall back on if the content changes all the time. */
  get lastCopy(): Step | null {
    return this.#lastCopy;
  }

  /** In the state `lost`, names the resource where the loss began. */
  get lostWith(): string | null {
    return this.#lostWith;
  }

  /** The app replaces it all the time, and the last upload was not kept. A copy is of use once that stops. */
  get streamed(): boolean {
    return this.#streamed;
  }

  /** How much older it is than what the app left there, until all of it is replaced. */
  get rolledBackMs(): number {
    return this.#rolledBackMs;
  }

  /** Whether it holds an older copy that the app should have replaced by now. */
  expiredAt(frame: number): boolean {
    return frame > this.#expiresAfter;
  }

  /** It has new, empty storage. */
  allocated(allocation: Step): void {
    this.#allocations = this.#allocations.length ? [this.#allocations[0], allocation] : [allocation];
    this.replaced();
  }

  /** All of it is being replaced, so nothing earlier matters. */
  replaced(): void {
    this.#state = 'recorded';
    this.#head = null;
    this.#lostWith = null;
    this.#streamed = false;
    this.#expiresAfter = Infinity;
    this.#rolledBackMs = 0;
  }

  /** The CPU has written all of it. */
  uploaded(step: Step): void {
    this.replaced();
    this.#head = step;
    if (!step.provisional) this.#lastCopy = null;
  }

  /** The CPU has written all of it, and that was not kept. The recipe goes on giving an earlier upload. */
  skipped(): void {
    const head = this.#head;
    this.replaced();
    this.#head = head;
    this.#state = 'gpuDirty';
    this.#streamed = true;
  }

  /** The CPU has written part of it, and `step` builds on the head. */
  patched(step: Step): void {
    if (this.reproducible) this.#head = step;
  }

  /** The last upload came from a source that will soon show something else. */
  streaming(): void {
    this.#streamed = true;
  }

  /** Part of it is about to be written. A step cannot build on an upload that was not kept. */
  beginPart(): void {
    if (this.#streamed) this.dirtied();
    this.#streamed = false;
  }

  /** The GPU has written it, or a read-back has begun, and `step` gives all that it now holds. */
  recorded(step: Step): void {
    if (this.#state === 'lost') return;
    this.#state = 'recorded';
    this.#head = step;
    this.#streamed = false;
  }

  /** It has been written, and the recipe does not say what. */
  dirtied(): void {
    if (this.#state !== 'lost') this.#state = 'gpuDirty';
  }

  /** A read-back has arrived that is worth falling back on. */
  copied(copy: Step): void {
    this.#lastCopy = copy;
  }

  dropCopy(): void {
    this.#lastCopy = null;
  }

  /** A restore will give it older content. That counts as lost unless it is replaced by the frame `expiresAfter`. */
  rolledBack(head: Step | null, ms: number, expiresAfter = this.#expiresAfter): void {
    if (this.#state === 'lost') return;
    this.#state = 'recorded';
    this.#head = head;
    this.#streamed = false;
    this.#rolledBackMs += ms;
    this.#expiresAfter = expiresAfter;
  }

  /** A restore will give it what its source shows by then, which may be something else. */
  approximated(): void {
    this.#rolledBackMs ||= 1;
  }

  /** The next restore answers only for what it loses itself. */
  rollbackReported(): void {
    this.#rolledBackMs = 0;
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
