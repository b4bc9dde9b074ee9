//! The rules for one Web component, whose outages span documents.

use scenerevive_core::log::Name;

use super::End;
use super::findings::{Findings, Severity};
use super::page::View;
use crate::capture::Event;

pub struct Component {
    pub web: u32,
    pub last_line: u64,
    /// Its latest page, in whose trail the component's own lines stand.
    pub page: Option<u32>,
    pub is_audited: bool,
    /// PAGE_RELEASED has come, which the authority follows with CLOSE at once.
    is_closing: bool,
    outage: Option<Outage>,
}

/// The component has no picture until a view is READY.
struct Outage {
    line: u64,
    what: String,
    is_given_up: bool,
}

impl Component {
    pub fn new(web: u32, line: u64) -> Self {
        Self { web, last_line: line, page: None, is_audited: false, is_closing: false, outage: None }
    }

    pub fn read(&mut self, line: u64, name: Name, event: &Event) {
        match name {
            Name::Down | Name::ReloadHeld | Name::Reload | Name::NoView | Name::GaveUp => {
                let cause = event.fields.cause.map(|cause| format!(" ({cause})")).unwrap_or_default();
                let what = format!("{} on web {} is at {name}{cause}", event.task, self.web);
                let is_given_up = matches!(name, Name::NoView | Name::GaveUp)
                    || self.outage.as_ref().is_some_and(|last| last.is_given_up);
                self.outage = Some(Outage { line, what, is_given_up });
            }
            Name::Mended => self.end_outage(),
            Name::PageReleased => self.is_closing = true,
            _ => {}
        }
    }

    pub fn begin_outage(&mut self, view: &View) {
        self.outage = Some(Outage { line: view.line(), what: view.to_string(), is_given_up: true });
    }

    pub fn end_outage(&mut self) {
        self.outage = None;
    }

    /// What is unfinished in an open page is reported by that page.
    pub(super) fn end(&self, end: End, has_open_page: bool, gap_line: u64, findings: &mut Findings) {
        let web = self.web;
        match &self.outage {
            _ if !self.is_audited => {}
            _ if self.is_closing && end != End::Released => {
                findings.inconclusive("lost-lines", self.last_line, format_args!("the CLOSE of web {web} is missing"));
            }
            Some(Outage { line, what, is_given_up }) if *line >= gap_line => match end {
                _ if *is_given_up => findings.fail("stuck", *line, format_args!("{what}, and no READY follows")),
                _ if has_open_page => {}
                End::CaptureOver => {
                    findings.fail("stuck", *line, format_args!("{what}, and is stuck there at the end"))
                }
                End::ProcessGone => {
                    findings.add(Severity::Note, "cut-short", *line, format_args!("{what} when its process ends"));
                }
                End::Released => {}
            },
            _ if end == End::CaptureOver && !has_open_page && self.last_line >= gap_line => {
                let message = format_args!("web {web} was never released, and no page of it is speaking");
                findings.fail("never-released", self.last_line, message);
            }
            _ => {}
        }
    }
}
