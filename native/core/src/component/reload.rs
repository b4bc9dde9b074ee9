//! The last steps of recovery: loading a dead page again, and knowing when to stop.

use super::Component;
use super::document::EndReason;
use super::load::Awaited;
use super::task::View;
use crate::host::{EffectKind, Hook, Outcome};
use crate::limits::*;
use crate::log::{Fields, Name};
use crate::outbox::Outbox;
use crate::state::{Cause, Quality};

#[derive(Clone, Debug, PartialEq)]
pub enum Phase {
    Detached,
    /// The checkpoint file is being read, until this steady time at the latest.
    Reading {
        until: Millis,
    },
    Running,
    Down(Reload),
    /// The Web of a hung page is gone, and a new one is made at this visible time.
    Recreating {
        at: Millis,
    },
    /// Only Retry loads the page again.
    Failed {
        cause: Cause,
        detail: Option<String>,
    },
}

/// A reload that is wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reload {
    pub cause: Cause,
    /// When `canReload` is asked next, in visible time.
    pub ask_at: Millis,
    pub asked: bool,
    pub held: bool,
    /// The render process has been asked to end.
    pub terminated: bool,
}

impl Reload {
    fn new(cause: Cause, ask_at: Millis) -> Self {
        Self { cause, ask_at, asked: false, held: false, terminated: false }
    }
}

impl Component {
    pub(super) fn render_exited(&mut self, out: &mut Outbox, reason: String) {
        let now = self.now(out);
        self.is_hung = false;
        match &mut self.phase {
            Phase::Running => {
                self.mark_dead(out, Cause::RenderExited);
                self.schedule_reload(out, Cause::RenderExited, Some(reason));
            }
            // This outage has had its strike.
            Phase::Down(reload) => {
                (reload.cause, reload.ask_at) = (Cause::RenderExited, now);
                self.mark_dead(out, Cause::RenderExited);
            }
            _ => {}
        }
    }

    pub(super) fn retry(&mut self, out: &mut Outbox) {
        let is_failed = matches!(self.phase, Phase::Failed { .. });
        let is_running = self.phase == Phase::Running;
        let needs_load = is_failed
            || (is_running && self.is_stuck_under_cover())
            || (is_running && self.is_short_form() && self.views().any(View::has_failed));
        self.logger.log(out, Name::Retry, self.page_fields());
        if needs_load {
            // Quality stays lowered, and the crash-loop guard allows a few more tries.
            self.strikes = self.strikes.min(STRIKES_TO_LOWER_QUALITY);
            self.mark_dead(out, Cause::Retry);
            self.await_reload(Cause::Retry, self.now(out));
        } else {
            self.call_page(out, "retry()");
        }
    }

    pub(super) fn reload_answer(&mut self, out: &mut Outbox, allowed: bool) {
        let (now, is_visible) = (self.now(out), self.clock.is_visible());
        let Phase::Down(reload) = &mut self.phase else { return };
        if !std::mem::take(&mut reload.asked) || !is_visible {
            return;
        }
        let (cause, terminated) = (reload.cause, reload.terminated);
        let fields = Fields { cause: Some(cause), ..Fields::default() };
        if !allowed {
            if !std::mem::replace(&mut reload.held, true) {
                self.logger.log(out, Name::ReloadHeld, fields);
            }
            return;
        }
        self.mark_dead(out, cause);
        if cause == Cause::Hung && self.terminate_hung && !terminated {
            self.logger.log(out, Name::Terminate, fields);
            out.effect(EffectKind::Terminate, self.handle, "");
            self.phase = Phase::Down(Reload { terminated: true, ..Reload::new(cause, now + TERMINATE_WAIT_MS) });
        } else if self.is_hung && self.web.has(Hook::RecreateWeb) {
            // A hung process reads no message and commits no load, but it ends with its last Web.
            self.logger.log(out, Name::Recreate, fields);
            out.effect(EffectKind::RemoveWeb, self.handle, "");
            self.web.remove();
            self.phase = Phase::Recreating { at: now + RECREATE_WAIT_MS };
        } else {
            self.reload(out, cause);
        }
    }

    pub(super) fn add_web(&mut self, out: &mut Outbox) {
        out.effect(EffectKind::AddWeb, self.handle, "");
        self.await_load(out, Awaited::NewWeb);
    }

    pub(super) fn reload(&mut self, out: &mut Outbox, cause: Cause) {
        self.summary.reloads += 1;
        let fields = Fields { cause: Some(cause), quality: Some(self.quality_ceiling()), ..Fields::default() };
        self.logger.log(out, Name::Reload, fields);
        self.load(out, Some(cause));
    }

    pub(super) fn quality_ceiling(&self) -> Quality {
        if self.strikes >= STRIKES_TO_LOWER_QUALITY { Quality::Reduced } else { Quality::Full }
    }

    pub(super) fn mark_dead(&mut self, out: &mut Outbox, cause: Cause) {
        if self.document.is_some() {
            self.end_document(out, EndReason::Died(cause));
        } else if cause != Cause::Retry {
            self.begin_outages(out, cause);
        }
    }

    /// Counts a death, and says whether the page gets another try.
    pub(super) fn count_death(
        &mut self,
        out: &mut Outbox,
        cause: Cause,
        detail: Option<String>,
        in_sight: bool,
    ) -> bool {
        debug_assert!(cause.is_death(), "{cause} is not among the causes of death");
        self.summary.deaths += 1;
        self.note_in_outages(cause, detail.as_deref());
        self.strikes = self.strikes.saturating_add(in_sight.into());
        let fields = Fields { cause: Some(cause), strikes: Some(self.strikes), detail, ..self.page_fields() };
        self.logger.log(out, Name::Down, fields);
        let may_reload = self.strikes < STRIKES_TO_FAIL;
        if !may_reload {
            self.mark_dead(out, cause);
            self.give_up(out, Cause::CrashLoop, Some(cause.to_string()));
        }
        may_reload
    }

    pub(super) fn schedule_reload(&mut self, out: &mut Outbox, cause: Cause, detail: Option<String>) {
        if self.count_death(out, cause, detail, self.clock.is_visible()) {
            let backoff = RELOAD_BACKOFF_MS * Millis::from(self.strikes.saturating_sub(1));
            self.await_reload(cause, self.now(out) + backoff);
        }
    }

    fn await_reload(&mut self, cause: Cause, ask_at: Millis) {
        self.phase = Phase::Down(Reload::new(cause, ask_at));
    }

    /// The page came back by itself before it could be reloaded.
    pub(super) fn cancel_reload(&mut self, out: &mut Outbox) {
        self.phase = Phase::Running;
        self.logger.log(out, Name::Mended, self.page_fields());
    }

    pub(super) fn give_up(&mut self, out: &mut Outbox, cause: Cause, detail: Option<String>) {
        self.end_document(out, EndReason::Retired);
        let fields = Fields { cause: Some(cause), detail: detail.clone(), ..Fields::default() };
        self.logger.log(out, Name::GaveUp, fields);
        self.note_in_outages(cause, detail.as_deref());
        self.end_outages(out, Outcome::Failed);
        self.phase = Phase::Failed { cause, detail };
        self.covered = true;
    }
}
