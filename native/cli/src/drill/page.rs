//! The app's page, as DevTools and the probe show it. The probe is web/src/testing/device-probe.ts.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use data_encoding::BASE64;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::devtools::{DevTools, Session};
use super::follower::Follower;
use super::picture::{Area, Picture};
use super::{Options, Stop};

const PROBE: &str = include_str!("generated/probe.js");
const IS_DRILLABLE: &str = "'RecoveryBridge' in globalThis && !document.hidden";
const POLL: Duration = Duration::from_millis(50);
/// ArkWeb opens its socket with the first Web component, which comes just after BOOT.
const SOCKET_WAIT: Duration = Duration::from_secs(20);
/// A picture that keeps changing for this long, and this often, is an animation.
const ANIMATION: (Duration, u32) = (Duration::from_secs(6), 10);

/// What a document gets at its start, beside the probe.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Plain,
    /// The switch that turns SceneRevive off.
    Disabled,
    /// `scenerevive/testing`, for faults and the leak audit.
    Audited,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    document_id: f64,
    pub url: String,
    is_loaded: bool,
    /// Only an audited document tells of its view.
    pub view: Option<View>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    pub task_id: Option<String>,
    pub has_camera: bool,
}

/// The last picture of a wait for rest.
pub struct Shot {
    pub picture: Picture,
    pub is_moving: bool,
}

pub struct Page<'a> {
    pub session: Session,
    options: &'a Options,
    start_script: Option<Value>,
}

impl<'a> Page<'a> {
    /// Waits for a page in sight that has the bridge, and leaves its document as it is.
    pub fn find(devtools: &DevTools, log: &mut Follower, options: &'a Options) -> Result<Self, Stop> {
        let started = Instant::now();
        loop {
            let sessions = devtools.pages();
            let is_open = sessions.is_ok();
            for session in sessions.unwrap_or_default() {
                if let Some(page) = Self::attach(session, options).or_else(Stop::unless_failed)? {
                    return Ok(page);
                }
            }
            if !is_open && started.elapsed() > SOCKET_WAIT.min(options.timeout()) {
                return Err(anyhow!(
                    "the app does not open DevTools. Install a debug build that calls \
                     webview.WebviewController.setWebDebuggingAccess(true)."
                )
                .into());
            }
            if started.elapsed() > options.timeout() {
                return Err(Stop::Failed(format!(
                    "no page with RecoveryBridge came into sight in {} s",
                    options.timeout
                )));
            }
            // This pauses, and notices a pulled cable.
            log.mark()?;
        }
    }

    fn attach(mut session: Session, options: &'a Options) -> Result<Option<Self>, Stop> {
        if !session.evaluate::<bool>(IS_DRILLABLE)? {
            return Ok(None);
        }
        session.timeout = options.timeout();
        let selector = json!(options.canvas);
        if !session
            .evaluate::<bool>(&format!("try {{ document.querySelector({selector}); true }} catch {{ false }}"))?
        {
            return Err(anyhow!("--canvas {selector} is not a CSS selector").into());
        }
        session.tell("Page.enable", json!({}))?;
        let mut page = Self { session, options, start_script: None };
        page.set_mode(Mode::Plain)?;
        page.session.evaluate::<Value>(&page.probe_source(Mode::Plain))?;
        Ok(Some(page))
    }

    pub fn probe<T: DeserializeOwned>(&mut self, method: &str, args: Value) -> Result<T, Stop> {
        self.session.evaluate(&format!("sceneReviveProbe.{method}(...{args})"))
    }

    pub fn status(&mut self) -> Result<Status, Stop> {
        self.probe("status", json!([]))
    }

    /// Waits for a document other than `last`, or for any, to have loaded.
    pub fn await_load(&mut self, last: Option<&Status>) -> Result<Status, Stop> {
        let deadline = Instant::now() + self.options.timeout();
        loop {
            // A call fails while one document takes the place of another.
            let status = self.status().map(Some).or_else(Stop::unless_failed)?;
            let is_new = |status: &Status| last.is_none_or(|last| last.document_id != status.document_id);
            if let Some(status) = status.filter(|status| status.is_loaded && is_new(status)) {
                return Ok(status);
            }
            if Instant::now() > deadline {
                return Err(Stop::Failed(format!("the page did not load in {} s", self.options.timeout)));
            }
            pause()?;
        }
    }

    pub fn load(&mut self, url: &str, mode: Mode) -> Result<(), Stop> {
        let last = self.await_load(None)?;
        self.set_mode(mode)?;
        // The page's policy may forbid the blob that `--act` is imported from.
        self.session.tell("Page.setBypassCSP", json!({ "enabled": self.options.act.is_some() }))?;
        self.probe::<()>("returnTo", json!([url]))?;
        self.session.tell("Page.reload", json!({}))?;
        self.await_load(Some(&last)).map(drop)
    }

    pub fn act(&mut self, source: &str) -> Result<(), Stop> {
        let before = self.status()?;
        match self.probe("act", json!([source])) {
            // An action may lead to another document, which ends the call.
            Err(Stop::Failed(_)) if self.await_load(None)?.document_id != before.document_id => Ok(()),
            Err(Stop::Failed(why)) => Err(anyhow!("--act failed: {why}").into()),
            outcome => outcome,
        }
    }

    /// Drags sideways by a share of the view's width. Gives the number of frames that it took.
    pub fn drag(&mut self, share: f64, duration_ms: u32) -> Result<u32, Stop> {
        self.probe("drag", json!([share, duration_ms]))
    }

    pub fn locate(&mut self) -> Result<Option<Area>, Stop> {
        self.probe("locate", json!([]))
    }

    /// Takes pictures until one `is_wanted`, or they have stood still for `still`, or they prove to be an animation.
    pub fn rest(&mut self, still: Duration, is_wanted: impl Fn(&Picture) -> bool) -> Result<Shot, Stop> {
        let started = Instant::now();
        let mut picture = self.picture()?;
        let (mut changed_at, mut changes) = (Instant::now(), 0);
        while !is_wanted(&picture) {
            pause()?;
            let has_waited = changed_at.elapsed() >= still;
            let next = self.picture()?;
            if next.difference(&picture) > 0.0 || next.covering_images != picture.covering_images {
                (picture, changed_at, changes) = (next, Instant::now(), changes + 1);
                if started.elapsed() > ANIMATION.0 && changes >= ANIMATION.1 {
                    return Ok(Shot { picture, is_moving: true });
                }
            } else if has_waited {
                break;
            }
        }
        Ok(Shot { picture, is_moving: false })
    }

    /// The whole window is captured, because a clip would have the browser resize the page.
    pub fn picture(&mut self) -> Result<Picture, Stop> {
        #[derive(Deserialize)]
        struct Screenshot {
            data: String,
        }
        let Some(area) = self.locate()? else { return Ok(Picture::default()) };
        let params = json!({ "format": "png", "optimizeForSpeed": true });
        let Screenshot { data } = self.session.call("Page.captureScreenshot", params)?;
        let picture = BASE64.decode(data.as_bytes()).map_err(Into::into).and_then(|png| Picture::crop(&png, &area));
        Ok(picture.context("cannot read the page's screenshot")?)
    }

    fn set_mode(&mut self, mode: Mode) -> Result<(), Stop> {
        if let Some(script) = self.start_script.take() {
            self.session.tell("Page.removeScriptToEvaluateOnNewDocument", script)?;
        }
        let params = json!({ "source": self.probe_source(mode) });
        self.start_script = Some(self.session.call("Page.addScriptToEvaluateOnNewDocument", params)?);
        Ok(())
    }

    fn probe_source(&self, mode: Mode) -> String {
        // The page gives up a little sooner than the drill, because it can say where the view stands.
        let args = json!([self.options.canvas, self.options.timeout * 900, mode]);
        format!("if (window === top) (() => {{\n{PROBE}\nprobe.start(...{args});\n}})()")
    }
}

fn pause() -> Result<(), Stop> {
    sleep(POLL);
    Stop::check_interrupt()
}
