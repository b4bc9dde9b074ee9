//! One Web component, from `open` to its release. Its parts: `bridge` serves the page's calls, `report` moves a
//! view, `document` begins and ends pages, `frames` reaches their frames, `load` loads them and `reload` says when,
//! `watchdog` keeps the deadlines, `storage` the file, `trim` gives memory back, `logger` keeps the log, and
//! `view_model` what the app draws. `web` knows the Web itself, `hooks` its attributes, and `reuse` hands it on.

mod bridge;
mod clock;
mod document;
mod frames;
mod hooks;
mod load;
mod logger;
mod reload;
mod report;
mod reuse;
mod storage;
mod task;
mod trim;
mod view_model;
mod watchdog;
mod web;

use std::collections::VecDeque;
use std::sync::Arc;

use url::Url;

use crate::authority::Event;
use crate::bundle::Bundle;
use crate::host::{EffectKind, Handle, Hook, NativeOptions, Outcome, ReviveEvent, Summary, ViewModel};
use crate::limits::Millis;
use crate::log::{Fields, Name};
use crate::outbox::Outbox;
use crate::site::Site;
use crate::state::Cause;
use clock::VisibleClock;
use document::{Document, EndReason};
use load::{Awaited, PendingLoad};
use logger::Logger;
use reload::Phase;
use storage::File;
use task::{Task, View};
use watchdog::Watchdog;
use web::Web;

const DEFAULT_FIRST_EPOCH: u32 = 1;

pub struct Component {
    handle: Handle,
    options: NativeOptions,
    files_dir: String,
    web: Web,
    first_epoch: u32,
    watch: bool,
    terminate_hung: bool,
    site: Site,
    bundle: Option<Bundle>,
    /// What a reload loads: the last page of the app's own origins.
    url: Option<Url>,
    /// The server has answered this one with a 4xx, and no page has run since.
    refused_url: Option<Url>,
    pending_load: Option<PendingLoad>,
    on_screen: bool,
    in_foreground: bool,
    /// Runs while both of those hold.
    clock: VisibleClock,
    /// When the page is asked to give memory back, in steady time.
    trim_at: Option<Millis>,
    logger: Logger,
    summary: Summary,
    file: Option<File>,
    /// The address, an epoch or a checkpoint has changed since the file was written.
    is_unsaved: bool,

    tasks: Vec<Task>,
    /// The task that the view model shows.
    shown_index: usize,
    document: Option<Document>,
    retired_ids: VecDeque<String>,
    /// A load has begun and its page has not called the bridge, so a short-form report starts a document.
    expects_document: bool,
    /// A load has begun that no document has been matched with.
    has_unmatched_load: bool,
    /// The last document died, so the next one resumes it.
    has_died: bool,

    phase: Phase,
    watchdog: Watchdog,
    /// A probe has gone unanswered, and no page has been heard of since.
    is_hung: bool,
    strikes: u32,
    /// The poster stays up until the page has a picture of its own.
    covered: bool,

    needs_render: bool,
    shown_view: Option<ViewModel>,
    shown_poster: Option<Arc<str>>,
}

impl Component {
    pub fn open(out: &mut Outbox, handle: Handle, options: NativeOptions, files_dir: &str) -> Result<Self, String> {
        let mut component = Self {
            handle,
            first_epoch: options.first_epoch.unwrap_or(DEFAULT_FIRST_EPOCH),
            watch: options.watch.unwrap_or_default(),
            terminate_hung: options.terminate_hung.unwrap_or_default(),
            site: Site::new(&options)?,
            bundle: None,
            url: None,
            refused_url: None,
            pending_load: None,
            on_screen: true,
            in_foreground: true,
            clock: VisibleClock::start(out.now.steady),
            trim_at: None,
            logger: Logger::new(handle, options.task_ids[0].clone()),
            summary: Summary::default(),
            file: File::new(&options, files_dir)?,
            tasks: options.task_ids.iter().cloned().map(Task::new).collect(),
            is_unsaved: false,
            shown_index: 0,
            document: None,
            retired_ids: VecDeque::new(),
            expects_document: true,
            has_unmatched_load: false,
            has_died: false,
            phase: Phase::Detached,
            watchdog: Watchdog::default(),
            is_hung: false,
            strikes: 0,
            covered: false,
            needs_render: true,
            shown_view: None,
            shown_poster: None,
            web: Web::default(),
            files_dir: files_dir.to_owned(),
            options,
        };
        component.logger.log(out, Name::Open, Fields::default());
        if !component.is_enabled() {
            component.logger.log(out, Name::Disabled, Fields::default());
        }
        Ok(component)
    }

    fn is_enabled(&self) -> bool {
        self.options.is_enabled()
    }

    pub fn is_attached(&self) -> bool {
        self.phase != Phase::Detached
    }

    /// Only the first call for each Web counts, so that the page is loaded exactly once.
    pub fn attach(&mut self, out: &mut Outbox, src: &str, may_resume: bool) -> Result<(), String> {
        if self.is_attached() {
            if self.pending_load.as_ref().is_some_and(|load| load.awaits == Awaited::NewWeb) {
                self.register(out);
                self.reload(out, Cause::Hung);
                self.reconcile(out);
            }
            return Ok(());
        }
        self.site = self.site.with_src(src)?;
        (self.url, self.bundle) = (self.site.src.clone(), self.site.bundle());
        if !self.scripts_for(&self.site).is_empty() {
            self.expect_hook(out, Hook::JavaScriptOnDocumentStart);
        }
        self.register(out);
        if may_resume && self.file.is_some() {
            self.read_file(out);
        } else {
            self.start(out, None);
        }
        self.reconcile(out);
        Ok(())
    }

    pub fn handle(&mut self, out: &mut Outbox, event: Event) {
        self.web.observe(&event);
        match event {
            Event::Hooked(_) => {}
            Event::CheckHooks => self.check_hooks(out),
            Event::LoadPrepared { url, has_headers } => self.load_prepared(out, &url, has_headers),
            // Without SceneRevive nobody would act on these.
            Event::LoadError { .. }
            | Event::RenderExited { .. }
            | Event::NotResponding
            | Event::MemoryLevel(_)
            | Event::Retry
                if !self.is_enabled() => {}
            Event::PageBegin { url } => self.page_begin(out, &url),
            Event::CurrentUrl(url) => self.current_url(&url),
            Event::PageEnd => self.page_end(out),
            Event::LoadError { url, detail } => self.load_error(out, &url, detail),
            Event::RenderExited { reason } => self.render_exited(out, reason),
            Event::NotResponding => self.probe(out),
            Event::Responding => {
                self.note_response(out);
                self.continue_load(out);
            }
            Event::Visible(visible) => self.set_visibility(out, visible, self.in_foreground),
            Event::Foreground(in_foreground) => self.set_visibility(out, self.on_screen, in_foreground),
            Event::MemoryLevel(level) => self.memory_level(out, level),
            Event::Retry => self.retry(out),
            Event::ReloadAnswer { allowed } => self.reload_answer(out, allowed),
            Event::Note { name, detail } => {
                let detail = Some(detail).filter(|detail| !detail.is_empty());
                self.logger.log(out, Name::Note, Fields { name: Some(name), detail, ..self.page_fields() });
            }
            Event::Stored(record) => self.resume_from(out, record),
            Event::DiskFailed { detail } => self.disk_failed(out, detail),
            Event::Release => unreachable!("the authority takes the component out first"),
        }
        self.reconcile(out);
    }

    /// Nothing here waits for the page.
    pub fn release(mut self, out: &mut Outbox, delete_file: bool) {
        self.call_page(out, "dispose()");
        self.logger.report_suppressed(out);
        self.end_document(out, EndReason::Released);
        self.end_outages(out, Outcome::Abandoned);
        if delete_file {
            self.delete_file(out);
        }
        let rejected = Some(self.summary.rejected).filter(|count| *count > 0);
        self.logger.log(out, Name::Close, Fields { rejected, ..Fields::default() });
        self.summary.visible_ms = self.now(out);
        out.emit(self.handle, ReviveEvent::from(self.summary));
    }

    fn register(&mut self, out: &mut Outbox) {
        self.web.is_attached = true;
        if self.is_enabled() {
            out.effect(EffectKind::Register, self.handle, self.site.permission());
        }
    }

    fn set_visibility(&mut self, out: &mut Outbox, on_screen: bool, in_foreground: bool) {
        let is_leaving = self.in_foreground && !in_foreground;
        (self.on_screen, self.in_foreground) = (on_screen, in_foreground);
        let visible = on_screen && in_foreground;
        if visible != self.clock.is_visible() {
            self.clock.set_visible(out.now.steady, visible);
            self.logger.log(out, if visible { Name::Visible } else { Name::Hidden }, self.page_fields());
            self.call_page(out, &format!("setVisible({visible})"));
            self.schedule_trim(out);
        } else if is_leaving {
            self.schedule_trim(out);
        }
    }

    fn call_page(&self, out: &mut Outbox, call: &str) {
        if self.document.is_some() {
            out.effect(EffectKind::Script, self.handle, format!("window.sceneRecovery?.{call}"));
            self.call_subframes(out, call);
        }
    }

    /// Visible time, which is what deadlines and outages count.
    fn now(&self, out: &Outbox) -> Millis {
        self.clock.read(out.now.steady)
    }

    fn views(&self) -> impl Iterator<Item = &View> {
        self.tasks.iter().filter_map(|task| task.view.as_ref())
    }

    fn page_epoch(&self) -> Option<u32> {
        self.document.as_ref().map(|document| document.epoch)
    }

    fn page_fields(&self) -> Fields {
        Fields { page: self.page_epoch(), ..Fields::default() }
    }
}
