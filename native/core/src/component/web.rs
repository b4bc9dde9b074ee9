//! What is known of the ArkWeb component itself. It outlives a page for which the Web is reused.

use std::collections::BTreeSet;

use url::Url;

use crate::authority::Event;
use crate::host::{Hook, StartScript};
use crate::limits::{Millis, OWN_RELOAD_WAIT_MS};
use crate::site::web_url;

#[derive(Clone, Default)]
pub struct Web {
    /// Its controller can be called.
    pub is_attached: bool,
    /// Its render process has ended, and no page has begun since.
    pub has_exited: bool,
    /// What it was given for `javaScriptOnDocumentStart`.
    pub scripts: Option<Vec<StartScript>>,
    /// The hooks that the app has connected, and those that the log has named as missing.
    pub hooks: BTreeSet<Hook>,
    pub missing_hooks: BTreeSet<Hook>,
    shown_url: Option<Url>,
    own_reload: OwnReload,
}

/// After a normal exit of its render process, ArkWeb reloads the page when it is next shown.
#[derive(Clone, Copy, Default)]
enum OwnReload {
    #[default]
    None,
    /// It has yet to be hidden.
    Later,
    /// It comes before this visible time, if at all.
    Before(Millis),
}

impl Web {
    pub fn has(&self, hook: Hook) -> bool {
        self.hooks.contains(&hook)
    }

    pub fn living_url(&self) -> Option<&Url> {
        self.shown_url.as_ref().filter(|_| !self.has_exited)
    }

    pub fn observe(&mut self, event: &Event) {
        match event {
            Event::Hooked(hook) => _ = self.hooks.insert(*hook),
            Event::CurrentUrl(url) => self.shown_url = web_url(url),
            Event::PageBegin { url } => {
                self.hooks.insert(Hook::OnPageBegin);
                (self.shown_url, self.has_exited) = (web_url(url), false);
            }
            Event::RenderExited { reason } => {
                self.has_exited = true;
                // ArkWeb tells of a normal exit as an abnormal one.
                if reason == "abnormal" {
                    self.own_reload = OwnReload::Later;
                }
            }
            _ => {}
        }
    }

    pub fn remove(&mut self) {
        (self.is_attached, self.has_exited, self.own_reload) = (false, true, OwnReload::None);
    }

    pub fn note_hidden(&mut self, now: Millis) {
        if let OwnReload::Later = self.own_reload {
            self.own_reload = OwnReload::Before(now + OWN_RELOAD_WAIT_MS);
        }
    }

    /// A reload of ours waits until then, or ArkWeb's would replace it.
    pub fn own_reload_ends(&self) -> Millis {
        if let OwnReload::Before(at) = self.own_reload { at } else { 0 }
    }

    /// Whether a navigation of the main frame is ArkWeb's own reload, which comes once.
    pub fn take_own_reload(&mut self, now: Millis, url: &str) -> bool {
        let is_own = now < self.own_reload_ends() && self.shown_url.is_some() && self.shown_url == web_url(url);
        if is_own {
            self.own_reload = OwnReload::None;
        }
        is_own
    }

    /// The next page has another clock, which starts at 0.
    pub fn for_next_page(&self, now: Millis) -> Self {
        let mut web = self.clone();
        if let OwnReload::Before(at) = &mut web.own_reload {
            *at = at.saturating_sub(now);
        }
        web
    }
}
