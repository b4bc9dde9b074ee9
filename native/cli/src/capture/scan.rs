//! Finds SceneRevive's lines and HiLog's notices of loss, without splitting the other lines.

use std::borrow::Cow;
use std::sync::LazyLock;

use anstream::adapter::strip_str;
use memchr::memmem::Finder;
use memchr::{memchr, memchr_iter, memchr3, memrchr};
use scenerevive_core::log::{LogEvent, ParseError, TAG};

use super::record::{Record, RecordParser, is_continuation};

/// Ends each event, and so finds the lines whose tag is hidden or shortened.
const SEQ: &str = " seq=";
const QUOTA_TAG: &str = "LOGLIMIT";
const SLOW_READER: &str = "Slow reader missed";
const SOCKET_FAILED: &str = "write socket failed";
const ESCAPE: u8 = 0x1b;
/// What spaces become on their way through a chat or a ticket.
const NO_BREAK_SPACE: &str = "\u{a0}";

pub type Event<'a> = LogEvent<Cow<'a, str>>;

#[expect(clippy::large_enum_variant, reason = "nearly every item is of the large kind")]
pub enum Item<'a> {
    Ours(Record<'a>, Result<Event<'a>, ParseError>),
    /// HiLog says that it lost lines: of one process, or of any.
    Loss {
        pid: Option<u32>,
        notice: &'a str,
    },
    /// An event of ours with bytes in it that are not UTF-8.
    NotUtf8,
    /// A line that holds an event of ours, in a layout that is not known.
    UnknownLayout(&'a str),
    /// Another app's line, or the rest of its message, that holds an event of ours.
    Quote(&'a str),
}

struct Line<'a> {
    number: u64,
    text: Cow<'a, str>,
    is_garbled: bool,
}

static FINDERS: LazyLock<[Finder; 5]> =
    LazyLock::new(|| [TAG, SEQ, QUOTA_TAG, SLOW_READER, SOCKET_FAILED].map(Finder::new));

/// Gives `take` the items of `block`, each with its line number in the block, and the block's number of lines.
pub fn scan(block: &[u8], take: impl FnOnce(&[(u64, Item)], u64)) {
    let (lines, count) = find_lines(block);
    let mut parser = RecordParser::default();
    let mut items = Vec::with_capacity(lines.len());
    for Line { number, text, is_garbled } in &lines {
        let record = parser.parse(text);
        // Without a tag, only a whole event shows that the line is ours.
        let ours = record.filter(|record| record.tag.is_none_or(|tag| tag == TAG));
        match ours.map(|record| (record, Event::read(record.message))) {
            Some((record, event)) if record.tag.is_some() || event.is_ok() => {
                items.push((*number, if *is_garbled { Item::NotUtf8 } else { Item::Ours(record, event) }));
            }
            _ => {
                items.extend(notice_of_loss(text, record).or_else(|| unread(text, record)).map(|item| (*number, item)))
            }
        }
    }
    take(&items, count);
}

/// The lines that mention one of the words, and the number of all lines.
fn find_lines(block: &[u8]) -> (Vec<Line<'_>>, u64) {
    let mut hits = FINDERS.each_ref().map(|finder| finder.find(block));
    let plain = simdutf8::basic::from_utf8(block).ok().filter(|_| is_plain(block));
    let (mut lines, mut count, mut done) = (Vec::new(), 0, 0);
    while let Some((start, hit)) = next_hit(block, done, &mut hits) {
        let end = memchr(b'\n', &block[hit..]).map_or(block.len(), |at| hit + at + 1);
        if start > done {
            count += count_lines(&block[done..start]);
        }
        let (text, is_garbled) =
            plain.map_or_else(|| clean(&block[start..end]), |text| (text[start..end].into(), false));
        lines.push(Line { number: count + 1, text, is_garbled });
        count += u64::from(block[end - 1] == b'\n');
        done = end;
    }
    (lines, count + count_lines(&block[done..]))
}

/// The start of the first line from `from` on that has one of the words, and where in the block that word is.
/// `hits` holds where each word was last found.
fn next_hit(block: &[u8], from: usize, hits: &mut [Option<usize>]) -> Option<(usize, usize)> {
    let mut first: Option<(usize, usize)> = None;
    for (hit, finder) in hits.iter_mut().zip(&*FINDERS) {
        if hit.is_some_and(|hit| hit < from) {
            *hit = finder.find(&block[from..]).map(|at| from + at);
        }
        if let Some(hit) = hit.filter(|hit| first.is_none_or(|(start, _)| *hit < start)) {
            let start = memrchr(b'\n', &block[from..hit]).map_or(from, |at| from + at + 1);
            first = Some((start, hit));
            // No other word can be in an earlier line.
            if start == from {
                break;
            }
        }
    }
    first
}

fn count_lines(bytes: &[u8]) -> u64 {
    memchr_iter(b'\n', bytes).count() as u64
}

fn is_plain(bytes: &[u8]) -> bool {
    memchr3(ESCAPE, 0, NO_BREAK_SPACE.as_bytes()[0], bytes).is_none()
}

/// Leaves out colour codes and stray bytes, and says whether bytes that are not UTF-8 stand inside an event.
fn clean(line: &[u8]) -> (Cow<'_, str>, bool) {
    let decoded = String::from_utf8_lossy(line);
    let is_utf8 = matches!(decoded, Cow::Borrowed(_));
    if is_utf8 && is_plain(line) {
        return (decoded, false);
    }
    let text = strip_str(&decoded).to_string().replace(NO_BREAK_SPACE, " ");
    let event = Record::parse(&text).filter(|_| !is_utf8).and_then(|record| record.message.rsplit_once(SEQ));
    let is_garbled = event.is_some_and(|(event, _)| event.contains(char::REPLACEMENT_CHARACTER));
    let text = if is_utf8 || is_garbled { text } else { text.replace(char::REPLACEMENT_CHARACTER, "") };
    (text.into(), is_garbled)
}

fn unread<'a>(line: &'a str, record: Option<Record>) -> Option<Item<'a>> {
    let has_event = (line.contains(TAG) && line.contains(SEQ)) || Event::read(line.trim_ascii()).is_ok();
    let is_quote = is_continuation(line) || record.is_some_and(|record| record.tag.is_some());
    has_event.then(|| if is_quote { Item::Quote(line.trim()) } else { Item::UnknownLayout(line.trim()) })
}

fn notice_of_loss<'a>(line: &'a str, record: Option<Record<'a>>) -> Option<Item<'a>> {
    let Some(record) = record else {
        let is_notice = line.starts_with('=') && line.contains(SLOW_READER);
        return is_notice.then(|| Item::Loss { pid: None, notice: line.trim() });
    };
    let notice = record.message;
    match record.tag.unwrap_or_default() {
        _ if notice.trim_start_matches('=').starts_with(SLOW_READER) => Some(Item::Loss { pid: None, notice }),
        tag if tag.starts_with(QUOTA_TAG) || (tag == "HiLog" && notice.contains(SOCKET_FAILED)) => {
            Some(Item::Loss { pid: record.pid, notice })
        }
        _ => None,
    }
}
