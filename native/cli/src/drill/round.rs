//! One round: a fault, the wait for READY, and all that is wrong afterwards.

use std::time::Duration;

use scenerevive_core::log::{LogEvent, Name};
use scenerevive_core::state::State;
use serde::Deserialize;
use serde_json::json;

use super::app::App;
use super::device::{Device, Key};
use super::follower::{Follower, Line};
use super::page::Page;
use super::picture::Picture;
use super::visit::Visit;
use super::{Fault, Options, Stop};
use crate::report::RoundResult;

/// The system may suspend an app this long after it has left the foreground.
const BACKGROUND: Duration = Duration::from_secs(6);
const LOG_DELAY_MAX: Duration = Duration::from_secs(5);

/// What `scenerevive/testing` saw in a round.
#[derive(Deserialize)]
struct Evidence {
    before: ViewStatus,
    after: ViewStatus,
    checks: Vec<Check>,
    leaks: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ViewStatus {
    context_epoch: u32,
    selected: Option<String>,
}

#[derive(Deserialize)]
struct Check {
    name: String,
    ok: bool,
    detail: String,
}

pub struct Round<'a, 'b> {
    pub options: &'a Options,
    pub device: &'a Device<'a>,
    pub log: &'b mut Follower,
    pub app: &'b mut App<'a>,
    pub visit: &'b mut Visit,
    pub has_gpu_process: bool,
    pub result: RoundResult,
}

impl Round<'_, '_> {
    /// With the view's pictures before the fault and after the recovery.
    pub fn play(mut self) -> Result<(RoundResult, [Picture; 2]), Stop> {
        let before = self.visit.before_fault(&mut self.app.page)?;
        let url = self.app.page.status()?.url;
        let from = self.log.mark()?;
        match self.result.fault {
            Fault::Background => self.hide_and_show(from)?,
            Fault::GpuCrash if !self.has_gpu_process => {
                self.app.devtools.browser()?.crash("Browser.crashGpuProcess")?;
                // A crashed app may be gone already, or have been started again by the system.
                _ = self.device.force_stop();
                self.restart_app(from)?;
            }
            Fault::RenderKill => {
                self.app.page.session.crash("Page.crash")?;
                self.await_new_page(from)?;
            }
            Fault::AppKill => {
                self.device.force_stop()?;
                self.restart_app(from)?;
            }
            fault => self.lose_context(from, fault)?,
        }

        let (page, result) = (&mut self.app.page, &mut self.result);
        result.problems.extend(self.visit.compare(page, &before, result.page_died)?);
        result.compared = !(result.page_died && self.visit.is_animated);
        let after = self.visit.current.clone();
        let new_url = page.status()?.url;
        if new_url != url {
            result.problems.push(format!("the page was at {url}, and came back at {new_url}"));
        }
        result.live = self.visit.is_live(page)?;
        if result.live == Some(false) {
            result.problems.push("the picture is not live: it stayed the same when the view was moved".into());
        }
        Ok((self.result, [before, after]))
    }

    fn lose_context(&mut self, from: usize, fault: Fault) -> Result<(), Stop> {
        self.app.page.probe::<()>("begin", json!([]))?;
        if fault == Fault::GpuCrash {
            self.app.has_crashed_gpu = true;
            self.app.devtools.browser()?.tell("Browser.crashGpuProcess", json!({}))?;
        } else {
            self.app.page.probe::<()>("inject", json!([fault]))?;
        }
        let Evidence { before, after, checks, leaks } = self.app.page.probe("finish", json!([]))?;
        let failed = checks.iter().filter(|check| !check.ok);
        self.result.problems.extend(failed.map(|check| format!("{}: {}", check.name, check.detail)));
        self.result.problems.extend(leaks.iter().map(|leak| format!("leaked {leak}")));
        self.compare_selection(before.selected, after.selected);
        self.result.restore_ms = self.await_ready(from, after.context_epoch)?.event.fields.restore_ms;
        Ok(())
    }

    fn hide_and_show(&mut self, from: usize) -> Result<(), Stop> {
        let what = format!("HIDDEN after the Home key (uitest: {})", self.device.press(Key::Home)?);
        let hidden = self.log.expect(from, &what, |event| event.kind == Name::Hidden.into())?;
        let task = &self.visit.task;
        let is_trimmed = |event: &LogEvent| event.kind == State::Blocked.into() && event.task == *task;
        let trimmed = self.log.find(hidden.end, BACKGROUND, is_trimmed)?;
        self.device.start(&[])?;
        let is_visible = |event: &LogEvent| event.kind == Name::Visible.into();
        let visible = self.log.expect(hidden.end, "VISIBLE after the app was brought back", is_visible)?;
        if let Some(trimmed) = trimmed {
            self.result.trimmed_after_ms = trimmed.ms_since(&hidden);
            self.result.restore_ms = self.await_ready(trimmed.end, 0)?.ms_since(&visible);
        }
        Ok(())
    }

    fn restart_app(&mut self, from: usize) -> Result<(), Stop> {
        *self.app = App::launch(self.device, self.log, self.options)?;
        // The app reads its checkpoint before it loads the page.
        if self.log.find(from, LOG_DELAY_MAX, |event| event.kind == Name::Down.into())?.is_none() {
            return Err(Stop::Failed("the app found no checkpoint after its death. Give it a resumeKey.".into()));
        }
        self.await_new_page(from)
    }

    fn await_new_page(&mut self, from: usize) -> Result<(), Stop> {
        self.result.page_died = true;
        let down = self.log.expect(from, "DOWN after the page's death", |event| event.kind == Name::Down.into())?;
        let ready = self.await_ready(down.end, 0)?;
        self.result.restore_ms = ready.ms_since(&down);
        let task = &self.visit.task;
        let resume =
            self.log.find(down.end, Duration::ZERO, |it| it.kind == Name::Resume.into() && it.task == *task)?;
        if self.visit.has_camera && resume.and_then(|line| line.event.fields.camera).is_none_or(|it| it == "lost") {
            self.result.problems.push("the camera was lost".into());
        }
        self.compare_selection(self.log.selection(task, from), ready.event.fields.selected);

        // The app may have made a new Web component for the page.
        if self.app.page.status().map(Some).or_else(Stop::unless_failed)?.is_none() {
            self.app.page = Page::find(&self.app.devtools, self.log, self.options)?;
        }
        self.visit.is_audited = self.app.page.await_load(None)?.view.is_some();
        Ok(())
    }

    fn await_ready(&mut self, from: usize, epoch: u32) -> Result<Line, Stop> {
        let task = &self.visit.task;
        let line = self.log.expect(from, &format!("READY of {task}"), |event| {
            let is_ready = event.kind == State::Ready.into() && event.fields.epoch >= Some(epoch);
            (is_ready && event.task == *task) || event.kind == Name::GaveUp.into()
        })?;
        match line.event.kind == State::Ready.into() {
            true => Ok(line),
            false => Err(Stop::Failed(format!("the app gave up: {}", line.event))),
        }
    }

    fn compare_selection(&mut self, before: Option<String>, after: Option<String>) {
        if before != after {
            let [was, is] = [before, after].map(|id| id.unwrap_or("nothing".into()));
            self.result.problems.push(format!("{was} was selected before, and {is} after"));
        }
    }
}
