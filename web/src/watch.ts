// The document-start script behind the `watch` option: recovery for a page that cannot be changed, on any engine.
import { PageWatcher } from './adapters/watch/page-watcher.ts';
import { guardRegistry } from './gpu/guard-registry.ts';
import { installGuard } from './gpu/install-guard.ts';
import { isEnabled } from './view/enabled.ts';
import { onLegacyBundle } from './view/legacy-runtime.ts';
import { page } from './view/page.ts';

// A guard that is here already belongs to a page that looks after itself.
if (isEnabled() && !guardRegistry().installed) {
  const watcher = new PageWatcher();
  page().watcher = watcher;
  installGuard((canvas) => watcher.onContext(canvas));
  onLegacyBundle(() => {
    watcher.stop();
    guardRegistry().disabled = true;
  });
}
