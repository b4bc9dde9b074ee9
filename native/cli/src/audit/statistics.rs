//! What is counted along the way.

use std::collections::{BTreeMap, HashMap};

use scenerevive_core::log::{Kind, Name};
use scenerevive_core::state::State;
use serde::Serialize;

use crate::capture::Event;

/// Times are counted in tenths of a millisecond, to four digits, so that there are only so many different ones.
const TENTHS_EXACT_BELOW: u64 = 10_000;

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub lines: u64,
    pub events: u64,
    pub processes: u64,
    pub pages: u64,
    pub losses: u64,
    pub deaths: u64,
    pub commits: u64,
    pub late_drops: u64,
    pub rejects: u64,
    /// Lines with a `leakDelta` above 0.
    pub leaks: u64,
    /// Commits that say nothing of leaks, as in a release build.
    pub commits_without_leak_count: u64,
    pub restore_ms: Option<Percentiles>,
}

#[derive(Clone, Serialize)]
pub struct Percentiles {
    pub count: u64,
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
    pub max: f64,
}

#[derive(Default)]
pub struct Statistics {
    pub summary: Summary,
    restore_tenths: HashMap<u64, u64>,
}

impl Statistics {
    pub fn count(&mut self, event: &Event) {
        let fields = &event.fields;
        let summary = &mut self.summary;
        summary.events += 1;
        summary.leaks += u64::from(fields.leak_delta > Some(0));
        match event.kind {
            Kind::State(State::Lost) => summary.losses += 1,
            Kind::State(State::Ready) => {
                summary.commits += 1;
                summary.commits_without_leak_count += u64::from(fields.leak_delta.is_none());
                if let Some(ms) = fields.restore_ms {
                    *self.restore_tenths.entry(tenths(ms)).or_default() += 1;
                }
            }
            Kind::Other(Name::Down) => summary.deaths += 1,
            Kind::Other(Name::DropStale) => summary.late_drops += u64::from(fields.count.unwrap_or(1)),
            Kind::Other(Name::Reject) => summary.rejects += 1,
            Kind::Other(Name::Suppressed) => summary.rejects += u64::from(fields.rejected.unwrap_or(0)),
            _ => {}
        }
    }

    pub fn finish(self) -> Summary {
        Summary { restore_ms: self.percentiles(), ..self.summary }
    }

    /// By nearest rank.
    fn percentiles(&self) -> Option<Percentiles> {
        let count: u64 = self.restore_tenths.values().sum();
        let sorted: BTreeMap<_, _> = self.restore_tenths.iter().collect();
        let at = |percent: u64| {
            let mut passed = 0;
            let (tenths, _) = sorted.iter().find(|(_, times)| {
                passed += **times;
                passed * 100 >= count * percent
            })?;
            Some(**tenths as f64 / 10.0)
        };
        Some(Percentiles { count, p50: at(50)?, p95: at(95)?, p99: at(99)?, max: at(100)? })
    }
}

fn tenths(ms: f64) -> u64 {
    let tenths = (ms * 10.0).round() as u64;
    let mut step = 1;
    while tenths / step >= TENTHS_EXACT_BELOW {
        step *= 10;
    }
    tenths.saturating_add(step / 2) / step * step
}
