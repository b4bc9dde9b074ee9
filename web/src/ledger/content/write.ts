import type { Texture } from '../objects/texture.ts';
import type { Replay } from '../replay.ts';

export interface Rect {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

/**
 * One step of a recipe: an allocation, an upload, a draw, or a copy that was read back. A step points at the steps it
 * builds on, so whatever a later clear, upload or copy makes needless is simply collected as garbage.
 */
export interface Write {
  /** Steps are replayed in this order. */
  readonly order: number;
  needs: readonly Write[];
  /** The longest chain of steps behind it, itself included. */
  readonly depth: number;
  /** Set if the step changes only this texture, and draws nothing. */
  readonly texture?: Texture;
  /** What an upload covers. */
  readonly rect?: Rect;
  /** What it keeps in memory. Several steps may share one. */
  readonly held?: Held;
  /** A later step depends on it as it is now. */
  shared?: boolean;
  /** False if it cannot give back what it first wrote. */
  whole?(): boolean;
  run(replay: Replay): void;
}

export interface Held {
  readonly bytes: number;
  /** It can change or die unseen, so the texture must be read back. */
  readonly fragile?: boolean;
  /** It was dropped, and `read` and then `decode` bring it back. */
  readonly absent?: boolean;
  /** While any of these is out, it must not be dropped. */
  loans?: number;
  read?(signal: AbortSignal): Promise<void>;
  decode?(): Promise<void>;
  /** Drops what those two brought. */
  release?(): void;
}

let written = 0;

export function newWrite(write: Omit<Write, 'order' | 'needs' | 'depth'> & Partial<Write>): Write {
  const { needs = [] } = write;
  let depth = 0;
  for (const need of needs) {
    need.shared = true;
    depth = Math.max(depth, need.depth);
  }
  return { order: ++written, depth: depth + 1, ...write, needs };
}

/** The given steps and all that they build on, oldest first. */
export function closure(roots: Iterable<Write>): Write[] {
  const found = new Set(roots);
  for (const write of found) for (const need of write.needs) found.add(need);
  return [...found].sort((a, b) => a.order - b.order);
}

export function covers(outer: Rect, inner: Rect): boolean {
  return (
    outer.x <= inner.x &&
    outer.y <= inner.y &&
    outer.x + outer.width >= inner.x + inner.width &&
    outer.y + outer.height >= inner.y + inner.height
  );
}
