//! The drill's steps, from the app's start to its release.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use scenerevive_core::limits::{HEALTHY_MS, STRIKES_TO_LOWER_QUALITY};
use scenerevive_core::log::{Name, printable};

use super::app::App;
use super::device::{Device, Key};
use super::follower::Follower;
use super::page::Mode;
use super::picture::Picture;
use super::round::Round;
use super::visit::{self, Visit};
use super::{Fault, Options, Stop, measure};
use crate::audit::Severity;
use crate::report::{Measurements, RoundResult};

/// The start, the frame times and the release.
const STEPS_BESIDE_ROUNDS: usize = 3;
const SCREENSHOTS: [&str; 5] = ["1-start.jpeg", "2-rounds.jpeg", "3-back.jpeg", "4-restart.jpeg", "failure.jpeg"];
const ROUND_PICTURES: [&str; 2] = ["before.png", "after.png"];
const RELEASE_WAIT: Duration = Duration::from_secs(3);

pub struct Script<'a> {
    options: &'a Options,
    device: &'a Device<'a>,
    log: Follower,
    out: &'a Path,
    plan: Vec<Fault>,
    bar: ProgressBar,
    pictures: Vec<String>,
    measurements: Measurements,
}

impl<'a> Script<'a> {
    pub fn new(options: &'a Options, device: &'a Device, log: Follower, out: &'a Path) -> Result<Self> {
        // What an earlier drill left must not pass for this one's.
        for entry in fs::read_dir(out)?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_of_round = name.starts_with("round-") && ROUND_PICTURES.iter().any(|end| name.ends_with(end));
            if is_of_round || SCREENSHOTS.iter().chain(&["report.html", "audit.json"]).any(|ours| *ours == name) {
                _ = fs::remove_file(entry.path());
            }
        }
        let plan = Fault::plan(&options.faults, options.rounds);
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}")?;
        let bar = ProgressBar::new((plan.len() + STEPS_BESIDE_ROUNDS) as u64).with_style(style);
        bar.enable_steady_tick(Duration::from_millis(500));
        Ok(Self { options, device, log, out, plan, bar, pictures: Vec::new(), measurements: Measurements::default() })
    }

    pub fn play(&mut self) -> Result<(), Stop> {
        let outcome = self.play_steps();
        let (Err(Stop::Failed(_)) | Err(Stop::CannotRun(_))) = outcome else { return outcome };
        // A pulled cable or a sleeping screen fails a step too, and is no fault of the app.
        self.log.mark()?;
        let Err(Stop::Failed(why)) = &outcome else { return outcome };
        if self.log.is_hidden() {
            return Err(anyhow!("{why}, and the app is out of sight. Keep the screen on and unlocked.").into());
        }
        self.screenshot(SCREENSHOTS[4]);
        outcome
    }

    pub fn finish(self) -> (Follower, Vec<String>, Measurements) {
        self.bar.finish_and_clear();
        (self.log, self.pictures, self.measurements)
    }

    fn play_steps(&mut self) -> Result<(), Stop> {
        self.bar.set_message("waiting for the app to show its 3D page");
        let mut app = App::launch(self.device, &mut self.log, self.options)?;
        let url = app.page.await_load(None)?.url;
        self.measurements.engine = Some(measure::engine(&mut app)?);
        self.advance("started");

        self.bar.set_message("timing frames");
        self.await_strikes_below(STRIKES_TO_LOWER_QUALITY)?;
        match measure::frame_times(&mut app.page, &mut self.log, self.options, &url)? {
            Ok(times) => self.measurements.frame_time = Some(times),
            Err(why) => self.log.add(Severity::Note, "no-frame-time", &format!("no frame time: {why}")),
        }
        self.advance("frames timed");

        let mut visit = self.begin_visit(&mut app, &url)?;
        self.screenshot(SCREENSHOTS[0]);
        for (fault, number) in self.plan.clone().into_iter().zip(1..) {
            let title = format!("round {number}, {fault}");
            self.bar.set_message(title.clone());
            self.prepare(fault, &mut app, &mut visit, &url).map_err(|stop| stop.during(&title))?;
            let (options, device, has_gpu_process) = (self.options, self.device, self.has_gpu_process());
            let (log, app, visit) = (&mut self.log, &mut app, &mut visit);
            let round = Round { options, device, log, app, visit, has_gpu_process, result: RoundResult::new(fault) };
            let (result, pictures) = round.play().map_err(|stop| stop.during(&title))?;
            self.record(number, &title, result, pictures);
        }
        self.leave()
    }

    fn begin_visit(&mut self, app: &mut App, url: &str) -> Result<Visit, Stop> {
        let shot = visit::open(&mut app.page, &mut self.log, self.options, (url, Mode::Audited), None)?;
        Visit::begin(&mut app.page, shot, self.options.seed)
    }

    /// Keeps the drill's own faults from adding up to what the browser or the app takes for a crash loop.
    fn prepare(&mut self, fault: Fault, app: &mut App<'a>, visit: &mut Visit, url: &str) -> Result<(), Stop> {
        // A second GPU crash has the browser block WebGL, and a sixth ends the app.
        if fault == Fault::GpuCrash && app.has_crashed_gpu {
            self.stop_app()?;
            *app = App::launch(self.device, &mut self.log, self.options)?;
            visit.is_audited = false;
        }
        if !visit.is_audited {
            *visit = self.begin_visit(app, url)?;
        }
        let is_death = matches!(fault, Fault::RenderKill | Fault::AppKill);
        if is_death || (fault == Fault::GpuCrash && !self.has_gpu_process()) {
            self.await_strikes_below(STRIKES_TO_LOWER_QUALITY - 1)?;
        }
        Ok(())
    }

    fn await_strikes_below(&mut self, limit: u32) -> Result<(), Stop> {
        let from = self.log.mark()?;
        if self.log.strikes() < limit {
            return Ok(());
        }
        self.bar.set_message("waiting for HEALTHY, so that deaths do not lower the page's quality");
        let wait = Duration::from_millis(HEALTHY_MS) + self.options.timeout();
        let healthy = self.log.find(from, wait, |event| event.kind == Name::Healthy.into())?;
        healthy.map(drop).ok_or_else(|| Stop::Failed(format!("no HEALTHY in {} s", wait.as_secs())))
    }

    /// An engine that does not say is taken to be stock OpenHarmony's, which has none.
    fn has_gpu_process(&self) -> bool {
        self.measurements.engine.as_ref().is_some_and(|engine| engine.gpu_process == Some(true))
    }

    fn record(&mut self, number: u32, title: &str, result: RoundResult, pictures: [Picture; 2]) {
        let is_first = !self.measurements.rounds.iter().any(|round| round.fault == result.fault);
        if !result.problems.is_empty() {
            self.log.add(Severity::Failed, "rounds", &format!("{title}: {}", result.problems.join("; ")));
        }
        if is_first && !result.compared {
            let message = format!("{title}: the picture is an animation, so it was not compared across the death");
            self.log.add(Severity::Note, "not-compared", &message);
        }
        if is_first && result.live.is_none() {
            let message = format!("{title}: nothing moves this view, so only the lack of a poster shows it to be live");
            self.log.add(Severity::Note, "not-moved", &message);
        }
        if is_first || !result.problems.is_empty() {
            for (picture, end) in pictures.iter().zip(ROUND_PICTURES) {
                let name = format!("round-{number}-{end}");
                self.keep(&name, picture.save(&self.out.join(&name)));
            }
        }
        let moments =
            [number == self.options.rounds, result.fault == Fault::Background, result.fault == Fault::AppKill];
        for (name, _) in SCREENSHOTS[1..].iter().zip(moments).filter(|(_, is_now)| *is_now) {
            self.screenshot(name);
        }
        self.advance(&format!("{title}: {result}"));
        self.measurements.rounds.push(result);
    }

    /// The Back key may only hide an app, so the app is also asked to release its page.
    fn leave(&mut self) -> Result<(), Stop> {
        let from = self.log.mark()?;
        self.device.start(&["--pb", "drillLeave", "true"])?;
        self.device.press(Key::Back)?;
        let is_released = self.log.find(from, RELEASE_WAIT, |event| event.kind == Name::Close.into())?.is_some();
        if !is_released {
            self.log.add(
                Severity::Note,
                "not-released",
                "the Back key did not close the page, so its release was not audited",
            );
        }
        self.stop_app()?;
        self.advance(if is_released { "released" } else { "stopped" });
        Ok(())
    }

    /// An app that ends out of sight earns no strike. One that has closed its page says nothing of hiding.
    fn stop_app(&mut self) -> Result<(), Stop> {
        let from = self.log.mark()?;
        self.device.press(Key::Home)?;
        if self.log.is_showing() {
            self.log.find(from, RELEASE_WAIT, |event| event.kind == Name::Hidden.into())?;
        }
        self.log.mark()?;
        Ok(self.device.force_stop()?)
    }

    /// Each step also gets a line, which is all the progress there is to see without a terminal.
    fn advance(&self, step: &str) {
        self.bar.inc(1);
        let (done, all) = (self.bar.position(), self.bar.length().unwrap_or_default());
        self.bar.suspend(|| eprintln!("[{done}/{all}] {}", printable(step)));
    }

    /// Pictures of the whole screen are for people. They alone show what ArkUI draws over the page.
    fn screenshot(&mut self, name: &str) {
        self.keep(name, self.device.screenshot(&self.out.join(name)));
    }

    fn keep(&mut self, name: &str, written: Result<()>) {
        match written {
            Ok(()) if self.pictures.iter().any(|kept| kept == name) => {}
            Ok(()) => self.pictures.push(name.into()),
            Err(error) => self.log.add(Severity::Note, "no-screenshot", &format!("no {name}: {error:#}")),
        }
    }
}
