//! Follows the device's log: into `hilog.txt`, into the audit, and to whoever waits for an event.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use scenerevive_core::log::{Kind, LogEvent, Name};
use scenerevive_core::state::State;

use super::Stop;
use super::device::Device;
use super::hdc::Running;
use crate::audit::{Auditor, Severity};
use crate::capture::{BlockReader, Item, Next, scan};

/// A log that never falls silent is read for no longer than this before a step.
const CATCH_UP_MAX: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Line {
    /// The mark just after this line.
    pub end: usize,
    pub pid: Option<u32>,
    pub event: LogEvent,
    time_ms: Option<f64>,
}

impl Line {
    pub fn ms_since(&self, earlier: &Self) -> Option<f64> {
        Some((self.time_ms? - earlier.time_ms?).round())
    }
}

pub struct Follower {
    _hdc: Running,
    reader: BlockReader,
    file: File,
    lines: u64,
    auditor: Auditor,
    /// Of the process that started last. Another app may be logging too.
    history: Vec<Line>,
    pid: Option<u32>,
    timeout: Duration,
}

impl Follower {
    pub fn start(device: &Device, path: &Path, timeout: Duration) -> Result<Self> {
        let file = File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
        let mut hdc = device.follow_log()?;
        let reader = BlockReader::start(hdc.0.stdout.take().context("hdc has no output")?);
        let auditor = Auditor::new(None, true);
        Ok(Self { _hdc: hdc, reader, file, lines: 0, auditor, history: Vec::new(), pid: None, timeout })
    }

    /// Reads what has come, and gives the place at which later lines begin.
    pub fn mark(&mut self) -> Result<usize, Stop> {
        let deadline = Instant::now() + CATCH_UP_MAX;
        while self.read()? && Instant::now() < deadline {}
        Ok(self.history.len())
    }

    /// The first such line from a mark on, if it comes within `wait`.
    pub fn find(
        &mut self,
        mut from: usize,
        wait: Duration,
        is_wanted: impl Fn(&LogEvent) -> bool,
    ) -> Result<Option<Line>, Stop> {
        let deadline = Instant::now() + wait;
        loop {
            let line = self.history[from..].iter().find(|line| is_wanted(&line.event));
            if line.is_some() || Instant::now() >= deadline {
                return Ok(line.cloned());
            }
            from = self.history.len();
            self.read()?;
        }
    }

    pub fn expect(&mut self, from: usize, what: &str, is_wanted: impl Fn(&LogEvent) -> bool) -> Result<Line, Stop> {
        let line = self.find(from, self.timeout, is_wanted)?;
        line.ok_or_else(|| Stop::Failed(format!("no {what} in {} s", self.timeout.as_secs())))
    }

    pub fn is_hidden(&self) -> bool {
        self.last_of(&[Name::Hidden, Name::Visible, Name::Boot]).is_some_and(|event| event.kind == Name::Hidden.into())
    }

    /// A component is open, and in sight.
    pub fn is_showing(&self) -> bool {
        let last = self.last_of(&[Name::Open, Name::Visible, Name::Hidden, Name::Close]);
        last.is_some_and(|event| matches!(event.kind, Kind::Other(Name::Open | Name::Visible)))
    }

    /// What a view had selected at a mark.
    pub fn selection(&self, task: &str, at: usize) -> Option<String> {
        let mut events = self.history[..at].iter().rev().map(|line| &line.event).filter(|event| event.task == task);
        let last = events.find(|event| matches!(event.kind, Kind::State(State::Ready) | Kind::Other(Name::Select)));
        last?.fields.selected.clone()
    }

    /// The deaths that count towards lowering the page's quality.
    pub fn strikes(&self) -> u32 {
        self.last_of(&[Name::Down, Name::Healthy, Name::Boot]).and_then(|event| event.fields.strikes).unwrap_or(0)
    }

    /// Adds a finding at the last line.
    pub fn add(&mut self, severity: Severity, code: &'static str, message: &str) {
        self.auditor.add(severity, code, self.lines, message);
    }

    /// With the number of the last line.
    pub fn finish(self) -> (Auditor, u64) {
        (self.auditor, self.lines)
    }

    fn last_of(&self, names: &[Name]) -> Option<&LogEvent> {
        let mut events = self.history.iter().rev().map(|line| &line.event);
        events.find(|event| matches!(event.kind, Kind::Other(name) if names.contains(&name)))
    }

    /// Says whether anything came.
    fn read(&mut self) -> Result<bool, Stop> {
        let next = self.reader.next().context("cannot read the device's log")?;
        if let Next::Block(block) = &next {
            self.read_block(block)?;
        }
        Stop::check_interrupt()?;
        match next {
            Next::End => Err(Stop::BrokenOff("hilog ended: the device was disconnected".into())),
            next => Ok(matches!(next, Next::Block(_))),
        }
    }

    fn read_block(&mut self, block: &[u8]) -> Result<()> {
        self.file.write_all(block).context("cannot write hilog.txt")?;
        scan(block, |items, lines| {
            for (line, item) in items {
                self.auditor.read(self.lines + line, item);
                let Item::Ours(record, _) = item else { continue };
                let Ok(event) = record.message.parse::<LogEvent>() else { continue };
                if event.kind == Name::Boot.into() {
                    self.pid = record.pid;
                }
                if record.pid == self.pid {
                    let end = self.history.len() + 1;
                    self.history.push(Line { end, pid: record.pid, event, time_ms: record.time_ms() });
                }
            }
            self.lines += lines;
        });
        Ok(())
    }
}
