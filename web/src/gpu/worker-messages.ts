// What the guard in a worker posts to the worker's owner. It posts nothing until a context is lost.
import type { OffscreenContext } from './offscreen-context.ts';

export type WorkerState = 'lost' | 'restored' | 'failed';

export interface WorkerMessage {
  sceneRevive: WorkerState;
}

let lostContexts = 0;

export function reportToOwner(offscreen: OffscreenContext): void {
  let counted = false;
  // A shared or a service worker has no owner.
  const post = (sceneRevive: WorkerState): void => globalThis.postMessage?.({ sceneRevive } satisfies WorkerMessage);
  const end = (state: WorkerState): void => {
    if (counted) lostContexts--;
    if (state === 'failed' ? offscreen.feeds : counted && lostContexts === 0) post(state);
    counted = false;
  };
  offscreen.listener = {
    lost(): void {
      counted = offscreen.feeds === true;
      if (counted && lostContexts++ === 0) post('lost');
    },
    restored: () => end('restored'),
    failed: () => end('failed'),
  };
}
