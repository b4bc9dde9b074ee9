//! What the drill asks of a device. docs/maintainers/checks.md gives the source of each command and answer.

use std::ffi::OsStr;
use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, absolute};
use std::process::Stdio;

use anyhow::{Result, bail, ensure};

use super::Options;
use super::hdc::{self, Hdc, Running};

const NO_TARGETS: &str = "[Empty]";
const SCREEN_LOCKED: &str = "10106102";
const NO_SUCH_ABILITY: &str = "10104001";
const TAGS: &str = "SceneRevive,SceneReviveArkTS,LOGLIMIT";
/// `snapshot_display` writes only to this folder.
const SCREENSHOT: &str = "/data/local/tmp/scenerevive.jpeg";

pub struct Device<'a> {
    hdc: Hdc,
    bundle: &'a str,
    ability: &'a str,
    uri: Option<&'a str>,
}

#[derive(Debug)]
pub enum Key {
    Home,
    Back,
}

/// A port of this computer that leads to a socket on the device. hdc's server would keep it after the drill.
pub struct Forward<'a> {
    hdc: &'a Hdc,
    rule: [String; 2],
    pub port: u16,
}

impl Drop for Forward<'_> {
    fn drop(&mut self) {
        _ = self.hdc.ask(&["fport", "rm", &self.rule[0], &self.rule[1]]);
    }
}

impl<'a> Device<'a> {
    pub fn pick(options: &'a Options) -> Result<Self> {
        let hdc = Hdc { program: options.hdc.clone(), key: None, timeout: options.timeout() };
        let key = Some(choose(&hdc.ask(&["list", "targets"])?, options.device.as_deref())?);
        Ok(Self {
            hdc: Hdc { key, ..hdc },
            bundle: &options.bundle,
            ability: &options.ability,
            uri: options.uri.as_deref(),
        })
    }

    pub fn key(&self) -> &str {
        self.hdc.key.as_deref().unwrap_or_default()
    }

    pub fn install(&self, hap: &Path) -> Result<()> {
        let hap = absolute(hap)?;
        self.hdc.expect(&[OsStr::new("install"), OsStr::new("-r"), hap.as_os_str()], "install bundle successfully")
    }

    pub fn launch(&self) -> Result<()> {
        match self.uri {
            Some(uri) => self.start(&["-U", &format!("'{uri}'")]),
            None => self.start(&[]),
        }
    }

    /// hdc says OK whether or not the socket exists.
    pub fn forward_devtools(&self, pid: u32) -> Result<Forward<'_>> {
        // hdc takes no port 0, so the system is asked for a free one.
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        let rule = [format!("tcp:{port}"), format!("localabstract:webview_devtools_remote_{pid}")];
        self.hdc.expect(&["fport", &rule[0], &rule[1]], "Forwardport result:OK")?;
        Ok(Forward { hdc: &self.hdc, rule, port })
    }

    /// Starts the app, or brings it to the front. Either way it is given `parameters`.
    pub fn start(&self, parameters: &[&str]) -> Result<()> {
        let Self { bundle, ability, .. } = *self;
        let args = [&["shell", "aa", "start", "-b", bundle, "-a", ability], parameters].concat();
        let answer = self.hdc.ask(&args)?;
        ensure!(
            !answer.contains(SCREEN_LOCKED),
            "the screen of {} is locked. Unlock it, keep it awake, and run the drill again.",
            self.key()
        );
        ensure!(
            !answer.contains(NO_SUCH_ABILITY),
            "{bundle} with {ability} is not installed on {}. Name its HAP: scenerevive drill app.hap",
            self.key()
        );
        hdc::check(&args, &answer, "start ability successfully")
    }

    pub fn force_stop(&self) -> Result<()> {
        self.hdc.expect(&["shell", "aa", "force-stop", self.bundle], "force stop process successfully")
    }

    /// Its answer differs between versions. The proof is the line that follows in the log.
    pub fn press(&self, key: Key) -> Result<String> {
        let answer = self.hdc.ask(&["shell", "uitest", "uiInput", "keyEvent", &format!("{key:?}")])?;
        Ok(hdc::one_line(&answer))
    }

    pub fn clear_log(&self) -> Result<()> {
        self.hdc.expect(&["shell", "hilog", "-r"], "clear successfully")
    }

    pub fn follow_log(&self) -> Result<Running> {
        self.hdc.spawn(&["shell", "hilog", "-T", TAGS], Stdio::piped(), Stdio::inherit())
    }

    pub fn screenshot(&self, path: &Path) -> Result<()> {
        self.hdc.expect(&["shell", "snapshot_display", "-f", SCREENSHOT], "success")?;
        let receive = [OsStr::new("file"), OsStr::new("recv"), OsStr::new(SCREENSHOT), path.as_os_str()];
        self.hdc.expect(&receive, "FileTransfer finish")?;
        ensure!(fs::metadata(path).is_ok_and(|file| file.len() > 0), "hdc did not write {}", path.display());
        Ok(())
    }
}

/// A line of `hdc list targets` is a key, and after a tab perhaps `Unauthorized`.
fn choose(listing: &str, wanted: Option<&str>) -> Result<String> {
    let is_error = listing.contains("[Fail]") || listing.contains("Connect server failed");
    ensure!(!is_error, "`hdc list targets` failed: {}", hdc::one_line(listing));
    let lines = listing.lines().map(str::trim).filter(|line| !line.is_empty() && *line != NO_TARGETS);
    let targets: Vec<_> =
        lines.map(|line| line.split_once('\t').unwrap_or((line, ""))).filter(|(key, _)| !key.contains(' ')).collect();
    let keys = targets.iter().map(|(key, _)| *key).collect::<Vec<_>>().join(", ");
    let (key, status) = match (&targets[..], wanted) {
        ([], _) => bail!("no device is connected. Plug one in and turn on USB debugging, or start an emulator."),
        (_, Some(wanted)) => match targets.iter().find(|(key, _)| *key == wanted) {
            Some(target) => target,
            None => bail!("the device {wanted} is not connected. There is: {keys}."),
        },
        ([only], None) => only,
        _ => bail!("several devices are connected: {keys}. Pick one with --device KEY."),
    };
    ensure!(*status != "Unauthorized", "{key} does not trust this computer yet. Allow debugging on its screen.");
    Ok(key.to_string())
}
