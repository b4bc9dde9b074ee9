//! The lifetime of a page, and of the outages that span pages.

use std::mem::{replace, take};

use super::Component;
use super::frames::Frame;
use super::reload::Phase;
use crate::host::{Incident, Outcome, ReviveEvent};
use crate::limits::RETIRED_DOCUMENTS_MAX;
use crate::log::{Fields, Name, shorten};
use crate::outbox::Outbox;
use crate::site::web_url;
use crate::state::{Cause, Quality, Step};

/// One load of the main frame, with all the frames in it.
pub struct Document {
    pub epoch: u32,
    /// `None` while only subframes have called.
    pub main: Option<Frame>,
    /// Its `onPageBegin` has come, so the next one is another page's.
    pub has_begun: bool,
    pub resumed: bool,
}

#[derive(Clone, Copy)]
pub enum EndReason {
    /// Another page took its place.
    Retired,
    Died(Cause),
    Released,
}

impl Component {
    /// Whether a call from this frame belongs to the current document. A subframe cannot name the page around it, but
    /// it loads after that page has begun.
    pub(super) fn joins_document(&self, frame: &Frame) -> bool {
        let Some(document) = &self.document else { return false };
        if frame.is_subframe {
            return !self.has_unmatched_load || self.views().any(|view| view.frame.id == frame.id);
        }
        document.main.as_ref().is_none_or(|main| main.id.is_some() && main.id == frame.id)
    }

    /// Makes the frame part of the current document, or of a new one.
    pub(super) fn admit(&mut self, out: &mut Outbox, frame: &Frame) {
        if !self.joins_document(frame) {
            self.begin_document(out);
        }
        if let Some(document) = self.document.as_mut().filter(|_| !frame.is_subframe)
            && document.main.replace(frame.clone()).is_none()
            && !self.clock.is_visible()
        {
            self.call_page(out, "setVisible(false)");
            self.schedule_trim(out);
        }
    }

    fn begin_document(&mut self, out: &mut Outbox) {
        self.end_document(out, EndReason::Retired);
        let epoch = out.next_page_epoch();
        self.document = Some(Document {
            epoch,
            main: None,
            has_begun: take(&mut self.has_unmatched_load),
            resumed: take(&mut self.has_died),
        });
        self.summary.pages += 1;
        // Whatever was thought of the last page, this one is running.
        (self.phase, self.pending_load, self.web.has_exited) = (Phase::Running, None, false);
        self.is_unsaved |= self.refused_url.take().is_some();
        self.logger.log(out, Name::PageOpen, self.page_fields());
    }

    pub(super) fn end_document(&mut self, out: &mut Outbox, reason: EndReason) {
        let Some(document) = self.document.take() else { return };
        self.trim_at = None;
        let frames = document.main.iter().chain(self.subframes());
        for id in frames.filter_map(|frame| frame.id.clone()).collect::<Vec<_>>() {
            if self.retired_ids.len() == RETIRED_DOCUMENTS_MAX {
                self.retired_ids.pop_front();
            }
            self.retired_ids.push_back(id);
        }
        let (name, cause) = match reason {
            EndReason::Retired => (Name::PageRetired, None),
            EndReason::Died(cause) => (Name::PageDied, Some(cause)),
            EndReason::Released => (Name::PageReleased, None),
        };
        self.logger.log(out, name, Fields { page: Some(document.epoch), cause, ..Fields::default() });
        match cause {
            Some(cause) => self.begin_outages(out, cause),
            None => self.end_outages(out, Outcome::Abandoned),
        }
        for task in &mut self.tasks {
            task.view = None;
            if cause.is_none() && task.saved.take().is_some() {
                self.is_unsaved = true;
            }
        }
    }

    /// The page is gone, whether or not it had called the bridge. Its views are in an outage until the next one draws them.
    pub(super) fn begin_outages(&mut self, out: &Outbox, cause: Cause) {
        let now = self.now(out);
        self.has_died = true;
        self.covered = true;
        self.expects_document = false;
        for task in self.tasks.iter_mut().filter(|task| task.is_mounted() || task.saved.is_some()) {
            task.begin_outage(cause, now).step = Some(Step::Reload);
        }
        if self.tasks.iter().all(|task| task.outage.is_none()) {
            self.tasks[0].begin_outage(cause, now).step = Some(Step::Reload);
        }
    }

    /// `onPageBegin` may come before or after the page's `hello`, so a page that says `hello` is retired only by the
    /// next one's, or by a page of another origin.
    pub(super) fn page_begin(&mut self, out: &mut Outbox, url: &str) {
        // A new Web begins a blank page by itself.
        if self.precedes_load() || url == "about:blank" {
            return;
        }
        let was_awaited = self.pending_load.take().is_some();
        let Some(url) = web_url(url) else { return };
        let is_own = self.site.allows(&url.origin());
        let is_replaced = |document: &Document| match &document.main {
            Some(main) => main.id.is_none() || main.origin != url.origin(),
            None => document.has_begun,
        };
        if self.document.as_ref().is_some_and(is_replaced) {
            self.end_document(out, EndReason::Retired);
        }
        self.has_unmatched_load = self.document.as_mut().is_none_or(|it| replace(&mut it.has_begun, true));
        // The error page of a failed load begins too, under the URL that failed.
        let is_new_page = was_awaited || self.url.as_ref() != Some(&url);
        match self.phase {
            Phase::Down(_) if self.document.is_none() => self.phase = Phase::Running,
            Phase::Failed { .. } if is_new_page => self.phase = Phase::Running,
            _ => {}
        }
        self.watchdog.begin_load(self.now(out));
        self.is_hung = false;
        self.expects_document = is_own;
        self.follow_url(url.as_str());
        if !is_own {
            // A sign-in or a payment page must be seen.
            self.covered = false;
        }
    }

    pub(super) fn note_in_outages(&mut self, cause: Cause, detail: Option<&str>) {
        for outage in self.tasks.iter_mut().filter_map(|task| task.outage.as_mut()) {
            outage.note(cause, detail);
        }
    }

    pub(super) fn end_outages(&mut self, out: &mut Outbox, outcome: Outcome) {
        for index in 0..self.tasks.len() {
            self.end_outage(out, index, outcome);
        }
    }

    pub(super) fn end_outage(&mut self, out: &mut Outbox, index: usize, outcome: Outcome) {
        let now = self.now(out);
        let task = &mut self.tasks[index];
        let Some(outage) = task.outage.take() else { return };
        let incident = Incident {
            task_id: task.id.clone(),
            scene: outage.scene_key.or_else(|| Some(shorten(self.url.as_ref()?.path()).into())),
            renderer: task.renderer.clone(),
            cause: outage.cause,
            last_cause: Some(outage.last_cause).filter(|last| *last != outage.cause),
            resource: outage.resource,
            detail: outage.detail,
            outcome,
            step: outage.step.filter(|_| outcome == Outcome::Recovered),
            outage_ms: now - outage.since,
            rolled_back_ms: outage.rolled_back_ms,
            quality: task.view.as_ref().map_or(Quality::Poster, |view| view.quality),
            injected: outage.injected,
        };
        self.summary.count(&incident);
        out.emit(self.handle, ReviveEvent::from(incident));
    }
}
