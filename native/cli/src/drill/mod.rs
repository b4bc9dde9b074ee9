//! `scenerevive drill`: breaks the 3D view of a debug app on a device, compares its pictures, and audits its log.

mod app;
mod device;
mod devtools;
mod fault;
mod follower;
mod hdc;
mod measure;
mod options;
mod page;
mod picture;
mod round;
mod script;
mod visit;

use std::fs;
use std::path::absolute;

use anyhow::{Context, Result};
pub use fault::Fault;
pub use options::Options;

use crate::audit::{Severity, Verdict};
use crate::interrupt;
use crate::report::{Html, Report, Text};
use device::{Device, Key};
use follower::Follower;
use script::Script;

/// Why a drill did not reach its end.
enum Stop {
    /// It could not be run: no verdict on the app.
    CannotRun(anyhow::Error),
    /// The app did not do what it must.
    Failed(String),
    /// By Ctrl-C or a pulled cable.
    BrokenOff(String),
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Self {
        if interrupt::is_requested() { Self::interrupted() } else { Self::CannotRun(error) }
    }
}

impl Stop {
    fn interrupted() -> Self {
        Self::BrokenOff("the drill was interrupted".into())
    }

    fn check_interrupt() -> Result<(), Self> {
        if interrupt::is_requested() { Err(Self::interrupted()) } else { Ok(()) }
    }

    /// For `or_else` on a step that is allowed to fail.
    fn unless_failed<T: Default>(self) -> Result<T, Self> {
        if matches!(self, Self::Failed(_)) { Ok(T::default()) } else { Err(self) }
    }

    fn during(self, step: &str) -> Self {
        if let Self::Failed(why) = self { Self::Failed(format!("{step}: {why}")) } else { self }
    }
}

pub fn run(options: &Options) -> Result<Verdict> {
    let device = Device::pick(options)?;
    let out = absolute(&options.out)?;
    fs::create_dir_all(&out).with_context(|| format!("cannot make the folder {}", out.display()))?;
    if let Some(hap) = &options.hap {
        eprintln!("Installing {} on {}", hap.display(), device.key());
        device.install(hap)?;
    }
    // The capture is to start with a BOOT, and hold nothing older. An app that ends out of sight earns no strike,
    // and one that is missing is reported when it is started.
    device.press(Key::Home)?;
    _ = device.force_stop();
    device.clear_log()?;
    interrupt::catch()?;

    let follower = Follower::start(&device, &out.join("hilog.txt"), options.timeout())?;
    let mut script = Script::new(options, &device, follower, &out)?;
    let outcome = script.play();
    let (follower, pictures, measurements) = script.finish();
    let (mut auditor, lines) = follower.finish();
    match outcome {
        Ok(()) => auditor.end_processes(),
        Err(Stop::CannotRun(error)) => return Err(error),
        Err(Stop::Failed(why)) => auditor.add(Severity::Failed, "drill-failed", lines, &why),
        Err(Stop::BrokenOff(why)) => auditor.break_off(lines, &why),
    }

    let report = Report { drill: Some(measurements), ..auditor.finish(lines) };
    let title = format!("{} on {}", options.bundle, device.key());
    let html = Html { report: &report, title: &title, pictures: &pictures }.to_string();
    for (name, text) in [("report.html", html), ("audit.json", serde_json::to_string(&report)?)] {
        fs::write(out.join(name), text).with_context(|| format!("cannot write {name} in {}", out.display()))?;
    }
    println!("Report: {}", out.join("report.html").display());
    print!("{}", Text { report: &report, with_trails: false });
    Ok(report.verdict)
}
