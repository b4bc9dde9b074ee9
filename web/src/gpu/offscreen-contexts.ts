// All the contexts of a page or a worker that are restored with no view. A bundle can read this without the ledger.
import { pageGlobal } from '../dom/page-global.ts';
import { pageVisibility } from '../dom/visibility.ts';
import type { Epoch, Wait } from '../recovery/epoch.ts';
import { browserContextCap } from './context-pool.ts';

/** Chromium gives a context back one second after a crash. The rest is for the restore. */
const RESTORE_LIMIT_MS = 5000;

export interface OffscreenMember {
  /** It is lost, and expects its slot back. */
  readonly returning: boolean;
  /** When it was last used, or undefined if it must keep its slot. */
  readonly idleSince: number | undefined;
  park(): void;
  /** It is lost, and a view may draw from its canvas. */
  holdsViewsUp(): boolean;
  /** Asks for the context back. */
  outageEnded(): Promise<void>;
  reportFailure(why: string): void;
}

export const offscreenContexts = pageGlobal('offscreen-contexts', () => ({
  members: new Set<WeakRef<OffscreenMember>>(),
  /** Every WebGL context that the guard has seen, with a ledger or without. */
  natives: new Set<WeakRef<WebGL2RenderingContext>>(),
  /** They hear why a canvas that a view may draw from has no picture any more. */
  failureListeners: new Set<(why: string) => void>(),
}));

function living<T extends object>(refs: Set<WeakRef<T>>): T[] {
  for (const ref of refs) if (!ref.deref()) refs.delete(ref);
  return [...refs].map((ref) => ref.deref() as T);
}

/** Ends when each canvas that a view may draw from is back or has failed. Gives nothing if none is lost. */
export function awaitOffscreenContexts(epoch: Epoch): Promise<void> | undefined {
  const lost = living(offscreenContexts().members).filter((member) => member.holdsViewsUp());
  if (lost.length === 0) return undefined;
  const ended: Wait = (done) => {
    void Promise.all(lost.map((member) => member.outageEnded())).then(done);
    return () => {};
  };
  return epoch.wait(ended, pageVisibility().delay(RESTORE_LIMIT_MS)).then(() => {
    for (const member of lost) if (member.returning) member.reportFailure('its context did not come back');
    epoch.signal.throwIfAborted();
  });
}

/** Returns the undo. */
export function onOffscreenFailure(listener: (why: string) => void): () => void {
  const { failureListeners } = offscreenContexts();
  failureListeners.add(listener);
  return () => void failureListeners.delete(listener);
}

/**
 * Frees a slot if one more context would pass the browser's cap. The browser would evict the one that drew longest
 * ago, which may be a view at rest. Below the cap nothing is parked, since a parked context cannot answer a read.
 */
export function freeSlot(): void {
  const members = living(offscreenContexts().members);
  const alive = living(offscreenContexts().natives).filter((gl) => !gl.isContextLost());
  if (alive.length + members.filter(({ returning }) => returning).length < browserContextCap()) return;
  const idle = members.filter(({ idleSince }) => idleSince !== undefined);
  idle.sort((a, b) => Number(a.idleSince) - Number(b.idleSince))[0]?.park();
}
