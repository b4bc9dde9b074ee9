//! One process of the app: its `seq`, and which pages and components it has open.

use scenerevive_core::log::{Kind, Name};
use scenerevive_core::state::State;

use super::End;
use super::component::Component;
use super::findings::Findings;
use super::page::Page;
use crate::capture::Event;

/// Of pages, and of components. Only a capture that keeps losing their last lines comes near it.
const OPEN_MAX: usize = 256;

pub struct Process {
    pub pid: Option<u32>,
    /// Counts the capture's processes from 1.
    pub number: u64,
    pub last_line: u64,
    pub pages_audited: u64,
    seq: u64,
    is_repeating: bool,
    /// Lines are missing just before this one, so whatever was last logged earlier may have gone on. 0 if none are.
    gap_line: u64,
    highest_page: u32,
    pages: Vec<Page>,
    components: Vec<Component>,
}

impl Process {
    pub fn new(pid: Option<u32>, number: u64) -> Self {
        Self {
            pid,
            number,
            last_line: 0,
            pages_audited: 0,
            seq: 0,
            is_repeating: false,
            gap_line: 0,
            highest_page: 0,
            pages: Vec::new(),
            components: Vec::new(),
        }
    }

    pub fn mark_gap(&mut self, line: u64) {
        self.gap_line = line;
    }

    /// Checks `seq`, and says whether the line is to be judged. Those of two captures that overlap are judged once.
    pub fn count(&mut self, line: u64, seq: u64, findings: &mut Findings) -> bool {
        let last = self.seq;
        self.last_line = line;
        if seq <= last {
            let is_first_repeat = !std::mem::replace(&mut self.is_repeating, true);
            if is_first_repeat {
                let message = format_args!("seq={seq} comes after seq={last}: lines are repeated or out of order");
                findings.inconclusive("repeated-lines", line, message);
            }
            return is_first_repeat && seq == last;
        }
        (self.seq, self.is_repeating) = (seq, false);
        let missing = seq - last - 1;
        if missing > 0 {
            self.mark_gap(line);
            if last == 0 {
                let process = self.pid.map_or("a process".into(), |pid| format!("process {pid}"));
                let message = format_args!("the capture joins {process} at seq={seq}, after its BOOT");
                findings.inconclusive("no-boot", line, message);
            } else {
                findings.inconclusive(
                    "lost-lines",
                    line,
                    format_args!("seq jumps from {last} to {seq}: {missing} lost"),
                );
            }
        }
        true
    }

    /// Returns the page in whose trail the line stands. A line that is not `audited` is of another task.
    pub fn read(&mut self, line: u64, event: &Event, audited: bool, findings: &mut Findings) -> Option<u32> {
        // What a refused call claims is not known to be true.
        let page = event.fields.page.filter(|_| event.kind != Kind::Other(Name::Reject));
        let page_index = page.and_then(|number| self.find_page(line, number, event, findings));
        let web = event.fields.web.or_else(|| self.pages[page_index?].web);
        let component_index = web.map(|web| self.find_component(line, web));

        if let Some(page) = page_index.map(|index| &mut self.pages[index]) {
            (page.web, page.last_line) = (web, line);
            if audited {
                self.pages_audited += u64::from(!std::mem::replace(&mut page.is_audited, true));
                page.read(line, event, self.gap_line, findings);
            }
        }
        let Some(index) = component_index else { return page };
        let component = &mut self.components[index];
        component.page = page.or(component.page);
        component.last_line = line;
        component.is_audited |= audited;
        let trail_page = component.page;
        match event.kind {
            Kind::State(State::Ready) => component.end_outage(),
            Kind::State(_) => {}
            Kind::Other(name) => {
                component.read(line, name, event);
                self.close(name, index, page_index, findings);
            }
        }
        trail_page
    }

    fn close(&mut self, name: Name, component: usize, page: Option<usize>, findings: &mut Findings) {
        match (name, page) {
            (Name::PageReleased, Some(page)) => self.pages.remove(page).end(End::Released, self.gap_line, findings),
            (Name::PageDied | Name::PageRetired, Some(page)) => {
                if let Some(view) = self.pages.remove(page).given_up_view(self.gap_line) {
                    self.components[component].begin_outage(view);
                }
            }
            (Name::Close, _) => {
                let component = self.components.remove(component);
                component.end(End::Released, false, self.gap_line, findings);
                for page in self.pages.extract_if(.., |page| page.web == Some(component.web)) {
                    if page.is_audited && page.last_line >= self.gap_line {
                        let message = format_args!("page {} was never released, though its web closed", page.number);
                        findings.fail("never-released", page.first_line, message);
                    }
                }
            }
            _ => {}
        }
    }

    fn find_page(&mut self, line: u64, number: u32, event: &Event, findings: &mut Findings) -> Option<usize> {
        if let Some(index) = self.pages.iter().rposition(|page| page.number == number) {
            return Some(index);
        }
        if number <= self.highest_page && self.gap_line == 0 {
            findings.fail("out-of-order", line, format_args!("{} comes after the end of page {number}", event.kind));
            return None;
        }
        self.highest_page = self.highest_page.max(number);
        if self.pages.len() == OPEN_MAX {
            findings.inconclusive(
                "too-many",
                self.pages.remove(0).first_line,
                "too many pages are open to follow this one",
            );
        }
        self.pages.push(Page::new(number, line));
        Some(self.pages.len() - 1)
    }

    fn find_component(&mut self, line: u64, web: u32) -> usize {
        self.components.iter().rposition(|component| component.web == web).unwrap_or_else(|| {
            if self.components.len() == OPEN_MAX {
                self.components.remove(0);
            }
            self.components.push(Component::new(web, line));
            self.components.len() - 1
        })
    }

    pub(super) fn end(&self, end: End, findings: &mut Findings) {
        if self.seq == 1 {
            findings.inconclusive("lost-lines", self.last_line, "the process says nothing after its first line");
        }
        for page in &self.pages {
            page.end(end, self.gap_line, findings);
        }
        for component in &self.components {
            let has_open_page = self.pages.iter().any(|page| page.web == Some(component.web));
            component.end(end, has_open_page, self.gap_line, findings);
        }
    }
}
