//! The rules for one document and its views.

use std::fmt::{self, Display, Formatter};

use scenerevive_core::log::{Fields, Name};
use scenerevive_core::state::{Cause, Order, Place, State};

use super::End;
use super::findings::{Findings, Severity};
use crate::capture::Event;

/// Far more than the authority lets a page have.
const VIEWS_MAX: usize = 256;

pub struct Page {
    pub number: u32,
    pub web: Option<u32>,
    /// Its PAGE_OPEN, or the first of its lines that the capture has.
    pub first_line: u64,
    pub last_line: u64,
    /// It has a line of the task that is audited.
    pub is_audited: bool,
    views: Vec<View>,
}

#[derive(Clone)]
pub struct View {
    task: String,
    page: u32,
    place: Place,
    cause: Option<Cause>,
    /// The authority has logged STUCK for this place.
    is_stuck: bool,
    /// A view that said hello and then nothing is known from its STUCK line, and its state line is still to come.
    has_state_line: bool,
    line: u64,
}

impl Page {
    pub fn new(number: u32, line: u64) -> Self {
        Self { number, web: None, first_line: line, last_line: line, is_audited: false, views: Vec::new() }
    }

    /// `gap_line` is the line of the process's last gap, or 0.
    pub fn read(&mut self, line: u64, event: &Event, gap_line: u64, findings: &mut Findings) {
        let Fields { epoch, state, cause, .. } = event.fields;
        let (is_stuck, has_state_line) = (event.kind == Name::Stuck.into(), event.place().is_some());
        let restated = epoch.zip(state).filter(|_| is_stuck || event.kind == Name::Cause.into());
        let Some(place) = event.place().or(restated.map(|(epoch, state)| Place { epoch, state })) else { return };
        let has_room = self.views.len() < VIEWS_MAX;
        match self.views.iter_mut().find(|view| view.task == event.task) {
            Some(view) if has_state_line => view.advance(line, place, cause, gap_line, findings),
            Some(view) => (view.place, view.cause, view.is_stuck, view.line) = (place, cause, is_stuck, line),
            None if has_room => {
                let (task, page) = (event.task.to_string(), self.number);
                self.views.push(View { task, page, place, cause, is_stuck, has_state_line, line });
            }
            None => findings.inconclusive("too-many", line, "the page has too many views to follow"),
        }
    }

    /// A view that was given up, which the next document may still bring back.
    pub fn given_up_view(&self, gap_line: u64) -> Option<&View> {
        self.views.iter().find(|view| view.is_given_up() && view.line >= gap_line)
    }

    pub fn end(&self, end: End, gap_line: u64, findings: &mut Findings) {
        let mut is_settled = true;
        for view in &self.views {
            is_settled &= view.is_settled();
            if view.line >= gap_line {
                view.end(end, findings);
            }
        }
        if end == End::CaptureOver && is_settled && self.is_audited && self.last_line >= gap_line {
            let message = format_args!("page {} was never released: the capture ends with it open", self.number);
            findings.fail("never-released", self.first_line, message);
        }
    }
}

impl View {
    pub fn line(&self) -> u64 {
        self.line
    }

    fn advance(&mut self, line: u64, place: Place, cause: Option<Cause>, gap_line: u64, findings: &mut Findings) {
        let (has_no_gap, Place { epoch, state }) = (self.line >= gap_line, place);
        match self.place.order(place) {
            Order::Ahead => {}
            Order::Same if !self.has_state_line => {}
            Order::TooFarAhead if !has_no_gap => {}
            Order::Same if state == State::Ready => {
                let Self { task, page, line: first, .. } = &self;
                let message =
                    format_args!("{task} on page {page} commits twice in epoch {epoch}, first on line {first}");
                return findings.fail("two-commits", line, message);
            }
            _ => {
                let message =
                    format_args!("{state} of epoch {epoch} is out of order: since line {}, {self}", self.line);
                return findings.fail("out-of-order", line, message);
            }
        }
        if self.is_given_up() && has_no_gap {
            if state == State::Released {
                self.end(End::Released, findings);
            } else if state != State::Failed {
                findings.add(Severity::Note, "went-on", self.line, format_args!("{self}; it went on at line {line}"));
            }
        }
        let keeps_cause = epoch == self.place.epoch && state < State::Ready;
        self.cause = cause.or(self.cause.filter(|_| keeps_cause));
        (self.place, self.line, self.is_stuck, self.has_state_line) = (place, line, false, true);
    }

    fn is_given_up(&self) -> bool {
        self.is_stuck || self.place.state == State::Failed
    }

    fn is_settled(&self) -> bool {
        !self.is_given_up() && self.place.state.is_settled(self.cause)
    }

    fn end(&self, end: End, findings: &mut Findings) {
        match end {
            _ if self.is_settled() => {}
            _ if self.is_given_up() => findings.fail("stuck", self.line, format_args!("{self}, and never came back")),
            End::CaptureOver => {
                findings.fail("stuck", self.line, format_args!("{self}, and is stuck there at the end"))
            }
            End::ProcessGone => {
                findings.add(Severity::Note, "cut-short", self.line, format_args!("{self} when its process ends"));
            }
            End::Released => {}
        }
    }
}

impl Display for View {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { task, page, place: Place { epoch, state }, .. } = self;
        write!(out, "{task} on page {page} is {state} in epoch {epoch}")?;
        if let Some(cause) = self.cause {
            write!(out, " ({cause})")?;
        }
        if self.is_stuck { out.write_str(" for too long") } else { Ok(()) }
    }
}
