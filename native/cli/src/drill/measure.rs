//! What only a device can tell: its engine, and what a frame costs on it.

use std::time::{Duration, Instant};

use scenerevive_core::log::Name;
use serde::Deserialize;
use serde_json::{Value, json};

use super::app::App;
use super::follower::Follower;
use super::page::{Mode, Page};
use super::picture::Picture;
use super::{Options, Stop, visit};
use crate::report::{Engine, FrameTime, FrameTimes};

/// Each is a share of the view's width, and milliseconds.
const WARM_UP_DRAG: (f64, u32) = (0.1, 500);
const TIMED_DRAG: (f64, u32) = (-0.2, 1500);

pub fn engine(app: &mut App) -> Result<Engine, Stop> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Features {
        user_agent: String,
        web_gpu: bool,
        private_file_system: bool,
    }
    let features: Features = app.page.probe("features", json!([]))?;
    let mut browser = app.devtools.browser()?;
    browser.timeout = app.page.session.timeout;
    let version: Value = browser.call("Browser.getVersion", json!({}))?;
    let system: Value = browser.call("SystemInfo.getInfo", json!({})).or_else(Stop::unless_failed)?;
    let gpu = &system["gpu"]["auxAttributes"];
    // The app may have given its page another user agent.
    let agents = [version["userAgent"].as_str().unwrap_or_default(), &features.user_agent];
    let version_of = |product: &str| {
        agents.iter().flat_map(|agent| agent.split(' ')).find_map(|word| Some(word.split_once(product)?.1.to_owned()))
    };
    Ok(Engine {
        ark_web: version_of("ArkWeb/"),
        chromium: version_of("Chrome/"),
        renderer: gpu["glRenderer"].as_str().map(str::to_owned),
        gpu_process: gpu["inProcessGpu"].as_bool().map(|is_inside| !is_inside),
        passthrough_decoder: gpu["passthroughCmdDecoder"].as_bool(),
        web_gpu: features.web_gpu,
        private_file_system: features.private_file_system,
    })
}

/// Loads the page with SceneRevive and without it. The inner error says why there is no figure.
pub fn frame_times(
    page: &mut Page,
    log: &mut Follower,
    options: &Options,
    url: &str,
) -> Result<Result<FrameTimes, String>, Stop> {
    let opening = visit::open(page, log, options, (url, Mode::Plain), None)?;
    // The page works as its users have it, so what fails from here on costs only the figure.
    match compare(page, log, options, url, &opening.picture) {
        Ok(times) => Ok(Ok(times)),
        Err(Stop::Failed(why)) => Ok(Err(why)),
        Err(Stop::CannotRun(why)) => Ok(Err(format!("{why:#}"))),
        Err(stop) => Err(stop),
    }
}

fn compare(
    page: &mut Page,
    log: &mut Follower,
    options: &Options,
    url: &str,
    opening: &Picture,
) -> Result<FrameTimes, Stop> {
    let with_guard = time_drag(page)?;
    if page.picture()?.is_same(opening) {
        return Err(Stop::Failed("a drag does not change the picture".into()));
    }
    let from = log.mark()?;
    visit::open(page, log, options, (url, Mode::Disabled), Some(opening))?;
    let without_guard = time_drag(page)?;
    log.mark()?;
    match log.find(from, Duration::ZERO, |event| event.kind == Name::PageOpen.into())? {
        Some(_) => Err(Stop::Failed("the page's SceneRevive did not turn off, as an older release does not".into())),
        None => Ok(FrameTimes { with_guard, without_guard }),
    }
}

fn time_drag(page: &mut Page) -> Result<FrameTime, Stop> {
    page.drag(WARM_UP_DRAG.0, WARM_UP_DRAG.1)?;
    page.session.tell("Performance.enable", json!({ "timeDomain": "threadTicks" }))?;
    let (busy_before, started) = (busy_ms(page)?, Instant::now());
    let frames = page.drag(TIMED_DRAG.0, TIMED_DRAG.1)?;
    let elapsed_ms = started.elapsed().as_secs_f64() * 1000.0;
    let busy_ms = busy_ms(page)? - busy_before;
    page.session.tell("Performance.disable", json!({}))?;
    Ok(FrameTime { frames, cpu_ms: busy_ms / f64::from(frames), interval_ms: elapsed_ms / f64::from(frames) })
}

/// The CPU time of all that the page's main thread has done.
fn busy_ms(page: &mut Page) -> Result<f64, Stop> {
    let answer: Value = page.session.call("Performance.getMetrics", json!({}))?;
    let metric = answer["metrics"].as_array().into_iter().flatten().find(|metric| metric["name"] == "TaskDuration");
    let seconds = metric.and_then(|metric| metric["value"].as_f64());
    seconds.map(|seconds| seconds * 1000.0).ok_or(Stop::Failed("DevTools does not time the page's tasks".into()))
}
