//! The lines that a report shows: the last ones, and those that led to the first findings.

use std::collections::{BTreeMap, VecDeque};

use serde::Serialize;

use crate::capture::Record;

const RECENT_MAX: usize = 5_000;
const LINES_BEFORE_FINDING: usize = 20;

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub line: u64,
    pub time: String,
    pub time_ms: Option<f64>,
    pub pid: Option<u32>,
    /// Counts the capture's processes from 1, since a pid may be used again.
    pub process: u64,
    pub page: Option<u32>,
    pub task: String,
    pub name: String,
    pub text: String,
}

/// An entry as it is kept while reading. Its text is the whole line, in a buffer that is used again.
#[derive(Clone)]
struct BufferedEntry {
    line: u64,
    process: u64,
    page: Option<u32>,
    text: String,
}

pub struct Trail {
    capacity: usize,
    recent: VecDeque<BufferedEntry>,
    pinned: BTreeMap<u64, BufferedEntry>,
}

impl Trail {
    pub fn new(keeps_all: bool) -> Self {
        let capacity = if keeps_all { usize::MAX } else { RECENT_MAX };
        Self { capacity, recent: VecDeque::new(), pinned: BTreeMap::new() }
    }

    pub fn push(&mut self, line: u64, record: &Record, process: u64, page: Option<u32>) {
        let oldest = if self.recent.len() == self.capacity { self.recent.pop_front() } else { None };
        let mut text = oldest.map(|entry| entry.text).unwrap_or_default();
        text.clear();
        text.push_str(record.line);
        self.recent.push_back(BufferedEntry { line, process, page, text });
    }

    /// Keeps `line` and the lines before it for good, if they are still there.
    pub fn pin(&mut self, line: u64) {
        let end = self.recent.partition_point(|entry| entry.line <= line);
        let context = self.recent.range(end.saturating_sub(LINES_BEFORE_FINDING)..end);
        self.pinned.extend(context.map(|entry| (entry.line, entry.clone())));
    }

    pub fn finish(mut self) -> Vec<Entry> {
        self.pinned.extend(self.recent.into_iter().map(|entry| (entry.line, entry)));
        self.pinned.into_values().filter_map(BufferedEntry::into_entry).collect()
    }
}

impl BufferedEntry {
    fn into_entry(self) -> Option<Entry> {
        let Self { line, process, page, text } = self;
        let record @ Record { clock, pid, message, .. } = Record::parse(&text)?;
        let mut words = message.split(' ').map(str::to_owned);
        let (task, name, time_ms) = (words.next()?, words.next()?, record.time_ms());
        Some(Entry { line, time: clock.into(), time_ms, pid, process, page, task, name, text: message.into() })
    }
}
