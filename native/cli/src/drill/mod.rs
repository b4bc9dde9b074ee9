//! `scenerevive drill`: plays the demo app's drill on a device, and audits its log.

mod device;
mod follower;
mod hdc;
mod options;
mod script;

use std::fs;
use std::path::absolute;

use anyhow::{Context, Result};
pub use options::Options;

use crate::audit::{Severity, Verdict};
use crate::interrupt;
use crate::report::{Html, Text};
use device::Device;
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
    device.press_home()?;
    _ = device.force_stop();
    device.clear_log()?;
    interrupt::catch()?;

    let mut script = Script::new(options, &device, Follower::start(&device, &out.join("hilog.txt"))?, &out)?;
    let outcome = script.play();
    let (follower, pictures) = script.finish();
    let (mut auditor, lines) = follower.finish();
    match outcome {
        Ok(()) => {}
        Err(Stop::CannotRun(error)) => return Err(error),
        Err(Stop::Failed(why)) => auditor.add(Severity::Failed, "drill-failed", lines, &why),
        Err(Stop::BrokenOff(why)) => auditor.break_off(lines, &why),
    }

    let report = auditor.finish(lines);
    let title = format!("{} on {}", options.bundle, device.key());
    let html = Html { report: &report, title: &title, pictures: &pictures }.to_string();
    for (name, text) in [("report.html", html), ("audit.json", serde_json::to_string(&report)?)] {
        fs::write(out.join(name), text).with_context(|| format!("cannot write {name} in {}", out.display()))?;
    }
    println!("Report: {}", out.join("report.html").display());
    print!("{}", Text { report: &report, with_trails: false });
    Ok(report.verdict)
}
