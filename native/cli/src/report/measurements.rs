//! What a drill adds to the audit of its log.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use crate::drill::Fault;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Measurements {
    pub engine: Option<Engine>,
    pub frame_time: Option<FrameTimes>,
    pub rounds: Vec<RoundResult>,
}

/// `None` is what the engine did not say.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Engine {
    pub ark_web: Option<String>,
    pub chromium: Option<String>,
    pub renderer: Option<String>,
    pub gpu_process: Option<bool>,
    pub passthrough_decoder: Option<bool>,
    pub web_gpu: bool,
    pub private_file_system: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameTimes {
    pub with_guard: FrameTime,
    pub without_guard: FrameTime,
}

/// Means over the frames of one drag.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameTime {
    pub frames: u32,
    /// Of the page's main thread.
    pub cpu_ms: f64,
    pub interval_ms: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RoundResult {
    pub fault: Fault,
    pub problems: Vec<String>,
    pub restore_ms: Option<f64>,
    pub page_died: bool,
    pub compared: bool,
    /// `None` if nothing moves the view.
    pub live: Option<bool>,
    /// From HIDDEN until the view had given up its context.
    pub trimmed_after_ms: Option<f64>,
}

impl RoundResult {
    pub fn new(fault: Fault) -> Self {
        let problems = Vec::new();
        Self {
            fault,
            problems,
            restore_ms: None,
            page_died: false,
            compared: false,
            live: None,
            trimmed_after_ms: None,
        }
    }
}

impl Display for RoundResult {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match (self.problems.is_empty(), self.restore_ms) {
            (true, Some(ms)) => write!(out, "held, back in {ms:.0} ms"),
            (true, None) => write!(out, "held"),
            (false, _) => write!(out, "FAILED, {}", self.problems.join("; ")),
        }
    }
}

impl Display for FrameTime {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { frames, cpu_ms, interval_ms } = self;
        write!(out, "{cpu_ms:.2} ms of CPU a frame, a frame every {interval_ms:.1} ms, of {frames} frames")
    }
}

impl Measurements {
    pub(super) fn rows(&self) -> Vec<(String, String)> {
        let mut rows: Vec<(&str, String)> = self.engine.iter().flat_map(Engine::rows).collect();
        if let Some(times) = &self.frame_time {
            rows.extend([
                ("With guard", times.with_guard.to_string()),
                ("Without it", times.without_guard.to_string()),
            ]);
        }
        if let Some(round) = self.rounds.iter().find(|round| round.fault == Fault::Background) {
            let trimmed = round.trimmed_after_ms.map(|ms| format!("the view gave up its context {ms} ms after HIDDEN"));
            rows.push(("Trim", trimmed.unwrap_or("the view kept its context in the background".into())));
        }
        let mut rows: Vec<_> = rows.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        for fault in self.rounds.iter().map(|round| round.fault) {
            if rows.iter().all(|(name, _)| *name != fault.to_string()) {
                rows.push((fault.to_string(), self.outcome_of(fault)));
            }
        }
        rows
    }

    fn outcome_of(&self, fault: Fault) -> String {
        let rounds = || self.rounds.iter().filter(|round| round.fault == fault);
        let held =
            format!("{} of {} held", rounds().filter(|round| round.problems.is_empty()).count(), rounds().count());
        let mut times: Vec<_> = rounds().filter_map(|round| round.restore_ms).collect();
        times.sort_by(f64::total_cmp);
        match times.last() {
            Some(max) => format!("{held}, back in p50 {:.0} ms, max {max:.0} ms", times[(times.len() - 1) / 2]),
            None => held,
        }
    }
}

impl Engine {
    fn rows(&self) -> [(&'static str, String); 4] {
        let text = |value: &Option<String>| value.clone().unwrap_or("unknown".into());
        let either = |value: Option<bool>, yes, no| value.map_or("unknown", |is| if is { yes } else { no });
        let has = |value| either(Some(value), "yes", "no");
        let decoder = either(self.passthrough_decoder, "passthrough", "validating");
        [
            ("Engine", format!("ArkWeb {}, Chromium {}", text(&self.ark_web), text(&self.chromium))),
            ("Renderer", format!("{}; decoder {decoder}", text(&self.renderer))),
            ("GPU process", either(self.gpu_process, "yes", "no: a GPU crash ends the app").into()),
            (
                "Page has",
                format!("WebGPU {}, private file system {}", has(self.web_gpu), has(self.private_file_system)),
            ),
        ]
    }
}
