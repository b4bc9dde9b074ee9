//! What an accepted report does to its view, the log and the incident.

use std::mem::take;
use std::sync::Arc;

use super::Component;
use super::task::View;
use crate::host::Outcome;
use crate::limits::Millis;
use crate::log::{Fields, Name, shorten};
use crate::outbox::Outbox;
use crate::state::{Cause, Place, Quality, State, Step};
use crate::wire::Report;

impl Component {
    pub(super) fn apply_report(&mut self, out: &mut Outbox, index: usize, report: Report) {
        let Some(view) = &mut self.tasks[index].view else { return };
        let place = Place { epoch: report.context_epoch, state: report.state };
        let moves = !view.has_reported || place > view.place;
        if report.state == State::Ready && take(&mut view.awaits_camera) {
            self.log_resume(out, index, place.epoch, report.camera_kept);
        }
        self.shown_index = index;
        self.tasks[index].move_to(report.area);
        if let Some(renderer) = &report.renderer {
            self.tasks[index].renderer = Some(shorten(renderer).into());
        }
        self.count_drops(out, index, &report);
        if moves {
            self.advance(out, index, place, &report);
            self.track_incident(out, index, &report);
        } else {
            self.update_at_same_place(out, index, &report);
            self.change_cause(out, index, &report);
        }
        self.log_uncovered(out, index, &report);
        if report.state == State::Released {
            self.forget_left_view(index);
        }
        if report.state == State::Ready {
            self.save_selection(index, report.selected);
        }
    }

    fn count_drops(&mut self, out: &mut Outbox, index: usize, report: &Report) {
        let page = self.page_epoch();
        let task = &mut self.tasks[index];
        let (Some(view), Some(total)) = (&mut task.view, report.late_drops) else { return };
        // The total never falls, so a doubled report counts nothing twice.
        let count = total.saturating_sub(view.late_drops);
        if count > 0 {
            view.late_drops = total;
            self.summary.late_drops = self.summary.late_drops.saturating_add(count);
            let fields = Fields {
                page,
                callback_epoch: report.callback_epoch,
                active: Some(report.context_epoch),
                count: Some(count).filter(|count| *count > 1),
                ..Fields::default()
            };
            self.logger.log_for(out, &task.id, Name::DropStale, fields);
        }
    }

    fn advance(&mut self, out: &mut Outbox, index: usize, place: Place, report: &Report) {
        let (now, page) = (self.now(out), self.page_epoch());
        let task = &mut self.tasks[index];
        let Some(view) = &mut task.view else { return };
        let is_commit = place.state == State::Ready;
        let keeps_cause = place.epoch == view.place.epoch && place.state < State::Ready;
        view.cause = report.cause.or(view.cause.filter(|_| keeps_cause));
        view.detail = report.detail.clone();
        (view.place, view.since, view.stuck, view.has_reported) = (place, now, false, true);
        view.quality = report.quality.unwrap_or(view.quality);
        view.leak_delta = report.leak_delta.or(view.leak_delta);
        view.resources = report.resources.or(view.resources);
        if let Some(selected) = &report.selected {
            view.selected = selected.clone();
        }
        let restore_ms = report.restore_ms.map(|ms| (ms.abs() * 1000.0).round() / 1000.0);
        if is_commit {
            view.has_been_ready = true;
            view.restore_ms = restore_ms;
            self.summary.commits = self.summary.commits.saturating_add(1);
        }
        if task.last_epoch.replace(place.epoch) != Some(place.epoch) {
            self.is_unsaved = true;
        }

        let resources = report.resources.filter(|_| is_commit);
        let fields = Fields {
            page,
            epoch: Some(place.epoch),
            selected: view.selected.clone().filter(|_| is_commit),
            restore_ms,
            rolled_back_ms: rolled_back_ms(report),
            leak_delta: report.leak_delta,
            objects: resources.map(|counts| counts.objects),
            materials: resources.map(|counts| counts.materials),
            textures: resources.map(|counts| counts.textures),
            targets: resources.map(|counts| counts.targets),
            bytes: resources.map(|counts| counts.bytes),
            cause: report.cause,
            quality: Some(view.quality)
                .filter(|quality| *quality == Quality::Poster || (is_commit && *quality != Quality::Full)),
            step: report.step,
            rebuilt: report.rebuilt.filter(|rebuilt| *rebuilt),
            injected: report.injected.filter(|injected| *injected),
            detail: report.detail.clone(),
            ..Fields::default()
        };
        self.logger.log_state(out, task, place.state, fields);
    }

    fn log_uncovered(&mut self, out: &mut Outbox, index: usize, report: &Report) {
        let page = self.page_fields();
        let task = &mut self.tasks[index];
        let is_news = |view: &&mut View| report.uncovered.is_some() && view.uncovered != report.uncovered;
        let Some(view) = task.view.as_mut().filter(is_news) else { return };
        view.uncovered = report.uncovered.clone();
        let fields = Fields { epoch: Some(report.context_epoch), detail: report.uncovered.clone(), ..page };
        self.logger.log_for(out, &task.id, Name::Uncovered, fields);
    }

    /// A report at the same place commits nothing.
    fn update_at_same_place(&mut self, out: &mut Outbox, index: usize, report: &Report) {
        let here = Fields { epoch: Some(report.context_epoch), ..self.page_fields() };
        let task = &mut self.tasks[index];
        let Some(view) = &mut task.view else { return };
        view.resources = report.resources.or(view.resources);
        if let Some(selected) = report.selected.as_ref().filter(|selected| **selected != view.selected) {
            view.selected = selected.clone();
            self.logger.log_for(out, &task.id, Name::Select, Fields { selected: selected.clone(), ..here.clone() });
        }
        if report.leak_delta > view.leak_delta {
            view.leak_delta = report.leak_delta;
            if report.leak_delta > Some(0) {
                self.logger.log_for(out, &task.id, Name::Leak, Fields { leak_delta: report.leak_delta, ..here });
            }
        }
    }

    /// A parked view that is woken and finds no context is still BLOCKED, but now it is waited for.
    /// A step down the fallback chain is logged too, even for the same cause.
    fn change_cause(&mut self, out: &mut Outbox, index: usize, report: &Report) {
        let (now, page) = (self.now(out), self.page_fields());
        let task = &mut self.tasks[index];
        let quality = report.quality.filter(|quality| task.view.as_ref().is_some_and(|view| view.quality != *quality));
        let has_changed = |view: &&mut View| {
            report.state < State::Ready
                && report.cause.is_some_and(|cause| view.cause != Some(cause) || quality.is_some())
        };
        let Some(view) = task.view.as_mut().filter(has_changed) else { return };
        (view.cause, view.detail, view.since, view.stuck) = (report.cause, report.detail.clone(), now, false);
        view.quality = quality.unwrap_or(view.quality);
        let (epoch, state) = (Some(report.context_epoch), Some(report.state));
        let fields = Fields { epoch, state, quality, cause: report.cause, detail: report.detail.clone(), ..page };
        self.logger.log_for(out, &task.id, Name::Cause, fields);
        self.track_incident(out, index, report);
    }

    fn track_incident(&mut self, out: &mut Outbox, index: usize, report: &Report) {
        let (now, is_short_form) = (self.now(out), self.is_short_form());
        let task = &mut self.tasks[index];
        let Some(view) = &task.view else { return };
        let awaits_reload = view.reload_cause().is_some();
        let is_intended = view.cause.is_some_and(Cause::is_intended);
        let is_fault = match report.state {
            State::Lost | State::Blocked => !is_intended,
            // A view that is being parked is QUIESCED too, but the short form may skip LOST.
            State::Quiesced => !is_intended && (is_short_form || view.cause.is_some()),
            State::Failed => true,
            _ => false,
        };
        if is_fault {
            task.begin_outage(view.cause.unwrap_or(Cause::ContextLost), now);
        }
        if let Some(outage) = &mut task.outage {
            if let Some(cause) = report.cause.filter(|cause| !cause.is_intended()) {
                outage.note(cause, report.detail.as_deref());
            }
            outage.injected |= report.injected == Some(true);
            outage.rolled_back_ms = rolled_back_ms(report);
            if outage.step != Some(Step::Reload) {
                outage.step = report.step.or(outage.step);
            }
        }
        match report.state {
            State::Ready => self.end_outage(out, index, Outcome::Recovered),
            State::Failed if !awaits_reload => self.end_outage(out, index, Outcome::Failed),
            State::Released => self.end_outage(out, index, Outcome::Abandoned),
            _ => {}
        }
    }

    /// The page has gone on to a route without this view, so a death there must not bring its poster back.
    fn forget_left_view(&mut self, index: usize) {
        let task = &mut self.tasks[index];
        if task.view.as_ref().is_some_and(|view| view.has_been_ready) && task.saved.take().is_some() {
            self.is_unsaved = true;
        }
    }

    /// A page may die between a tap and its next checkpoint.
    fn save_selection(&mut self, index: usize, selected: Option<Option<String>>) {
        if let (Some(saved), Some(selected)) = (&mut self.tasks[index].saved, selected)
            && saved.checkpoint.selected != selected
        {
            Arc::make_mut(saved).checkpoint.selected = selected;
            self.is_unsaved = true;
        }
    }
}

/// Rounded up, so that a loss of work never reads as none.
fn rolled_back_ms(report: &Report) -> Option<Millis> {
    report.rolled_back_ms.filter(|ms| *ms > 0.0 && report.state == State::Ready).map(|ms| ms.ceil() as Millis)
}
