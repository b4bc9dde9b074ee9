//! The three methods of `RecoveryBridge`. Each finds every reason to refuse before it changes anything.

use std::mem::replace;
use std::sync::Arc;

use url::Origin;

use super::Component;
use super::frames::Frame;
use super::task::View;
use crate::authority::Method;
use crate::limits::FIRST_EPOCH_MAX;
use crate::log::{Fields, Name};
use crate::message::{self, CallError};
use crate::outbox::Outbox;
use crate::record::SavedCheckpoint;
use crate::site::web_url;
use crate::state::{Order, Place, Reason, State};
use crate::wire::{Acceptance, Checkpoint, CheckpointCall, Hello, Refusal, Report, Welcome, to_json};

/// What is known of a refused call, for its answer and its log line.
#[derive(Default)]
struct CallInfo {
    task: Option<usize>,
    page_epoch: Option<u32>,
    place: Option<Place>,
}

impl Component {
    pub fn call(
        &mut self,
        out: &mut Outbox,
        method: Method,
        frame_url: &str,
        message: Result<&str, CallError>,
    ) -> String {
        let mut info = CallInfo::default();
        let answer = self.check_origin(frame_url).and_then(|origin| match method {
            Method::Hello => self.hello(out, origin, message::read_hello(message?)?, &mut info),
            Method::Report => self.report(out, origin, message::read_report(message?)?, &mut info),
            Method::Checkpoint => self.checkpoint(out, &origin, message::read_checkpoint(message?)?, &mut info),
        });
        match answer {
            Ok(answer) => {
                self.expects_document = false;
                self.watchdog.note_call();
                self.note_response(out);
                self.reconcile(out);
                answer
            }
            Err(error) => self.refuse(out, error, &info),
        }
    }

    fn hello(
        &mut self,
        out: &mut Outbox,
        origin: Origin,
        hello: Hello,
        info: &mut CallInfo,
    ) -> Result<String, CallError> {
        let frame = Frame { id: Some(hello.document_id), origin, is_subframe: hello.subframe.unwrap_or_default() };
        let is_new = !self.joins_document(&frame);
        let index = match &hello.task_id {
            Some(task_id) => self.find_task(task_id)?,
            None => (self.tasks.iter().position(|task| is_new || !task.is_mounted()))
                .ok_or_else(|| CallError::new(Reason::ForeignTask, "each task id is in use"))?,
        };
        info.task = Some(index);
        let is_impersonated = |known: &Frame| known.id == frame.id && known.origin != frame.origin;
        if self.main_frame().into_iter().chain(self.subframes()).any(is_impersonated) {
            return Err(Reason::ForeignOrigin.into());
        }
        if frame.id.as_ref().is_some_and(|id| self.retired_ids.contains(id)) {
            return Err(Reason::StalePage.into());
        }
        self.admit(out, &frame);
        if frame.is_subframe {
            self.greet_subframe(out, &frame);
        }

        let context_epoch = self.tasks[index].next_epoch(self.first_epoch);
        let resumed = self.add_view(out, index, frame, context_epoch, hello.scene_key);
        let task = &self.tasks[index];
        Ok(to_json(&Welcome {
            accepted: true,
            task_id: task.id.clone(),
            page_epoch: self.page_epoch().unwrap_or_default(),
            context_epoch,
            quality: self.quality_ceiling(),
            resumed,
            checkpoint: task.saved.as_ref().filter(|_| resumed).map(|saved| saved.checkpoint.clone()),
        }))
    }

    /// Makes the view part of the document, and says whether it resumes a dead one.
    fn add_view(
        &mut self,
        out: &mut Outbox,
        index: usize,
        frame: Frame,
        epoch: u32,
        scene_key: Option<String>,
    ) -> bool {
        let (now, quality, page) = (self.now(out), self.quality_ceiling(), self.page_fields());
        let Some(document) = &self.document else { return false };
        let task = &mut self.tasks[index];
        let mismatch = task.saved.as_ref().and_then(|saved| {
            let is_other_origin = saved.origin != frame.origin.ascii_serialization();
            is_other_origin.then_some("another origin").or((saved.scene_key != scene_key).then_some("another sceneKey"))
        });
        if let Some(mismatch) = mismatch {
            task.saved = None;
            self.is_unsaved = true;
            let fields = Fields { detail: Some(mismatch.into()), ..page.clone() };
            self.logger.log_for(out, &task.id, Name::CheckpointDropped, fields);
        }
        let is_first = task.view.is_none();
        let said_hello = frame.id.is_some();
        let view = task.view.get_or_insert_with(|| View::new(frame.clone(), epoch, quality, now));
        (view.frame, view.scene_key) = (frame, scene_key);
        let resumed = document.resumed && mismatch.is_none() && !view.has_been_ready;
        if resumed && is_first {
            // Neither a watched page nor one in the short form can be given its camera.
            view.awaits_camera = said_hello && task.saved.as_ref().is_some_and(|saved| saved.has_camera());
            if !view.awaits_camera {
                self.log_resume(out, index, epoch, Some(false));
            }
        }
        resumed
    }

    /// `camera_kept` is the page's word on its frame. The runtime of release 0.1.0 gives none.
    pub(super) fn log_resume(&mut self, out: &mut Outbox, index: usize, epoch: u32, camera_kept: Option<bool>) {
        let task = &self.tasks[index];
        let has_camera = task.saved.as_ref().is_some_and(|saved| saved.has_camera());
        let camera = match camera_kept {
            Some(true) if has_camera => "kept",
            None if has_camera => "unchecked",
            _ => "lost",
        };
        let fields = Fields {
            epoch: Some(epoch),
            quality: Some(self.quality_ceiling()),
            camera: Some(camera.into()),
            detail: (self.watch && !has_camera).then(|| "a watched page starts from its own camera".into()),
            ..self.page_fields()
        };
        self.logger.log_for(out, &task.id, Name::Resume, fields);
    }

    fn report(
        &mut self,
        out: &mut Outbox,
        origin: Origin,
        report: Report,
        info: &mut CallInfo,
    ) -> Result<String, CallError> {
        let index = self.find_task(&report.task_id)?;
        let place = Place { epoch: report.context_epoch, state: report.state };
        *info = CallInfo { task: Some(index), page_epoch: report.page_epoch, place: Some(place) };

        let awaits_main = self.document.is_some() && self.main_frame().is_none() && !self.tasks[index].is_mounted();
        let starts_document = report.page_epoch.is_none() && (self.expects_document || awaits_main);
        if !starts_document {
            self.check_page(index, &origin, report.page_epoch)?;
        }
        match self.tasks[index].view.as_ref().filter(|_| !starts_document) {
            Some(view) => match view.place.order(place) {
                Order::Ahead | Order::Same => {}
                Order::StaleState => return Err(Reason::StaleState.into()),
                Order::StaleEpoch => return Err(Reason::StaleEpoch.into()),
                Order::TooFarAhead => return Err(Reason::EpochAhead.into()),
            },
            None if !starts_document && !self.is_short_form() => return Err(Reason::NoHello.into()),
            None if place.epoch > FIRST_EPOCH_MAX => return Err(Reason::EpochAhead.into()),
            None => {
                let frame = Frame { id: None, origin, is_subframe: false };
                if starts_document {
                    self.admit(out, &frame);
                    self.tasks[index].view = None;
                }
                self.add_view(out, index, frame, place.epoch, None);
            }
        }
        self.apply_report(out, index, report);
        Ok(self.accept(place.epoch))
    }

    fn checkpoint(
        &mut self,
        out: &mut Outbox,
        origin: &Origin,
        call: CheckpointCall,
        info: &mut CallInfo,
    ) -> Result<String, CallError> {
        let index = self.find_task(&call.task_id)?;
        *info = CallInfo { task: Some(index), page_epoch: Some(call.page_epoch), place: None };
        self.check_page(index, origin, Some(call.page_epoch))?;
        let page = self.page_fields();
        let task = &mut self.tasks[index];
        let view = task.view.as_mut().ok_or(Reason::NoHello)?;
        // Until then the page shows its defaults, which must not replace what the user had.
        if !view.has_been_ready {
            return Err(Reason::NotReady.into());
        }
        let mut checkpoint = Checkpoint {
            camera: call.camera,
            selected: call.selected.unwrap_or_else(|| view.selected.clone()),
            time_ms: call.time_ms,
            state: call.state,
            poster: call.poster.map(Arc::from),
            content: call.content,
        };
        message::check_checkpoint(&checkpoint)?;
        let last = task.saved.as_ref().map(|saved| &saved.checkpoint);
        checkpoint.poster = checkpoint.poster.or_else(|| last?.poster.clone());
        let had_unsaved = replace(&mut view.has_unsaved, call.unsaved.is_some());
        if view.has_unsaved {
            checkpoint.camera = checkpoint.camera.or_else(|| last?.camera.clone());
            checkpoint.state = checkpoint.state.or_else(|| last?.state.clone());
            if !had_unsaved {
                self.logger.log_for(out, &task.id, Name::Unsaved, Fields { detail: call.unsaved, ..page });
            }
        }
        let (origin, scene_key, epoch) = (origin.ascii_serialization(), view.scene_key.clone(), view.place.epoch);
        task.move_to(call.area);
        task.saved = Some(Arc::new(SavedCheckpoint { origin, scene_key, checkpoint }));
        self.is_unsaved = true;
        Ok(self.accept(epoch))
    }

    pub(super) fn is_short_form(&self) -> bool {
        self.main_frame().is_some_and(|main| main.id.is_none())
    }

    fn check_origin(&self, frame_url: &str) -> Result<Origin, CallError> {
        let origin = web_url(frame_url).filter(|_| self.is_attached()).map(|url| url.origin());
        match origin {
            Some(origin) if self.site.allows(&origin) => Ok(origin),
            // The rest of a URL may hold a token, so it stays out of the log.
            Some(origin) => Err(CallError::new(Reason::ForeignOrigin, origin.ascii_serialization())),
            None => Err(Reason::ForeignOrigin.into()),
        }
    }

    fn check_page(&self, index: usize, origin: &Origin, page_epoch: Option<u32>) -> Result<(), CallError> {
        let document = self.document.as_ref().ok_or(Reason::StalePage)?;
        let owner = self.tasks[index].view.as_ref().map(|view| &view.frame).or(document.main.as_ref());
        match page_epoch {
            Some(epoch) if epoch < document.epoch => Err(Reason::StalePage.into()),
            Some(epoch) if epoch > document.epoch => Err(Reason::UnknownPage.into()),
            _ if owner.is_some_and(|owner| owner.origin != *origin) => Err(Reason::ForeignOrigin.into()),
            None if owner.is_some_and(|owner| owner.id.is_some()) => {
                Err(CallError::new(Reason::BadField, "pageEpoch is needed after hello"))
            }
            _ => Ok(()),
        }
    }

    fn find_task(&self, id: &str) -> Result<usize, CallError> {
        self.tasks.iter().position(|task| task.id == id).ok_or_else(|| CallError::new(Reason::ForeignTask, id))
    }

    fn accept(&self, context_epoch: u32) -> String {
        to_json(&Acceptance { accepted: true, page_epoch: self.page_epoch().unwrap_or_default(), context_epoch })
    }

    fn refuse(&mut self, out: &mut Outbox, error: CallError, info: &CallInfo) -> String {
        let task = &self.tasks[info.task.unwrap_or_default()];
        let active = info.task.and(task.view.as_ref()).map(|view| view.place.epoch);
        let fields = Fields {
            page: info.page_epoch,
            web: Some(self.handle),
            epoch: info.place.map(|place| place.epoch),
            active,
            state: info.place.map(|place| place.state),
            reason: Some(error.reason),
            detail: error.detail.clone(),
            ..Fields::default()
        };
        // The frames of a page that is reloaded release their views after its document has ended.
        if (error.reason, fields.state) != (Reason::StalePage, Some(State::Released)) {
            self.logger.log_for(out, &task.id, Name::Reject, fields);
            self.summary.rejected = self.summary.rejected.saturating_add(1);
            self.needs_render = true;
        }
        if error.reason == Reason::ForeignOrigin {
            return Refusal::bare(error.reason);
        }
        to_json(&Refusal {
            accepted: false,
            reason: error.reason,
            detail: error.detail,
            page_epoch: self.page_epoch().unwrap_or_default(),
            context_epoch: active.unwrap_or_default(),
        })
    }
}
