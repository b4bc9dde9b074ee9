//! The `scenerevive` command. docs/reference/cli.md is its manual.

mod audit;
mod capture;
mod drill;
mod interrupt;
mod report;

use std::process::ExitCode;

use clap::Parser;
use scenerevive_core::log::printable;

const BAD_INPUT: u8 = 2;

/// Proves from the log that a 3D view came back.
#[derive(Parser)]
#[command(name = "scenerevive", version, after_help = "Exit codes: 0 held, 1 failed, 2 bad input, 3 inconclusive.")]
enum Command {
    /// Judge a HiLog capture, or follow a live one
    Audit(audit::Options),
    /// Drill a debug app's 3D view on a device, through hdc
    Drill(drill::Options),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Audit(options) => audit::run(&options),
        Command::Drill(options) => drill::run(&options),
    };
    ExitCode::from(match outcome {
        Ok(verdict) => verdict.exit_code(),
        Err(error) => {
            eprintln!("scenerevive: {}", printable(&format!("{error:#}")));
            BAD_INPUT
        }
    })
}
