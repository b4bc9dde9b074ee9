use std::fmt::{self, Display, Formatter};

use scenerevive_core::log::printable;

use super::Report;
use crate::audit::Finding;

/// The verdict comes last, where a terminal leaves it in sight.
pub struct Text<'a> {
    pub report: &'a Report,
    pub with_trails: bool,
}

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let report = self.report;
        for (title, entries) in if self.with_trails { report.trails() } else { Vec::new() } {
            writeln!(out, "{title}")?;
            for entry in entries {
                writeln!(out, "{}", trail_line(report.marks(entry.line), entry.line, &entry.time, &entry.text))?;
            }
        }
        writeln!(out)?;
        for (name, value) in report.statistics() {
            writeln!(out, "{name:<13} {}", printable(&value))?;
        }
        writeln!(out)?;
        for finding in report.findings_and_notes() {
            writeln!(out, "{}", finding_line(finding))?;
        }
        if report.unlisted_findings > 0 {
            writeln!(out, "and {} more", report.unlisted_findings)?;
        }
        let reason = report.findings.first().map(|first| format!(", {first}")).unwrap_or_default();
        writeln!(out, "Verdict: {}{}", report.verdict.to_string().to_uppercase(), printable(&reason))
    }
}

pub fn trail_line(is_marked: bool, line: u64, time: &str, text: &str) -> String {
    format!("{}{line:>7}  {time}  {}", if is_marked { '>' } else { ' ' }, printable(text))
}

pub fn finding_line(finding: &Finding) -> String {
    format!("{:<13} {}", finding.severity.to_string(), printable(&finding.to_string()))
}
