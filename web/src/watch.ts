// The document-start script behind the `watch` option: recovery for a page that cannot be changed, on any engine.

import { PageWatcher } from './adapters/watch/page-watcher.ts';
import { installGuard } from './gpu/install-guard.ts';
import { page } from './view/page.ts';

// A guard that is here already belongs to a page that looks after itself.
if (window === top && !page().guard) {
  page().watcher = new PageWatcher();
  installGuard();
}
