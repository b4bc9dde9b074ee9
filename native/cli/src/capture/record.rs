//! The prefix of a line, in the layouts of `hilog` and of DevEco's log window:
//!
//! ```text
//! [ZONE] [DATE] CLOCK PID TID LEVEL DOMAIN/[PROCESS/]TAG: MESSAGE
//! DATE CLOCK PID-TID/PROCESS LEVEL DOMAIN/TAG: MESSAGE
//! [[DATE] CLOCK] [PID[-TID]] [[DOMAIN/][PROCESS/][TAG]] [PACKAGE] LEVEL MESSAGE
//! ```
//!
//! Only the level is always there. The first one is the line's own, so a message that quotes a whole line is never
//! taken for one.

use std::ops::Range;

use scenerevive_core::log::DOMAIN;

use super::clock;

/// A count of seconds is padded to 10 digits. `-v wrap` indents the further lines of a message much more.
const INDENT_MAX: usize = 16;
/// HiLog's own columns, and what a terminal or a tool such as `grep` put in front.
const WORDS_BEFORE_LEVEL_MAX: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record<'a> {
    pub line: &'a str,
    date: &'a str,
    /// Empty where the column is hidden.
    pub clock: &'a str,
    pub pid: Option<u32>,
    /// `None` where it is hidden or shortened, and nothing shows that the line is another's.
    pub tag: Option<&'a str>,
    pub message: &'a str,
}

impl<'a> Record<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        if is_continuation(line) {
            return None;
        }
        let empty = &line[..0];
        let mut record = Self { line, date: empty, clock: empty, pid: None, tag: None, message: empty };
        let (mut words, mut previous, mut columns) = (Words(line), empty, [None; 2]);
        for _ in 0..=WORDS_BEFORE_LEVEL_MAX {
            let word = words.next()?;
            if is_level(word) {
                let (rest, is_after_ids) = (words.0, read_pid(previous).is_some());
                (record.tag, record.message) = match words.next().filter(|source| is_after_ids && is_source(source)) {
                    Some(source) => (Some(last_part(source).strip_suffix(':').unwrap_or_default()), words.0),
                    None => (columns.into_iter().flatten().find_map(tag_in_column), rest),
                };
                record.message = record.message.trim_ascii();
                return Some(record);
            } else if is_clock(word) {
                // A terminal's own time stamp comes first, so the last one is HiLog's.
                (record.date, record.clock, record.pid, columns) = (previous, word, None, [None; 2]);
            } else if let Some(pid) = read_pid(word) {
                (record.pid, columns) = (record.pid.or(Some(pid)), [None; 2]);
            } else {
                columns = [columns[1], Some(word)];
            }
            previous = word;
        }
        None
    }

    pub fn time_ms(&self) -> Option<f64> {
        (!self.clock.is_empty()).then(|| clock::millis(self.date, self.clock))
    }
}

/// A further line of the message above it.
pub fn is_continuation(line: &str) -> bool {
    line.len() - line.trim_ascii_start().len() > INDENT_MAX
}

/// Parses one line after another. Most differ from the last only in their time and their message.
#[derive(Default)]
pub struct RecordParser<'a> {
    last: Option<Prefix<'a>>,
}

struct Prefix<'a> {
    record: Record<'a>,
    date: Range<usize>,
    clock: Range<usize>,
    /// All that stands between the clock and the message.
    source: &'a str,
}

impl<'a> RecordParser<'a> {
    pub fn parse(&mut self, line: &'a str) -> Option<Record<'a>> {
        if let Some(record) = self.last.as_ref().and_then(|last| last.parse_alike(line)) {
            return Some(record);
        }
        let record = Record::parse(line)?;
        let place = |part: &str| {
            let start = part.as_ptr().addr() - line.as_ptr().addr();
            start..start + part.len()
        };
        let (date, clock) = (place(record.date), place(record.clock));
        let source = &line[clock.end..place(record.message).start];
        self.last = source.ends_with(' ').then_some(Prefix { record, date, clock, source });
        Some(record)
    }
}

impl<'a> Prefix<'a> {
    fn parse_alike(&self, line: &'a str) -> Option<Record<'a>> {
        let message = line.get(self.clock.end..)?.strip_prefix(self.source)?.trim_ascii();
        let (date, clock) = (line.get(self.date.clone())?, line.get(self.clock.clone())?);
        // A count of seconds may have grown by a digit, into the space before it.
        let is_same_width = line[..self.clock.start].bytes().last().is_none_or(|byte| byte == b' ');
        (is_same_width && is_clock(clock)).then_some(Record { line, date, clock, message, ..self.record })
    }
}

fn is_clock(word: &str) -> bool {
    word.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b':' | b'.'))
        && word.bytes().any(|byte| byte == b'.')
        && word.as_bytes()[0] != b'.'
}

fn read_pid(word: &str) -> Option<u32> {
    word.split('-').next()?.parse().ok()
}

/// `DOMAIN/[PROCESS/]TAG:`, as `hilog` prints it. A tag with a space in it has no colon yet.
fn is_source(word: &str) -> bool {
    word.contains('/') && (word.ends_with(':') || read_domain(word).is_some())
}

/// A letter for the type of log, and five hex digits.
fn read_domain(column: &str) -> Option<u32> {
    let digits = column.split(['/', '.']).next()?.strip_prefix(|letter: char| letter.is_ascii_uppercase())?;
    u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 5)
}

fn last_part(source: &str) -> &str {
    source.rsplit('/').next().unwrap_or(source)
}

/// DevEco shortens a column with `...` in its middle. An app's process and package are its bundle name, which has
/// dots too, or `apppool` or `pid-N` until DevEco has learnt that name.
fn tag_in_column(column: &str) -> Option<&str> {
    let last = last_part(column);
    let is_no_tag = last.contains('.') || last == "apppool" || last.starts_with("pid-") || read_domain(last).is_some();
    let is_foreign = read_domain(column).is_some_and(|domain| domain != DOMAIN);
    (is_foreign || !is_no_tag).then_some(last)
}

fn is_level(word: &str) -> bool {
    matches!(word, "D" | "I" | "W" | "E" | "F")
}

/// Gives the words of a text, and holds what is left of it.
struct Words<'a>(&'a str);

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text = self.0.trim_ascii_start();
        let end = text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len());
        let (word, rest) = text.split_at(end);
        self.0 = rest;
        (!word.is_empty()).then_some(word)
    }
}
