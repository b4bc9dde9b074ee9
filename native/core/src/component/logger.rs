//! One component's lines. What reaches the log reaches the trail and `onEvent`, and nothing else does.

use std::collections::VecDeque;
use std::mem::take;

use super::task::Task;
use crate::host::{Handle, ReviveEvent, TrailEntry};
use crate::limits::{Millis, SUPPRESSED_REPORT_MS, TRAIL_MAX_LINES};
use crate::log::quota::PageQuota;
use crate::log::{Fields, Kind, LogEvent, Name};
use crate::outbox::Outbox;
use crate::state::State;

pub struct Logger {
    handle: Handle,
    /// Starts the lines that are about the whole component.
    first_task: String,
    quota: PageQuota,
    pub trail: VecDeque<TrailEntry>,
    suppressed: u32,
    suppressed_refusals: u32,
    /// When the suppressed lines are reported at the latest, in steady time.
    pub deadline: Option<Millis>,
}

impl Logger {
    pub fn new(handle: Handle, first_task: String) -> Self {
        Self {
            handle,
            first_task,
            quota: PageQuota::default(),
            trail: VecDeque::new(),
            suppressed: 0,
            suppressed_refusals: 0,
            deadline: None,
        }
    }

    /// Logs an event of the whole component.
    pub fn log(&mut self, out: &mut Outbox, name: Name, fields: Fields) {
        let event = out.draft(&self.first_task, name.into(), Fields { web: Some(self.handle), ..fields });
        self.write_within_quota(out, event, false);
    }

    pub fn log_for(&mut self, out: &mut Outbox, task: &str, kind: impl Into<Kind>, fields: Fields) {
        let event = out.draft(task, kind.into(), fields);
        self.write_within_quota(out, event, false);
    }

    /// Logs a view's state. Each step of an outage is a warning, the READY that ends it included.
    pub fn log_state(&mut self, out: &mut Outbox, task: &Task, state: State, fields: Fields) {
        let event = out.draft(&task.id, state.into(), fields);
        self.write_within_quota(out, event, task.outage.is_some());
    }

    fn write_within_quota(&mut self, out: &mut Outbox, mut event: LogEvent, in_outage: bool) {
        let (now, mut line) = (out.now.steady, event.to_string());
        let held_back = if event.kind == Kind::Other(Name::Reject) {
            (!self.quota.admits_refusal(now, &line, &mut out.quota)).then_some(&mut self.suppressed_refusals)
        } else {
            (out.in_bridge_call && !self.quota.admits(now, &line, &mut out.quota)).then_some(&mut self.suppressed)
        };
        if let Some(count) = held_back {
            *count = count.saturating_add(1);
            self.deadline.get_or_insert(now + SUPPRESSED_REPORT_MS);
            return;
        }
        // A reader must learn of a gap in the trail before the line that follows it.
        if self.suppressed > 0 {
            self.report_suppressed(out);
            event.seq += 1;
            line = event.to_string();
        }
        self.write(out, event, line, in_outage);
    }

    pub fn report_suppressed(&mut self, out: &mut Outbox) {
        if self.deadline.take().is_none() {
            return;
        }
        let fields = Fields {
            web: Some(self.handle),
            count: Some(take(&mut self.suppressed)),
            rejected: Some(take(&mut self.suppressed_refusals)),
            ..Fields::default()
        };
        let event = out.draft(&self.first_task, Name::Suppressed.into(), fields);
        let line = event.to_string();
        self.write(out, event, line, false);
    }

    fn write(&mut self, out: &mut Outbox, event: LogEvent, line: String, in_outage: bool) {
        out.write(line.clone(), in_outage || event.kind.is_warning());
        let name = event.kind.to_string();
        let entry = TrailEntry { seq: event.seq, time_ms: out.now.wall, task_id: event.task, name, line };
        if self.trail.len() == TRAIL_MAX_LINES {
            self.trail.pop_front();
        }
        self.trail.push_back(entry.clone());
        out.emit(self.handle, ReviveEvent::from(entry));
    }
}
