//! What the app's side draws. Only what has changed is sent, and the poster only while it is shown.

use std::cmp::Ordering;
use std::mem::take;
use std::sync::Arc;

use super::Component;
use super::reload::Phase;
use super::task::{Task, View};
use crate::host::{Cover, Effect, EffectKind, Stats, TrailEntry, ViewModel};
use crate::outbox::Outbox;
use crate::state::{Cause, State};
use crate::wire::Area;

/// What a line of text and a button need, as fractions of a phone's Web.
const MESSAGE_MIN_WIDTH: f64 = 0.4;
const MESSAGE_MIN_HEIGHT: f64 = 0.2;

impl Component {
    pub fn render(&mut self, out: &mut Outbox) {
        if !take(&mut self.needs_render) {
            return;
        }
        let view = self.view();
        let poster = self.covered_task().and_then(poster_of).filter(|_| view.cover != Cover::None).cloned();
        if poster != self.shown_poster {
            out.effect(EffectKind::Poster, self.handle, poster.as_deref().unwrap_or_default());
            self.shown_poster = poster;
        }
        if self.shown_view.as_ref() != Some(&view) {
            let effect = Effect::new(EffectKind::Render, self.handle, "");
            out.effects.push(Effect { view: Some(Box::new(view.clone())), ..effect });
            self.shown_view = Some(view);
        }
    }

    pub fn view(&self) -> ViewModel {
        let task = self.shown_task();
        let view = task.view.as_ref();
        let (state, cause, detail) = match (&self.phase, view) {
            (Phase::Failed { cause, detail }, _) => (State::Failed, Some(*cause), detail.clone()),
            (Phase::Down(reload), _) => (State::Lost, Some(reload.cause), None),
            (Phase::Recreating { .. }, _) => (State::Lost, Some(Cause::Hung), None),
            (_, view) => (
                view.map_or(State::Loading, |view| view.place.state),
                view.and_then(|view| view.cause).or(task.outage.as_ref().map(|outage| outage.cause)),
                view.and_then(|view| view.detail.clone()),
            ),
        };
        let cover = self.cover();
        let is_covered = cover != Cover::None;
        let area = self.covered_task().and_then(|task| task.area).filter(|_| is_covered);
        ViewModel {
            cover,
            poster_area: area,
            message_area: self.message_area(cover, area).filter(|_| is_covered),
            // Under a failed load lies an error page that is not for the user.
            has_backdrop: is_covered && (area.is_none() || matches!(self.phase, Phase::Failed { .. })),
            page_alive: self.document.is_some(),
            task_id: task.id.clone(),
            state,
            cause,
            detail,
            stuck: view.is_some_and(|view| view.stuck),
            page_epoch: self.page_epoch().unwrap_or_default(),
            context_epoch: view.map(|view| view.place.epoch).or(task.last_epoch).unwrap_or(self.first_epoch),
            quality: view.map_or(self.quality_ceiling(), |view| view.quality),
            selected: view.and_then(|view| view.selected.clone()),
            restore_ms: view.and_then(|view| view.restore_ms),
            leak_delta: view.and_then(|view| view.leak_delta),
            resources: view.and_then(|view| view.resources),
            late_drops: view.map_or(0, |view| view.late_drops),
            rejected: self.summary.rejected,
            strikes: self.strikes,
            trail_from: self.trail().next().map_or(0, |entry| entry.seq),
        }
    }

    pub fn trail(&self) -> impl Iterator<Item = &TrailEntry> {
        self.logger.trail.iter()
    }

    pub fn count_into(&self, stats: &mut Stats) {
        let checkpoints = self.tasks.iter().filter_map(|task| task.saved.as_ref());
        stats.components += 1;
        stats.documents += usize::from(self.document.is_some());
        stats.retired_documents += self.retired_ids.len();
        stats.tasks += self.tasks.len();
        stats.checkpoint_bytes += checkpoints.map(|saved| saved.checkpoint.bytes()).sum::<usize>();
        stats.trail_lines += self.logger.trail.len();
        stats.deadlines += usize::from(self.next_deadline().is_some());
    }

    /// The page answers but does not draw, and the poster hides it, so the user needs a way out.
    /// A BLOCKED view ends in FAILED by itself.
    pub(super) fn is_stuck_under_cover(&self) -> bool {
        self.covered && self.views().any(|view| view.stuck && view.place.state != State::Blocked)
    }

    fn cover(&self) -> Cover {
        match &self.phase {
            _ if !self.is_enabled() => Cover::None,
            Phase::Failed { .. } => Cover::Failed,
            // The page still works and shows its own poster, and the user may be finishing an order in it.
            Phase::Down(reload) if self.document.is_some() && reload.cause != Cause::Hung => Cover::None,
            Phase::Down(reload) if reload.held => Cover::Held,
            Phase::Down(_) => Cover::Recovering,
            _ if self.has_every_view_failed() || self.is_stuck_under_cover() => Cover::Failed,
            _ if self.covered => Cover::Recovering,
            _ => Cover::None,
        }
    }

    /// One failed view among working ones is left to the page.
    fn has_every_view_failed(&self) -> bool {
        self.views().any(View::has_failed) && self.views().all(|view| view.place.state >= State::Failed)
    }

    fn shown_task(&self) -> &Task {
        let focused = &self.tasks[self.shown_index];
        if focused.is_mounted() { focused } else { self.tasks.iter().find(|task| task.is_mounted()).unwrap_or(focused) }
    }

    /// The view that the cover stands for: of those with a poster, the one that is most in sight.
    fn covered_task(&self) -> Option<&Task> {
        let rank = |task: &&Task| (poster_of(task).is_some(), task.area.map_or(0.0, |area| area.visible_part().size()));
        let tasks = self.tasks.iter().filter(|task| task.is_mounted() || task.saved.is_some());
        tasks.rev().max_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(Ordering::Equal))
    }

    /// Words that do not fit the view would lie over the rest of the page, so only Retry and a dead page get them.
    fn message_area(&self, cover: Cover, area: Option<Area>) -> Option<Area> {
        let Some(visible) = area.map(Area::visible_part) else { return Some(Area::WHOLE) };
        if visible.width >= MESSAGE_MIN_WIDTH && visible.height >= MESSAGE_MIN_HEIGHT {
            return Some(visible);
        }
        (self.phase != Phase::Running || (cover == Cover::Failed && visible.size() > 0.0)).then_some(Area::WHOLE)
    }
}

fn poster_of(task: &Task) -> Option<&Arc<str>> {
    task.saved.as_ref()?.checkpoint.poster.as_ref()
}
