//! Runs hdc. It exits with 0 even when it fails, so only its output counts.

use std::ffi::OsStr;
use std::io::{ErrorKind, Read, Seek};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};

const POLL: Duration = Duration::from_millis(10);

pub struct Hdc {
    pub program: PathBuf,
    pub key: Option<String>,
    pub timeout: Duration,
}

/// Ends with its owner, so that no hdc is left behind.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Hdc {
    pub fn spawn(&self, args: &[impl AsRef<OsStr>], stdout: Stdio, stderr: Stdio) -> Result<Running> {
        let mut command = Command::new(&self.program);
        command.args(self.key.iter().flat_map(|key| ["-t", key])).args(args);
        let child = command.stdin(Stdio::null()).stdout(stdout).stderr(stderr).spawn();
        let program = self.program.display();
        child.map(Running).map_err(|error| match error.kind() {
            ErrorKind::NotFound => anyhow!(
                "{program} was not found. hdc comes with DevEco Studio, in sdk/default/openharmony/toolchains: \
                 put that folder on the PATH, or name the program with --hdc."
            ),
            _ => anyhow!("cannot run {program}: {error}"),
        })
    }

    /// Returns all that hdc says.
    pub fn ask(&self, args: &[impl AsRef<OsStr>]) -> Result<String> {
        // The first call starts hdc's server, which could hold a pipe open for good.
        let mut file = tempfile::tempfile()?;
        let mut running = self.spawn(args, file.try_clone()?.into(), file.try_clone()?.into())?;
        let deadline = Instant::now() + self.timeout;
        while running.0.try_wait()?.is_none() {
            if Instant::now() > deadline {
                bail!(
                    "`hdc {}` did not answer in {} s. Try `hdc kill -r`.",
                    command_line(args),
                    self.timeout.as_secs()
                );
            }
            sleep(POLL);
        }
        let mut bytes = Vec::new();
        file.rewind()?;
        file.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Fails unless the answer holds `success`.
    pub fn expect(&self, args: &[impl AsRef<OsStr>], success: &str) -> Result<()> {
        check(args, &self.ask(args)?, success)
    }
}

pub fn check(args: &[impl AsRef<OsStr>], answer: &str, success: &str) -> Result<()> {
    let has_failed = answer.contains("[Fail]") || answer.contains("error:");
    ensure!(answer.contains(success) && !has_failed, "`hdc {}` failed: {}", command_line(args), one_line(answer));
    Ok(())
}

pub fn one_line(answer: &str) -> String {
    let words: Vec<_> = answer.split_whitespace().collect();
    if words.is_empty() { "it said nothing".into() } else { words.join(" ") }
}

fn command_line(args: &[impl AsRef<OsStr>]) -> String {
    args.iter().map(|arg| arg.as_ref().to_string_lossy()).collect::<Vec<_>>().join(" ")
}
