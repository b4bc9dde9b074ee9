//! Follows the device's log: into `hilog.txt`, into the audit, and to whoever waits for an event.

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use scenerevive_core::log::LogEvent;

use super::Stop;
use super::device::Device;
use super::hdc::Running;
use crate::audit::{Auditor, Severity};
use crate::capture::{BlockReader, Item, Next, scan};
use crate::interrupt;

pub struct Follower {
    _hdc: Running,
    reader: BlockReader,
    file: File,
    lines: u64,
    auditor: Auditor,
    unread: VecDeque<LogEvent>,
}

impl Follower {
    pub fn start(device: &Device, path: &Path) -> Result<Self> {
        let file = File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
        let mut hdc = device.follow_log()?;
        let reader = BlockReader::start(hdc.0.stdout.take().context("hdc has no output")?);
        let auditor = Auditor::new(None, true);
        Ok(Self { _hdc: hdc, reader, file, lines: 0, auditor, unread: VecDeque::new() })
    }

    /// Gives `None` once the deadline has passed.
    pub(super) fn next_event(&mut self, deadline: Instant) -> Result<Option<LogEvent>, Stop> {
        loop {
            if interrupt::is_requested() {
                return Err(Stop::interrupted());
            }
            if Instant::now() > deadline {
                return Ok(None);
            }
            if let Some(event) = self.unread.pop_front() {
                return Ok(Some(event));
            }
            match self.reader.next().context("cannot read the device's log")? {
                Next::Block(block) => self.read_block(&block)?,
                Next::Idle => {}
                Next::End if interrupt::is_requested() => {}
                Next::End => return Err(Stop::BrokenOff("hilog ended: the device was disconnected".into())),
            }
        }
    }

    fn read_block(&mut self, block: &[u8]) -> Result<()> {
        self.file.write_all(block).context("cannot write hilog.txt")?;
        scan(block, |items, lines| {
            for (line, item) in items {
                self.auditor.read(self.lines + line, item);
                if let Item::Ours(record, _) = item {
                    self.unread.extend(record.message.parse().ok());
                }
            }
            self.lines += lines;
        });
        Ok(())
    }

    /// Adds a finding at the last line.
    pub fn add(&mut self, severity: Severity, code: &'static str, message: &str) {
        self.auditor.add(severity, code, self.lines, message);
    }

    /// With the number of the last line.
    pub fn finish(self) -> (Auditor, u64) {
        (self.auditor, self.lines)
    }
}
