// Recovery for an unchanged page on any engine: the script behind the `watch` option, or behind a `<script>` tag.
import { PageWatcher } from './adapters/watch/page-watcher.ts';
import { guardRegistry } from './gpu/guard-registry.ts';
import { installGuard } from './gpu/install-guard.ts';
import { isEnabled } from './view/enabled.ts';
import { onLegacyBundle } from './view/legacy-runtime.ts';
import { page } from './view/page.ts';

// A guard that is here already belongs to a page that looks after itself.
if (isEnabled() && typeof OffscreenCanvas !== 'undefined' && !guardRegistry().installed) {
  const watcher = new PageWatcher();
  page().watcher = watcher;
  installGuard((guarded, offscreen) => watcher.onGuarded(guarded, offscreen));
  onLegacyBundle(() => {
    watcher.stop();
    guardRegistry().disabled = true;
  });
}
