import type { Retained } from '../memory/retained.ts';
import { type Command, dataOf } from '../replay/commands.ts';
import type { Rect } from '../webgl/rect.ts';

/**
 * One step of a recipe: an allocation, an upload, a draw, or a copy that was read back. A step points at the steps it
 * builds on, so whatever a later clear, upload or copy makes needless is simply collected as garbage.
 */
export interface Step<Does extends Command = Command> {
  /** Steps are replayed in this order. */
  readonly order: number;
  readonly command: Does;
  needs: readonly Step[];
  /** The longest chain of steps behind it, itself included. */
  depth: number;
  /** What an upload covers. */
  readonly rect: Rect | undefined;
  /** A later step depends on it as it is now. */
  shared: boolean;
}

let made = 0;

export function newStep<Does extends Command>(command: Does, needs: readonly Step[] = [], rect?: Rect): Step<Does> {
  let depth = 0;
  for (const need of needs) {
    need.shared = true;
    depth = Math.max(depth, need.depth);
  }
  return { order: ++made, command, needs, depth: depth + 1, rect, shared: false };
}

/** What builds on this cannot be replayed. */
export const UNKNOWN: Step = newStep({ kind: 'unknown' });

/** The given steps and all that they build on, oldest first. */
export function withNeeds(roots: Iterable<Step>): Step[] {
  const found = new Set(roots);
  for (const step of found) for (const need of step.needs) found.add(need);
  return [...found].sort((a, b) => a.order - b.order);
}

export function retainedBy(steps: readonly Step[]): Retained[] {
  return [...new Set(steps.flatMap(({ command }) => dataOf(command)))];
}
