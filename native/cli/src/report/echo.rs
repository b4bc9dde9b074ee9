//! Shows a live capture as it comes.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use super::text::{finding_line, trail_line};
use crate::audit::Finding;
use crate::capture::Item;

/// More than a device may log. A faster pipe is a saved file, whose trail the report shows.
const LINES_A_SECOND_MAX: u32 = 2_000;

pub struct Echo {
    pub has_shown_all: bool,
    lines_left: u32,
    filled_at: Instant,
}

impl Echo {
    pub fn new() -> Self {
        Self { has_shown_all: true, lines_left: LINES_A_SECOND_MAX, filled_at: Instant::now() }
    }

    /// A reader that has gone away must not end the audit, so errors of writing are left to the report.
    pub fn show(&mut self, line: u64, item: Option<&Item>, findings: &[Finding]) {
        if self.lines_left == 0 {
            self.refill();
        }
        match item {
            Some(Item::Ours(..)) if self.lines_left == 0 => self.has_shown_all = false,
            Some(Item::Ours(record, _)) => {
                self.lines_left -= 1;
                _ = writeln!(io::stdout(), "{}", trail_line(!findings.is_empty(), line, record.clock, record.message));
            }
            _ => {}
        }
        for finding in findings {
            _ = writeln!(io::stdout(), "{}", finding_line(finding));
        }
    }

    fn refill(&mut self) {
        if self.filled_at.elapsed() >= Duration::from_secs(1) {
            (self.lines_left, self.filled_at) = (LINES_A_SECOND_MAX, Instant::now());
        }
    }
}
