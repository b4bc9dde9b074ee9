//! One view of the page: what outlives its documents, and what does not.

use std::mem::replace;
use std::sync::Arc;

use super::frames::Frame;
use crate::limits::{Millis, STUCK_MS};
use crate::log::shorten;
use crate::record::SavedCheckpoint;
use crate::state::{Cause, Place, Quality, State, Step};
use crate::wire::{Area, Resources};

pub struct Task {
    pub id: String,
    /// The last context epoch that was reported, by any document.
    pub last_epoch: Option<u32>,
    pub saved: Option<Arc<SavedCheckpoint>>,
    pub outage: Option<Outage>,
    /// Where the view was last seen, and the GPU that it drew on.
    pub area: Option<Area>,
    pub renderer: Option<String>,
    /// Set while the view is part of the current document.
    pub view: Option<View>,
}

/// An incident that has not ended.
pub struct Outage {
    pub cause: Cause,
    /// In visible time.
    pub since: Millis,
    pub step: Option<Step>,
    pub injected: bool,
    /// False for the death of a page that showed no view.
    pub had_view: bool,
    pub rolled_back_ms: Option<Millis>,
    pub scene_key: Option<String>,
    /// The latest cause, and what was said with it.
    pub last_cause: Cause,
    pub detail: Option<String>,
    pub resource: Option<String>,
}

impl Outage {
    pub fn note(&mut self, cause: Cause, detail: Option<&str>) {
        let detail = detail.map(|text| shorten(text).into_owned());
        if cause != replace(&mut self.last_cause, cause) {
            self.detail = None;
        }
        let text = if cause.names_resource() { &mut self.resource } else { &mut self.detail };
        *text = detail.or(text.take());
    }
}

pub struct View {
    pub frame: Frame,
    pub scene_key: Option<String>,
    /// LOADING at the answered epoch, until the first report.
    pub place: Place,
    pub has_reported: bool,
    pub has_been_ready: bool,
    /// When it came to its place, in visible time.
    pub since: Millis,
    pub stuck: bool,
    pub cause: Option<Cause>,
    pub detail: Option<String>,
    pub quality: Quality,
    pub selected: Option<String>,
    pub restore_ms: Option<f64>,
    pub late_drops: u32,
    pub leak_delta: Option<i32>,
    pub resources: Option<Resources>,
    /// What the log has last said to be uncovered.
    pub uncovered: Option<String>,
    /// It was handed a camera, and RESUME waits for READY to say what became of that.
    pub awaits_camera: bool,
    /// The last checkpoint could not hold the newest camera or state.
    pub has_unsaved: bool,
}

impl Task {
    pub fn new(id: String) -> Self {
        Self { id, last_epoch: None, saved: None, outage: None, area: None, renderer: None, view: None }
    }

    /// A new document or a remount is a step back, so it starts the next epoch.
    pub fn next_epoch(&self, first_epoch: u32) -> u32 {
        match &self.view {
            Some(view) if !view.has_reported => view.place.epoch,
            _ => self.last_epoch.map_or(first_epoch, |epoch| epoch.saturating_add(1)),
        }
    }

    pub fn begin_outage(&mut self, cause: Cause, now: Millis) -> &mut Outage {
        let had_view = self.is_mounted() || self.saved.is_some();
        let saved_key = self.saved.as_ref().and_then(|saved| saved.scene_key.as_deref());
        let scene_key = self.view.as_ref().map_or(saved_key, |view| view.scene_key.as_deref());
        let scene_key = scene_key.map(|key| shorten(key).into_owned());
        self.outage.get_or_insert(Outage {
            had_view,
            cause,
            since: now,
            step: None,
            injected: false,
            rolled_back_ms: None,
            scene_key,
            last_cause: cause,
            detail: None,
            resource: None,
        })
    }

    /// A view that has no layout for now keeps its last place.
    pub fn move_to(&mut self, area: Option<Area>) {
        self.area = area.filter(Area::is_plausible).or(self.area);
    }

    pub fn is_mounted(&self) -> bool {
        self.view.as_ref().is_some_and(|view| view.place.state != State::Released)
    }
}

impl View {
    pub fn new(frame: Frame, epoch: u32, quality: Quality, now: Millis) -> Self {
        Self {
            frame,
            scene_key: None,
            place: Place { epoch, state: State::Loading },
            has_reported: false,
            has_been_ready: false,
            since: now,
            stuck: false,
            cause: None,
            detail: None,
            quality,
            selected: None,
            restore_ms: None,
            late_drops: 0,
            leak_delta: None,
            resources: None,
            uncovered: None,
            awaits_camera: false,
            has_unsaved: false,
        }
    }

    pub fn is_settled(&self) -> bool {
        self.place.state.is_settled(self.cause)
    }

    pub fn has_failed(&self) -> bool {
        self.place.state == State::Failed
    }

    /// The cause for which the view asks to be reloaded.
    pub fn reload_cause(&self) -> Option<Cause> {
        self.cause.filter(|cause| self.has_failed() && cause.needs_reload())
    }

    pub fn stuck_at(&self) -> Option<Millis> {
        (!self.stuck && !self.is_settled()).then_some(self.since + STUCK_MS)
    }
}
