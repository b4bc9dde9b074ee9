//! The drill's steps. Each asks something of the device, and waits for the log to confirm it.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use scenerevive_core::log::{Kind, LogEvent, Name, printable};
use scenerevive_core::state::State;

use super::device::Device;
use super::follower::Follower;
use super::{Options, Stop};
use crate::audit::Severity;

/// The start, the background, the restart and the release.
const STEPS_BESIDE_ROUNDS: u64 = 4;
const PICTURES: [&str; 5] = ["1-start.jpeg", "2-rounds.jpeg", "3-back.jpeg", "4-restart.jpeg", "failure.jpeg"];

pub struct Script<'a> {
    options: &'a Options,
    device: &'a Device<'a>,
    log: Follower,
    out: &'a Path,
    bar: ProgressBar,
    pictures: Vec<String>,
    /// What the log has told so far.
    state: Option<State>,
    selected: Option<String>,
    is_hidden: bool,
}

impl<'a> Script<'a> {
    pub fn new(options: &'a Options, device: &'a Device, log: Follower, out: &'a Path) -> Result<Self> {
        // What an earlier drill left must not pass for this one's.
        for name in PICTURES.iter().chain(&["report.html", "audit.json"]) {
            _ = fs::remove_file(out.join(name));
        }
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")?;
        let bar = ProgressBar::new(u64::from(options.rounds) + STEPS_BESIDE_ROUNDS).with_style(style);
        bar.enable_steady_tick(Duration::from_millis(500));
        let pictures = Vec::new();
        Ok(Self { options, device, log, out, bar, pictures, state: None, selected: None, is_hidden: false })
    }

    pub(super) fn play(&mut self) -> Result<(), Stop> {
        let [started, after_rounds, back, restarted, failure] = PICTURES;
        let mut steps = || {
            self.launch()?;
            self.passed("started", started);
            self.play_rounds()?;
            self.screenshot(after_rounds);
            self.hide_and_show()?;
            self.passed("back from the background", back);
            self.restart()?;
            self.passed("resumed after a force-stop", restarted);
            self.leave()
        };
        let outcome = steps();
        if let Err(Stop::Failed(_)) = outcome {
            self.screenshot(failure);
        }
        outcome
    }

    pub fn finish(self) -> (Follower, Vec<String>) {
        self.bar.finish_and_clear();
        (self.log, self.pictures)
    }

    /// Returns the RESUME line, if there was one.
    fn launch(&mut self) -> Result<Option<LogEvent>, Stop> {
        self.device.start(&[])?;
        self.wait_for("BOOT after the app was started", |event| event.kind == Name::Boot.into())?;
        let mut resume = None;
        self.wait_for("READY after the app was started", |event| {
            if event.kind == Name::Resume.into() {
                resume = Some(event.clone());
            }
            event.kind == State::Ready.into()
        })?;
        Ok(resume)
    }

    fn play_rounds(&mut self) -> Result<(), Stop> {
        let Options { rounds, seed, faults, .. } = self.options;
        let (count, seed) = (rounds.to_string(), seed.to_string());
        let mut parameters = vec!["--pi", "drillRounds", &count, "--pi", "drillSeed", &seed];
        parameters.extend(faults.iter().flat_map(|faults| ["--ps", "drillFaults", faults]));
        self.device.start(&parameters)?;

        for played in 0.. {
            let what = if played < *rounds { format!("end of round {}", played + 1) } else { "DRILL_END".into() };
            let note = self.wait_for(&what, |event| {
                let name = event.fields.name.as_deref().unwrap_or_default();
                matches!(name, "DRILL" | "DRILL_END" | "DRILL_REFUSED") || event.kind == Name::Boot.into()
            })?;
            let detail = note.fields.detail.unwrap_or_default();
            match note.fields.name.as_deref() {
                Some("DRILL") if played < *rounds => self.advance(&detail),
                Some("DRILL_END") if played == *rounds && detail.ends_with("failed:0") => break,
                // The other steps are still worth taking.
                Some("DRILL_END") => {
                    let severity = if detail.ends_with("failed:0") { Severity::Inconclusive } else { Severity::Failed };
                    let message = format!("{played} of {rounds} rounds are in the log, and the app counts {detail}");
                    self.log.add(severity, "rounds", &message);
                    break;
                }
                Some("DRILL_REFUSED") => return Err(refusal(&detail).into()),
                Some(_) => return Err(Stop::Failed(format!("the app plays more than the {rounds} rounds asked for"))),
                None => return Err(Stop::Failed(format!("the app started anew in round {}", played + 1))),
            }
        }
        Ok(())
    }

    fn hide_and_show(&mut self) -> Result<(), Stop> {
        let answer = self.device.press_home()?;
        let what = format!("HIDDEN after the Home key (uitest: {answer})");
        self.wait_for(&what, |event| event.kind == Name::Hidden.into())?;
        self.device.start(&[])?;
        self.wait_for("VISIBLE after the app was brought back", |event| event.kind == Name::Visible.into())?;
        if self.state != Some(State::Ready) {
            self.wait_for("READY after the app was brought back", |event| event.kind == State::Ready.into())?;
        }
        Ok(())
    }

    fn restart(&mut self) -> Result<(), Stop> {
        let selected = self.selected.clone();
        self.device.force_stop()?;
        let camera = self.launch()?.and_then(|resume| resume.fields.camera);
        if camera.as_deref() != Some("kept") {
            return Err(Stop::Failed("the camera did not outlive the force-stop: no RESUME with camera=kept".into()));
        }
        if self.selected != selected {
            let [was, is] = [&selected, &self.selected].map(|id| id.as_deref().unwrap_or("nothing"));
            return Err(Stop::Failed(format!("{was} was selected before the force-stop, and {is} after it")));
        }
        Ok(())
    }

    fn leave(&mut self) -> Result<(), Stop> {
        self.device.start(&["--pb", "drillLeave", "true"])?;
        self.wait_for("CLOSE after the page was left", |event| event.kind == Name::Close.into())?;
        self.device.force_stop()?;
        self.advance("released");
        Ok(())
    }

    fn wait_for(&mut self, what: &str, mut is_wanted: impl FnMut(&LogEvent) -> bool) -> Result<LogEvent, Stop> {
        self.bar.set_message(format!("waiting for {}", printable(what)));
        let deadline = Instant::now() + Duration::from_secs(self.options.timeout);
        while let Some(event) = self.log.next_event(deadline)? {
            self.observe(&event);
            if is_wanted(&event) {
                return Ok(event);
            }
        }
        let silence = format!("no {what} in {} s", self.options.timeout);
        Err(match self.is_hidden {
            true => anyhow!("{silence}, and the app is out of sight. Keep the screen on and unlocked.").into(),
            false => Stop::Failed(silence),
        })
    }

    fn observe(&mut self, event: &LogEvent) {
        match event.kind {
            Kind::State(state) => self.state = Some(state),
            Kind::Other(Name::PageDied | Name::PageRetired) => self.state = None,
            Kind::Other(Name::Hidden) => self.is_hidden = true,
            Kind::Other(Name::Visible | Name::Boot) => self.is_hidden = false,
            _ => {}
        }
        if matches!(event.kind, Kind::State(State::Ready) | Kind::Other(Name::Select)) {
            self.selected = event.fields.selected.clone();
        }
    }

    fn passed(&mut self, step: &str, picture: &str) {
        self.screenshot(picture);
        self.advance(step);
    }

    /// Each step also gets a line, which is all the progress there is to see without a terminal.
    fn advance(&self, step: &str) {
        self.bar.inc(1);
        let (done, all) = (self.bar.position(), self.bar.length().unwrap_or_default());
        self.bar.suspend(|| eprintln!("[{done}/{all}] {}", printable(step)));
    }

    /// Screenshots are for people. The rounds judge their pictures in the page.
    fn screenshot(&mut self, name: &str) {
        match self.device.screenshot(&self.out.join(name)) {
            Ok(()) => self.pictures.push(name.into()),
            Err(error) => self.log.add(Severity::Note, "no-screenshot", &format!("no {name}: {error:#}")),
        }
    }
}

fn refusal(why: &str) -> anyhow::Error {
    match why {
        "release build" => anyhow!("the app is a release build, which holds no drill. Install a debug build's HAP."),
        _ => anyhow!("the app refused the drill: {why}"),
    }
}
