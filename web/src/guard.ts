// Import this before any context is made: `attach` can only bring back what the ledger has seen.
import { installGuard } from './gpu/install-guard.ts';
import { page } from './view/page.ts';

// On a server there is nothing to guard.
if (typeof HTMLCanvasElement !== 'undefined') {
  installGuard();
  page().watcher?.stop();
}
