//! Takes a capture's items in order, hands each to its process, and gives the report.

use std::collections::VecDeque;
use std::fmt::Display;

use scenerevive_core::log::{Kind, NO_TASK, Name, ParseError, TAG};

use super::End;
use super::findings::{Finding, Findings, Severity};
use super::process::Process;
use super::statistics::Statistics;
use super::trail::Trail;
use crate::capture::{Event, Item, Record};
use crate::report::Report;

/// Several apps may log at once. Past this many, the process that has been silent longest is taken to be gone.
const PROCESSES_MAX: usize = 16;
/// Of a line that is shown in a finding.
const SHOWN_CHARS_MAX: usize = 300;

pub struct Auditor {
    task: Option<String>,
    /// The one that logged last comes first.
    processes: VecDeque<Process>,
    /// The first line of the newest process.
    last_start: u64,
    has_state_line: bool,
    has_damaged_line: bool,
    has_unknown_layout: bool,
    /// If nothing else is read, this was no quote but the first line of an unknown layout.
    first_quote: Option<(u64, String)>,
    /// The first event that is not UTF-8.
    pub garbled_line: Option<u64>,
    findings: Findings,
    statistics: Statistics,
    trail: Trail,
}

impl Auditor {
    pub fn new(task: Option<String>, keeps_all_lines: bool) -> Self {
        Self {
            task,
            processes: VecDeque::new(),
            last_start: 0,
            has_state_line: false,
            has_damaged_line: false,
            has_unknown_layout: false,
            first_quote: None,
            garbled_line: None,
            findings: Findings::default(),
            statistics: Statistics::default(),
            trail: Trail::new(keeps_all_lines),
        }
    }

    /// Returns whether the line is in the trail, and the findings that it caused.
    pub fn read(&mut self, line: u64, item: &Item) -> (bool, &[Finding]) {
        let known = self.findings.listed.len();
        let mut is_shown = false;
        match item {
            Item::Ours(record, Ok(event)) => is_shown = self.read_event(line, record, event),
            Item::Ours(record, Err(error)) => self.read_unparsed(line, record, error),
            Item::Loss { pid, notice } => self.read_loss(line, *pid, notice),
            Item::NotUtf8 => {
                self.garbled_line.get_or_insert(line);
                self.read_damaged(line, "the line is not UTF-8");
            }
            Item::UnknownLayout(text) => self.read_unknown_layout(line, text),
            Item::Quote(text) => _ = self.first_quote.get_or_insert_with(|| (line, (*text).to_owned())),
        }
        let new_findings = &self.findings.listed[known..];
        for finding in new_findings {
            self.trail.pin(finding.line);
        }
        (is_shown, new_findings)
    }

    fn read_loss(&mut self, line: u64, pid: Option<u32>, notice: &str) {
        let mut is_ours = pid.is_none();
        for process in self.processes.iter_mut().filter(|process| pid.is_none_or(|pid| Some(pid) == process.pid)) {
            process.mark_gap(line);
            is_ours = true;
        }
        if is_ours {
            self.findings.inconclusive("lost-lines", line, format_args!("HiLog lost lines: {notice}"));
        }
    }

    fn read_damaged(&mut self, line: u64, message: impl Display) {
        self.has_damaged_line = true;
        self.findings.inconclusive("damaged-line", line, message);
    }

    /// The first such line stands for all.
    fn read_unknown_layout(&mut self, line: u64, text: &str) {
        if !std::mem::replace(&mut self.has_unknown_layout, true) {
            let message = format_args!("the audit does not know the layout of this line: {text:.SHOWN_CHARS_MAX$}");
            self.findings.inconclusive("unknown-layout", line, message);
        }
    }

    fn read_event(&mut self, line: u64, record: &Record, event: &Event) -> bool {
        self.select_process(line, record.pid, event.kind == Kind::Other(Name::Boot));
        let process = &mut self.processes[0];
        if !process.count(line, event.seq, &mut self.findings) {
            return false;
        }
        if event.kind == Kind::Other(Name::Suppressed) && event.fields.count > Some(0) {
            process.mark_gap(line);
            self.findings.inconclusive("lost-lines", line, "the rate limit held back lines of the trail");
        }
        let is_audited = self.task.as_ref().is_none_or(|task| *task == event.task);
        let page = process.read(line, event, is_audited, &mut self.findings);
        let is_shown = is_audited || event.task == NO_TASK || event.fields.web.is_some();
        if is_shown {
            self.trail.push(line, record, process.number, page);
            self.statistics.count(event);
        }
        if is_audited {
            self.has_state_line |= event.place().is_some();
            self.check_line(line, event);
        }
        is_shown
    }

    /// An event of a later version only counts for its `seq`.
    fn read_unparsed(&mut self, line: u64, record: &Record, error: &ParseError) {
        let seq = record.message.rsplit_once(" seq=").and_then(|(_, seq)| seq.parse().ok());
        if let (ParseError::UnknownEvent(_), Some(seq)) = (error, seq) {
            self.select_process(line, record.pid, false);
            self.processes[0].count(line, seq, &mut self.findings);
        } else {
            self.read_damaged(line, format_args!("the line is cut or damaged: {error}"));
        }
    }

    /// The rules that need no other line.
    fn check_line(&mut self, line: u64, event: &Event) {
        let Event { task, kind, fields, .. } = event;
        if let Some(count) = fields.leak_delta.filter(|count| *count > 0) {
            self.findings.fail("leak", line, format_args!("{task} leaks: leakDelta={count} at {kind}"));
        }
        if let Some(ms) = fields.rolled_back_ms {
            self.findings.add(Severity::Note, "rolled-back", line, format_args!("{task} lost {ms} ms of drawing"));
        }
        if let (Kind::Other(Name::Uncovered), Some(detail)) = (kind, &fields.detail) {
            self.findings.add(Severity::Note, "uncovered", line, format_args!("{task} is not covered: {detail}"));
        }
        if let (Kind::Other(Name::Note), Some(name), Some(detail)) = (kind, &fields.name, &fields.detail)
            && (detail.starts_with("failed:") || (name == "DRILL" && detail.contains(" ok:false")))
        {
            self.findings.fail("check-failed", line, format_args!("a drill's check failed: {name} {detail}"));
        }
    }

    /// Puts the process of this line first.
    fn select_process(&mut self, line: u64, pid: Option<u32>, is_boot: bool) {
        let index = self.processes.iter().position(|process| process.pid == pid);
        if index == Some(0) && !is_boot {
            return;
        }
        let process = match index.and_then(|index| self.processes.remove(index)) {
            Some(known) if !is_boot => known,
            earlier => {
                let is_full = self.processes.len() == PROCESSES_MAX;
                if let Some(gone) = earlier.or_else(|| self.processes.pop_back_if(|_| is_full)) {
                    self.end(&gone, End::ProcessGone);
                }
                self.last_start = line;
                self.statistics.summary.processes += 1;
                Process::new(pid, self.statistics.summary.processes)
            }
        };
        self.processes.push_front(process);
    }

    fn end(&mut self, process: &Process, end: End) {
        process.end(end, &mut self.findings);
        self.statistics.summary.pages += process.pages_audited;
    }

    /// For what the drill finds that the lines do not tell.
    pub fn add(&mut self, severity: Severity, code: &'static str, line: u64, message: &str) {
        self.findings.add(severity, code, line, message);
    }

    /// The capture ends here although the app goes on, so what is unfinished is no fault.
    pub fn break_off(&mut self, line: u64, why: &str) {
        self.processes.iter_mut().for_each(|process| process.mark_gap(line + 1));
        self.findings.inconclusive("broken-off", line, why);
    }

    /// The app was stopped, so a page that is still open has ended with it.
    pub fn end_processes(&mut self) {
        self.last_start = u64::MAX;
    }

    pub fn finish(mut self, lines: u64) -> Report {
        while let Some(process) = self.processes.pop_back() {
            self.end(&process, if process.last_line < self.last_start { End::ProcessGone } else { End::CaptureOver });
        }
        let is_empty = self.statistics.summary.processes == 0;
        if let Some((line, text)) = self.first_quote.take().filter(|_| is_empty) {
            self.read_unknown_layout(line, &text);
        }
        if !self.has_state_line {
            let message = match &self.task {
                _ if is_empty && self.has_unknown_layout => {
                    "no events: the capture's layout is not known. Capture with `hdc shell hilog`.".into()
                }
                _ if is_empty && self.has_damaged_line => {
                    format!("no events: each line with the tag {TAG} is cut or damaged")
                }
                _ if is_empty => format!(
                    "no events: no HiLog line has the tag {TAG}. If an editor shows such lines, save the file as UTF-8."
                ),
                Some(task) => format!("no view with the task id {task} reported a state"),
                None => "no view reported a state".into(),
            };
            self.findings.inconclusive("no-events", 0, message);
        }
        self.statistics.summary.lines = lines;
        let (verdict, unlisted_findings) = (self.findings.verdict(), self.findings.unlisted());
        Report::new(verdict, self.findings.listed, unlisted_findings, self.statistics.finish(), self.trail.finish())
    }
}
