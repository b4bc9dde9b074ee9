//! What the app connects to its Web, and what it has forgotten to.

use strum::IntoEnumIterator;

use super::Component;
use super::load::Awaited;
use crate::host::{FileRequest, FoundFile, Hook, Reply, StartScript};
use crate::log::{Fields, Name};
use crate::outbox::Outbox;
use crate::site::Site;

const WATCH_RAWFILE: &str = "scenerevive/watch.js";
const DISABLE: &str = "globalThis[Symbol.for('scenerevive.disabled')] = true";
/// A service worker's requests miss `onInterceptRequest`, so it would come from the network, and serve that page.
const REFUSE_SERVICE_WORKERS: &str = "if (globalThis.ServiceWorkerContainer) ServiceWorkerContainer.prototype.register = \
    () => Promise.reject(new DOMException('SceneRevive: a bundled page can have no service worker', 'SecurityError'))";

impl Component {
    pub fn start_scripts(&mut self, src: &str) -> Result<Vec<StartScript>, String> {
        let scripts = self.scripts_for(&self.site.with_src(src)?);
        self.web.hooks.insert(Hook::JavaScriptOnDocumentStart);
        self.web.scripts = Some(scripts.clone());
        Ok(scripts)
    }

    pub fn candidates(&mut self, request: &FileRequest) -> Option<Vec<String>> {
        self.web.hooks.insert(Hook::OnInterceptRequest);
        self.bundle.as_ref()?.candidates(request, self.url.as_ref())
    }

    pub fn reply(&mut self, request: &FileRequest, file: Option<&FoundFile>) -> Option<Reply> {
        Some(self.bundle.as_mut()?.reply(request, file))
    }

    /// ArkWeb's own reload would pass `canReload` and `prepareLoad` by, or end a page that has come back already.
    pub fn blocks_load(&mut self, out: &Outbox, url: &str) -> bool {
        let now = self.now(out);
        self.is_enabled() && self.awaited() != Some(&Awaited::PageBegin) && self.web.take_own_reload(now, url)
    }

    pub(super) fn scripts_for(&self, site: &Site) -> Vec<StartScript> {
        let script = |text: &str, script_rules| StartScript { text: text.into(), rawfile: None, script_rules };
        if !self.is_enabled() {
            return vec![script(DISABLE, vec!["*".into()])];
        }
        let watch = StartScript { rawfile: Some(WATCH_RAWFILE), ..script("", site.script_rules()) };
        let no_workers = site.shadowed_origin().map(|origin| script(REFUSE_SERVICE_WORKERS, vec![origin]));
        self.watch.then_some(watch).into_iter().chain(no_workers).collect()
    }

    /// The app has built its Web with `WebHooks`, so each one that it has not asked for is missing.
    pub(super) fn check_hooks(&mut self, out: &mut Outbox) {
        for hook in Hook::iter().filter(|hook| !matches!(hook, Hook::PrepareLoad | Hook::RecreateWeb)) {
            self.expect_hook(out, hook);
        }
    }

    pub(super) fn expect_hook(&mut self, out: &mut Outbox, hook: Hook) {
        if !self.web.has(hook) && self.web.missing_hooks.insert(hook) {
            self.logger.log(out, Name::MissingHook, Fields { name: Some(hook.to_string()), ..Fields::default() });
        }
    }
}
