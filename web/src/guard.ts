// Import this before any context is made: `attach` can only bring back what the ledger has seen.
import { installGuard } from './gpu/install-guard.ts';
import { reportToOwner } from './gpu/worker-messages.ts';
import { isEnabled } from './view/enabled.ts';
import { page } from './view/page.ts';

export { type AttachOptions, attach } from './adapters/attach.ts';
export type { AppState, Cause, Change, Quality, State, View, ViewOptions } from './view/types.ts';

// On a server there is nothing to guard.
if (typeof HTMLCanvasElement !== 'undefined' && isEnabled()) {
  installGuard();
  page().watcher?.stop(undefined, true);
} else if (typeof OffscreenCanvas !== 'undefined' && isEnabled()) {
  installGuard((_, offscreen) => reportToOwner(offscreen));
}
