import type { Retained } from '../memory/retained.ts';
import { type Command, dataOf } from '../replay/commands.ts';
import type { Rect } from '../webgl/rect.ts';

/** About what the objects of a step take, beside its data. */
export const STEP_BYTES = 512;

let made = 0;

/**
 * One step of a recipe: an allocation, an upload, a draw, or a copy that was read back. A step points at the steps it
 * builds on, so whatever a later clear, upload or copy makes needless is simply collected as garbage.
 */
export class Step {
  /** Steps are replayed in this order. */
  readonly order = ++made;
  command: Command;
  needs: readonly Step[];
  /** Set if it writes one buffer or subresource from the CPU, and says which part. */
  rect: Rect | undefined;
  /** How its bytes are laid out, if later bytes of the same layout can be folded into them. */
  encoding = 0;
  /** When the last write that it holds was made. */
  at = 0;
  /** A later step depends on it as it is now. */
  shared = false;
  /** Its data may be gone at a loss, or was never kept, so a read-back must take its place soon. */
  provisional = false;
  /** What the longest log of GPU work behind it keeps in memory. */
  logBytes = 0;
  /** Data that will soon be replaced, and that the first log to depend on it will then keep alive. */
  unclaimedBytes = 0;
  /** Set for a partial upload: what it takes, and what it and those before it since the last whole step take. */
  ownBytes = 0;
  patchBytes = 0;

  constructor(command: Command, needs: readonly Step[] = [], rect?: Rect) {
    this.command = command;
    this.needs = needs;
    this.rect = rect;
    for (const need of needs) {
      need.shared = true;
      if (need.logBytes > this.logBytes) this.logBytes = need.logBytes;
    }
  }

  /** A read-back has arrived that gives all that this step and those behind it gave. */
  becomeCopy(command: Command, allocations: readonly Step[], encoding: number): void {
    this.command = command;
    this.needs = allocations;
    this.encoding = encoding;
    this.ownBytes = 0;
  }
}

/** What builds on this cannot be replayed. */
export const UNKNOWN = new Step({ kind: 'unknown' });

/** The given steps and all that they build on, in no order. */
export function* walk(roots: Iterable<Step>): Generator<Step> {
  const found = new Set(roots);
  for (const step of found) {
    for (const need of step.needs) found.add(need);
    yield step;
  }
}

/** The same, oldest first. */
export function withNeeds(roots: Iterable<Step>): Step[] {
  return [...walk(roots)].sort((a, b) => a.order - b.order);
}

export function retainedBy(steps: readonly Step[]): Retained[] {
  return [...new Set(steps.flatMap(({ command }) => dataOf(command)))];
}
