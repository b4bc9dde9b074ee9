//! The result of an audit, and its forms. Text from a capture is made printable, or escaped, as it is written.

mod echo;
mod html;
mod measurements;
mod text;

use std::collections::HashMap;

pub use echo::Echo;
pub use html::Html;
pub use measurements::{Engine, FrameTime, FrameTimes, Measurements, RoundResult};
use serde::Serialize;
pub use text::Text;

use crate::audit::{Entry, Finding, Severity, Summary, Verdict};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub verdict: Verdict,
    /// The reasons for the verdict, faults first.
    pub findings: Vec<Finding>,
    pub notes: Vec<Finding>,
    pub unlisted_findings: u64,
    pub summary: Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drill: Option<Measurements>,
    pub events: Vec<Entry>,
}

impl Report {
    pub fn new(verdict: Verdict, mut all: Vec<Finding>, unlisted: u64, summary: Summary, events: Vec<Entry>) -> Self {
        all.sort_by_key(|finding| (finding.severity, finding.line));
        let (notes, findings) = all.into_iter().partition(|finding| finding.severity == Severity::Note);
        Self { verdict, findings, notes, unlisted_findings: unlisted, summary, drill: None, events }
    }

    /// Each page's lines under a title, in the order in which the pages began.
    fn trails(&self) -> Vec<(String, Vec<&Entry>)> {
        let (mut trails, mut indices) = (Vec::new(), HashMap::new());
        for entry in &self.events {
            let index = *indices.entry((entry.process, entry.page)).or_insert_with(|| {
                let page = entry.page.map_or("outside a page".into(), |page| format!("page {page}"));
                let process = entry.pid.map_or_else(|| format!("#{}", entry.process), |pid| pid.to_string());
                trails.push((format!("Process {process}, {page}"), Vec::new()));
                trails.len() - 1
            });
            trails[index].1.push(entry);
        }
        trails
    }

    fn statistics(&self) -> Vec<(String, String)> {
        let Summary { events, processes, pages, losses, deaths, commits, late_drops, rejects, leaks, .. } =
            self.summary;
        let shown = self.events.len() as u64;
        let cut = if shown < events { format!(" ({shown} shown; --all shows each)") } else { String::new() };
        let restore = self.summary.restore_ms.as_ref().map_or("none reported".into(), |ms| {
            format!("p50 {} ms, p95 {} ms, p99 {} ms, max {} ms, of {}", ms.p50, ms.p95, ms.p99, ms.max, ms.count)
        });
        let is_uncounted = leaks == 0 && self.summary.commits_without_leak_count == commits;
        let audit = [
            ("Read", format!("events {events}{cut}, pages {pages}, processes {processes}")),
            ("Recovery", format!("losses {losses}, page deaths {deaths}, commits {commits}")),
            ("Restore time", restore),
            ("Drops", format!("late callbacks {late_drops}, refused calls {rejects}")),
            ("Leaks", if is_uncounted { "not counted in this capture".into() } else { leaks.to_string() }),
        ];
        let drill = self.drill.iter().flat_map(Measurements::rows);
        drill.chain(audit.map(|(name, value)| (name.to_owned(), value))).collect()
    }

    fn findings_and_notes(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(&self.notes)
    }

    fn marks(&self, line: u64) -> bool {
        self.findings.iter().any(|finding| finding.line == line)
    }
}
