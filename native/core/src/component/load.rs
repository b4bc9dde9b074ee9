//! One load of the page, from the app's word on its address until ArkWeb has begun it.

use url::{Position, Url};

use super::Component;
use super::reload::Phase;
use crate::host::{Effect, EffectKind, Hook};
use crate::limits::{LOAD_BEGIN_MS, Millis};
use crate::outbox::Outbox;
use crate::site::web_url;
use crate::state::Cause;
use crate::wire::to_json;

/// A load that is wanted, while ArkWeb still shows what it showed before.
pub struct PendingLoad {
    pub awaits: Awaited,
    /// In visible time. `loadUrl` can fail without a word.
    pub deadline: Millis,
}

#[derive(PartialEq)]
pub enum Awaited {
    /// `onControllerAttached` of the Web that replaces a hung one.
    NewWeb,
    /// The answer of the app's `prepareLoad`.
    Address,
    /// The end of the script that makes way for this URL.
    Script(Url),
    PageBegin,
}

impl Component {
    /// The first load. `cause` is the death that it follows, if any.
    pub(super) fn start(&mut self, out: &mut Outbox, cause: Option<Cause>) {
        self.phase = Phase::Running;
        if self.site.src.is_some() {
            self.load(out, cause);
        }
    }

    /// Where the page comes back. A product may have gone from the shop, or a token in its address have expired.
    pub(super) fn address(&self) -> Option<&Url> {
        self.site.src.as_ref().filter(|_| self.url == self.refused_url).or(self.url.as_ref())
    }

    pub(super) fn load(&mut self, out: &mut Outbox, cause: Option<Cause>) {
        let Some(url) = self.address().cloned() else {
            return self.give_up(out, Cause::LoadError, Some("no page of the app's origins was ever loaded".into()));
        };
        if self.web.has(Hook::PrepareLoad) {
            out.effects.push(Effect { cause, ..Effect::new(EffectKind::PrepareLoad, self.handle, url) });
            self.await_load(out, Awaited::Address);
        } else {
            self.navigate(out, url, false);
        }
    }

    pub(super) fn load_prepared(&mut self, out: &mut Outbox, url: &str, has_headers: bool) {
        if self.awaited() == Some(&Awaited::Address) {
            match web_url(url) {
                Some(url) => self.navigate(out, url, has_headers),
                None => self.load_error(out, "", "prepareLoad gave no http or https URL".into()),
            }
        }
    }

    /// The page has run a script to its end.
    pub(super) fn continue_load(&mut self, out: &mut Outbox) {
        if let Some(Awaited::Script(url)) = self.awaited() {
            out.effect(EffectKind::Load, self.handle, url.as_str());
            self.await_load(out, Awaited::PageBegin);
        }
    }

    pub(super) fn await_load(&mut self, out: &Outbox, awaits: Awaited) {
        let now = self.now(out);
        self.pending_load = Some(PendingLoad { awaits, deadline: now + LOAD_BEGIN_MS });
        self.phase = Phase::Running;
        self.watchdog.begin_load(now);
    }

    pub(super) fn awaited(&self) -> Option<&Awaited> {
        self.pending_load.as_ref().filter(|_| self.phase == Phase::Running).map(|load| &load.awaits)
    }

    /// ArkWeb has not been asked for this page yet, so what it tells is of the one before.
    pub(super) fn precedes_load(&self) -> bool {
        !self.is_attached()
            || (self.site.src.is_some() && matches!(self.phase, Phase::Reading { .. }))
            || self.awaited().is_some_and(|awaited| *awaited != Awaited::PageBegin)
    }

    /// The load stays pending, since on a slow network it may yet begin.
    pub(super) fn load_timed_out(&mut self, out: &mut Outbox) {
        let awaited = match self.awaited() {
            Some(Awaited::NewWeb) => "the new Web was not attached",
            Some(Awaited::Address) => "prepareLoad did not answer",
            _ => "the load did not begin",
        };
        self.give_up(out, Cause::LoadError, Some(format!("{awaited} within {} s", LOAD_BEGIN_MS / 1000)));
    }

    pub(super) fn load_error(&mut self, out: &mut Outbox, url: &str, detail: String) {
        // Another load has taken its place, or is about to.
        if detail.contains("ERR_ABORTED") || (!url.is_empty() && self.precedes_load()) {
            return;
        }
        self.pending_load = None;
        if self.bundle.is_some() {
            self.expect_hook(out, Hook::OnInterceptRequest);
        }
        // A link that fails while the page goes on running is left to the page.
        if self.phase == Phase::Running && (self.watchdog.loading || self.document.is_none()) {
            // After a redirect, the error page that begins next must be known for the one that failed.
            let failed = web_url(url);
            let has_failed = |own: &Url| failed.as_ref().is_some_and(|failed| is_same_request(own, failed));
            if !self.url.as_ref().is_some_and(has_failed) {
                self.follow_url(url);
            }
            if detail.starts_with("HTTP 4") {
                (self.refused_url, self.is_unsaved) = (self.url.clone().filter(has_failed), true);
            }
            self.give_up(out, Cause::LoadError, Some(detail));
        }
    }

    pub(super) fn current_url(&mut self, url: &str) {
        if self.pending_load.is_none() && !self.precedes_load() {
            self.follow_url(url);
        }
    }

    pub(super) fn follow_url(&mut self, url: &str) {
        let url = web_url(url).filter(|url| self.site.allows(&url.origin()));
        if url.is_some() && url != self.url {
            (self.url, self.is_unsaved) = (url, true);
        }
    }

    /// `loadUrl` only scrolls a living page whose URL differs in no more than its fragment.
    fn navigate(&mut self, out: &mut Outbox, url: Url, has_headers: bool) {
        let is_same_document = |shown: &&Url| url.fragment().is_some() && is_same_request(shown, &url);
        let move_to = |url: &str| format!("history.replaceState(null,'',{})", to_json(&url));
        let (kind, text) = match self.web.living_url().filter(is_same_document) {
            None => (EffectKind::Load, url.to_string()),
            // A script can send no headers, so it only moves the page to another URL.
            Some(_) if has_headers => {
                out.effect(EffectKind::Probe, self.handle, move_to("?scenerevive-reload"));
                return self.await_load(out, Awaited::Script(url));
            }
            Some(shown) if *shown == url => (EffectKind::Script, "location.reload()".into()),
            // An error page may not take that URL, but it can go there.
            Some(_) => {
                let (reload, target) = (format!("{};location.reload()", move_to(url.as_str())), to_json(&url.as_str()));
                (EffectKind::Script, format!("try{{{reload}}}catch{{location.replace({target})}}"))
            }
        };
        out.effect(kind, self.handle, text);
        self.await_load(out, Awaited::PageBegin);
    }
}

/// A request has no fragment.
fn is_same_request(a: &Url, b: &Url) -> bool {
    a[..Position::AfterQuery] == b[..Position::AfterQuery]
}
