//! The deadlines of a component: probing a silent page, marking a stuck view, and clearing the strikes.

use super::Component;
use super::reload::Phase;
use super::task::View;
use crate::host::{EffectKind, Hook, Outcome};
use crate::limits::*;
use crate::log::{Fields, Name};
use crate::outbox::Outbox;
use crate::state::Cause;

/// What is known of the page's health. Times are visible time.
#[derive(Default)]
pub struct Watchdog {
    pub loading: bool,
    loaded_at: Option<Millis>,
    responded_at: Millis,
    probed_at: Option<Millis>,
    healthy_since: Option<Millis>,
}

impl Watchdog {
    pub fn begin_load(&mut self, now: Millis) {
        *self = Self { loading: true, responded_at: now, ..Self::default() };
    }

    pub fn note_call(&mut self) {
        self.loading = false;
    }
}

#[derive(Clone, Copy)]
enum Timer {
    Probe,
    DeclareHung,
    AskReload,
    AddWeb,
    GiveUpLoad,
    MarkStuck,
    Uncover,
    DeclareNoView,
    ClearStrikes,
}

impl Component {
    pub(super) fn page_end(&mut self, out: &mut Outbox) {
        if !self.web.has(Hook::OnPageBegin) {
            self.expect_hook(out, Hook::OnPageBegin);
            self.pending_load = None;
        }
        self.watchdog.loading = false;
        self.watchdog.loaded_at = Some(self.now(out));
    }

    pub(super) fn probe(&mut self, out: &mut Outbox) {
        if self.phase == Phase::Running && self.watchdog.probed_at.is_none() {
            self.watchdog.probed_at = Some(self.now(out));
            out.effect(EffectKind::Probe, self.handle, "1");
        }
    }

    /// The page has answered a probe or called the bridge.
    pub(super) fn note_response(&mut self, out: &mut Outbox) {
        self.watchdog.responded_at = self.now(out);
        (self.watchdog.probed_at, self.is_hung) = (None, false);
        if matches!(self.phase, Phase::Down(reload) if reload.cause == Cause::Hung && !reload.terminated) {
            self.cancel_reload(out);
        }
    }

    /// Runs after each event: brings the phase, the cover, the timers and the file up to date.
    pub(super) fn reconcile(&mut self, out: &mut Outbox) {
        let reload_cause = self.views().find_map(View::reload_cause);
        match (&self.phase, reload_cause) {
            (Phase::Running, Some(cause)) => self.schedule_reload(out, cause, None),
            (Phase::Down(reload), None) if reload.cause.needs_reload() && self.document.is_some() => {
                self.cancel_reload(out)
            }
            _ => {}
        }
        if self.views().any(View::is_settled) {
            self.covered = false;
        }
        let is_healthy = self.phase == Phase::Running && !self.awaits_report() && !self.views().any(View::has_failed);
        let now = self.now(out);
        self.watchdog.healthy_since = is_healthy.then(|| self.watchdog.healthy_since.unwrap_or(now));
        if self.clock.is_visible() {
            while let Some((timer, _)) = self.next_timer().filter(|(_, at)| *at <= now) {
                self.fire(out, timer);
            }
        } else {
            self.web.note_hidden(now);
        }
        self.write_file(out);
        self.needs_render = true;
    }

    pub fn tick(&mut self, out: &mut Outbox) {
        if self.logger.deadline.is_some_and(|at| at <= out.now.steady) {
            self.logger.report_suppressed(out);
        }
        if matches!(self.phase, Phase::Reading { until } if until <= out.now.steady) {
            self.disk_failed(out, "read: no answer in time".into());
            self.start(out, None);
        }
        self.trim_if_due(out);
        self.reconcile(out);
    }

    /// In steady time.
    pub fn next_deadline(&self) -> Option<Millis> {
        let timer = self.next_timer().and_then(|(_, at)| self.clock.steady_time_of(at));
        let read = if let Phase::Reading { until } = self.phase { Some(until) } else { None };
        [timer, read, self.trim_at, self.logger.deadline].into_iter().flatten().min()
    }

    /// There is no heartbeat: only a page that is loading or recovering is watched.
    fn awaits_report(&self) -> bool {
        self.watchdog.loading || !self.views().all(View::is_settled)
    }

    fn has_lost_a_view(&self) -> bool {
        self.tasks.iter().any(|task| task.outage.as_ref().is_some_and(|outage| outage.had_view))
    }

    fn next_timer(&self) -> Option<(Timer, Millis)> {
        let watchdog = &self.watchdog;
        match self.phase {
            Phase::Down(reload) => return Some((Timer::AskReload, reload.ask_at.max(self.web.own_reload_ends()))),
            Phase::Recreating { at } => return Some((Timer::AddWeb, at)),
            Phase::Running if self.is_enabled() => {}
            _ => return None,
        }
        let load = self.pending_load.as_ref().map(|load| (Timer::GiveUpLoad, load.deadline));
        let silence = match watchdog.probed_at {
            // No page is there to answer.
            _ if load.is_some() && self.web.has_exited => None,
            Some(at) => Some((Timer::DeclareHung, at + PROBE_TIMEOUT_MS)),
            None => self.awaits_report().then_some((Timer::Probe, watchdog.responded_at + SILENCE_MS)),
        };
        let stuck = self.views().filter_map(View::stuck_at).min().map(|at| (Timer::MarkStuck, at));
        let silent_since = watchdog.loaded_at.filter(|_| self.document.is_none());
        let uncover_ms = if self.has_lost_a_view() { UNCOVER_MS } else { 0 };
        let uncover = silent_since.filter(|_| self.covered).map(|at| (Timer::Uncover, at + uncover_ms));
        let has_outage = self.tasks.iter().any(|task| task.outage.is_some());
        // Behind a sign-in page the view is still to come.
        let no_view = silent_since
            .filter(|_| has_outage && self.expects_document)
            .map(|at| (Timer::DeclareNoView, at + NO_VIEW_MS));
        let healthy_since = watchdog.healthy_since.filter(|_| self.strikes > 0 && watchdog.probed_at.is_none());
        let clear_strikes = healthy_since.map(|at| (Timer::ClearStrikes, at + HEALTHY_MS));
        [load, silence, stuck, uncover, no_view, clear_strikes].into_iter().flatten().min_by_key(|(_, at)| *at)
    }

    fn fire(&mut self, out: &mut Outbox, timer: Timer) {
        let now = self.now(out);
        match timer {
            Timer::Probe => self.probe(out),
            Timer::DeclareHung => {
                self.is_hung = true;
                self.schedule_reload(out, Cause::Hung, None);
            }
            Timer::AddWeb => self.add_web(out),
            Timer::GiveUpLoad => self.load_timed_out(out),
            Timer::AskReload => {
                if let Phase::Down(reload) = &mut self.phase {
                    (reload.asked, reload.ask_at) = (true, now + RELOAD_ASK_MS);
                    out.effect(EffectKind::AskReload, self.handle, "");
                }
            }
            Timer::MarkStuck => self.mark_stuck(out),
            Timer::Uncover => self.covered = false,
            Timer::DeclareNoView => self.declare_no_view(out),
            Timer::ClearStrikes => {
                self.strikes = 0;
                self.logger.log(out, Name::Healthy, self.page_fields());
            }
        }
    }

    /// Only a READY proves a recovery, and none has come. The page may work otherwise, so it is not covered again.
    fn declare_no_view(&mut self, out: &mut Outbox) {
        if self.has_lost_a_view() {
            self.logger.log(out, Name::NoView, Fields::default());
            self.end_outages(out, Outcome::Failed);
        } else {
            self.end_outages(out, Outcome::Unverified);
        }
    }

    /// A page that answers is not reloaded for being slow, but the log and the view model say where it stands.
    fn mark_stuck(&mut self, out: &mut Outbox) {
        let (now, page) = (self.now(out), self.page_fields());
        for (index, task) in self.tasks.iter_mut().enumerate() {
            if let Some(view) = task.view.as_mut().filter(|view| view.stuck_at().is_some_and(|at| at <= now)) {
                view.stuck = true;
                self.shown_index = index;
                let (epoch, state) = (Some(view.place.epoch), Some(view.place.state));
                let fields = Fields { epoch, state, cause: view.cause, ..page.clone() };
                self.logger.log_for(out, &task.id, Name::Stuck, fields);
            }
        }
    }
}
