use std::fmt::{self, Display, Formatter};

use serde::Serialize;

/// Of each severity. Further ones are only counted.
const FINDINGS_MAX: u64 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Failed,
    Inconclusive,
    /// Worth knowing, but no part of the verdict.
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Held,
    Failed,
    Inconclusive,
}

impl Verdict {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Held => 0,
            Self::Failed => 1,
            Self::Inconclusive => 3,
        }
    }
}

impl Display for Verdict {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.serialize(out)
    }
}

impl Display for Severity {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.serialize(out)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// Counted from 1, or 0 for the capture as a whole.
    pub line: u64,
    pub severity: Severity,
    /// A stable name for the rule.
    pub code: &'static str,
    pub message: String,
}

impl Display for Finding {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if self.line > 0 {
            write!(out, "line {}: ", self.line)?;
        }
        out.write_str(&self.message)
    }
}

#[derive(Default)]
pub struct Findings {
    pub listed: Vec<Finding>,
    counts: [u64; 3],
}

impl Findings {
    pub fn add(&mut self, severity: Severity, code: &'static str, line: u64, message: impl Display) {
        let count = &mut self.counts[severity as usize];
        *count += 1;
        if *count <= FINDINGS_MAX {
            self.listed.push(Finding { line, severity, code, message: message.to_string() });
        }
    }

    pub fn fail(&mut self, code: &'static str, line: u64, message: impl Display) {
        self.add(Severity::Failed, code, line, message);
    }

    pub fn inconclusive(&mut self, code: &'static str, line: u64, message: impl Display) {
        self.add(Severity::Inconclusive, code, line, message);
    }

    pub fn unlisted(&self) -> u64 {
        self.counts.iter().sum::<u64>() - self.listed.len() as u64
    }

    /// A fault that was seen stands, whatever else was lost.
    pub fn verdict(&self) -> Verdict {
        match self.counts {
            [0, 0, _] => Verdict::Held,
            [0, _, _] => Verdict::Inconclusive,
            _ => Verdict::Failed,
        }
    }
}
