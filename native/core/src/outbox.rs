//! What the components of one process share: the time, the counters, and the work that waits for the host.

use crate::host::{Effect, EffectKind, Handle, ReviveEvent};
use crate::limits::Millis;
use crate::log::quota::Bucket;
use crate::log::{Fields, Kind, LogEvent, NO_TASK, Name};
use crate::record::Record;

#[derive(Clone, Copy, Debug, Default)]
pub struct Now {
    /// From any start, and never going back. Deadlines use this.
    pub steady: Millis,
    /// Since 1970. Only for dates, and for the expiry of checkpoints.
    pub wall: Millis,
}

/// A message for HiLog.
#[derive(Debug)]
pub struct Line {
    pub text: String,
    pub is_warning: bool,
}

impl Line {
    /// A printf format that prints exactly the text.
    pub fn as_printf_format(&self) -> String {
        self.text.replace('%', "%%")
    }
}

#[derive(Debug)]
pub enum DiskWork {
    /// Answered by [`crate::Event::Stored`].
    Read,
    Write(Record),
    Delete,
}

/// Jobs must be done in order. A failure is told by [`crate::Event::DiskFailed`].
#[derive(Debug)]
pub struct DiskJob {
    pub handle: Handle,
    pub files_dir: String,
    /// Hex digits, and so safe as a file name.
    pub key: String,
    pub work: DiskWork,
}

pub(crate) struct Outbox {
    pub now: Now,
    /// A bridge call is being served, so the lines that follow count against that page's share.
    pub in_bridge_call: bool,
    pub quota: Bucket,
    pub effects: Vec<Effect>,
    pub lines: Vec<Line>,
    pub disk_jobs: Vec<DiskJob>,
    last_seq: u64,
    last_page_epoch: u32,
}

impl Outbox {
    pub fn new() -> Self {
        Self {
            now: Now::default(),
            in_bridge_call: false,
            quota: Bucket::for_process(),
            effects: Vec::new(),
            lines: Vec::new(),
            disk_jobs: Vec::new(),
            last_seq: 0,
            last_page_epoch: 0,
        }
    }

    pub fn next_page_epoch(&mut self) -> u32 {
        self.last_page_epoch += 1;
        self.last_page_epoch
    }

    pub fn effect(&mut self, kind: EffectKind, handle: Handle, text: impl Into<String>) {
        self.effects.push(Effect::new(kind, handle, text));
    }

    pub fn emit(&mut self, handle: Handle, event: ReviveEvent) {
        self.effects.push(Effect { event: Some(Box::new(event)), ..Effect::new(EffectKind::Event, handle, "") });
    }

    /// The event as it would be if it were the next line.
    pub fn draft(&self, task: &str, kind: Kind, fields: Fields) -> LogEvent {
        LogEvent { task: task.to_owned(), kind, fields, seq: self.last_seq + 1 }
    }

    pub fn write(&mut self, text: String, is_warning: bool) {
        self.last_seq += 1;
        self.quota.spend_on(self.now.steady, &text);
        self.lines.push(Line { text, is_warning });
    }

    /// Writes a line that belongs to no component's trail.
    pub fn write_for_process(&mut self, name: Name, fields: Fields) {
        self.write(self.draft(NO_TASK, name.into(), fields).to_string(), Kind::from(name).is_warning());
    }
}
