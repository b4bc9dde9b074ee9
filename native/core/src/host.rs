//! What the app's side and the authority say to each other. The shapes are flat, because ArkTS has no
//! discriminated unions.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString};

use crate::limits::Millis;
use crate::state::{Cause, Quality, State, Step};
use crate::wire::{Area, Resources};

/// Names one Web component. Never 0, and never reused in a process.
pub type Handle = u32;

/// The data of the app's options. Other fields are ignored.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct NativeOptions {
    pub task_ids: Vec<String>,
    /// Without it, the origin of `src`.
    pub origins: Option<Vec<String>>,
    /// The folder under rawfile/ that is served as the root of the origin of `src`.
    pub rawfile_dir: Option<String>,
    pub resume_key: Option<String>,
    /// 1 without it.
    pub first_epoch: Option<u32>,
    pub watch: Option<bool>,
    /// Allows asking a hung render process to end, which on a phone ends every page of the app.
    pub terminate_hung: Option<bool>,
    /// With false the page runs as it would without SceneRevive. A bundled one is still served.
    pub enabled: Option<bool>,
}

impl NativeOptions {
    pub(crate) fn is_enabled(&self) -> bool {
        self.enabled != Some(false)
    }
}

/// An attribute that a Web needs for SceneRevive. The last two are the app's own choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Display, EnumIter, EnumString)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Hook {
    JavaScriptOnDocumentStart,
    OnControllerAttached,
    OnInterceptRequest,
    OnLoadIntercept,
    OnPageBegin,
    OnPageEnd,
    OnRefreshAccessedHistory,
    OnErrorReceive,
    OnHttpErrorReceive,
    OnRenderExited,
    OnRenderProcessNotResponding,
    OnRenderProcessResponding,
    OnVisibleAreaChange,
    PrepareLoad,
    RecreateWeb,
}

/// One item of `javaScriptOnDocumentStart`: the text of `rawfile` if there is one, or else `text`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct StartScript {
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rawfile: Option<&'static str>,
    pub script_rules: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum EffectKind {
    Register,
    PrepareLoad,
    Load,
    Script,
    Probe,
    AskReload,
    Terminate,
    RemoveWeb,
    AddWeb,
    Poster,
    Render,
    Event,
    Closed,
    Timer,
}

/// Work for the app's side, on the component that `handle` names.
/// - register: register the proxy, with `text` as its `permission`.
/// - prepare-load: call `loadPrepared` with what `prepareLoad` makes of the URL in `text` and of `cause`.
/// - load: `loadUrl(text)`, with the headers that `prepareLoad` gave.
/// - script: `runJavaScript(text)`, and ignore the outcome.
/// - probe: `runJavaScript(text)`, and call `responding` if it resolves.
/// - ask-reload: call `reloadAnswer` with what `canReload` says, or true.
/// - terminate: `terminateRenderProcess()`.
/// - remove-web, add-web: take the Web out of the tree, and put a new one in its place.
/// - poster: the cover's image is now the data URL in `text`, or none if that is empty.
/// - render: draw `view`.
/// - event: give `event` to `onEvent`. Those of kind `trail` are also the trail's new lines.
/// - closed: the handle's last effect. Delete the proxy and forget the handle.
/// - timer: `handle` is 0. Cancel the process's one timer; with `delayMs`, set it to call `tick`.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Effect {
    pub kind: EffectKind,
    pub handle: Handle,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delay_ms: Option<Millis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub view: Option<Box<ViewModel>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<Box<ReviveEvent>>,
}

impl Effect {
    pub fn new(kind: EffectKind, handle: Handle, text: impl Into<String>) -> Self {
        Self { kind, handle, text: text.into(), cause: None, delay_ms: None, view: None, event: None }
    }
}

/// What stands over the Web component: nothing; the poster while the page comes back; the poster while `canReload`
/// says no; or the poster, plain words and Retry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Cover {
    None,
    Recovering,
    Held,
    Failed,
}

/// One component, and the view in it that reported last.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct ViewModel {
    pub cover: Cover,
    /// Where the poster goes. Without it the view's place is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub poster_area: Option<Area>,
    /// Where the cover's words go, if it has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_area: Option<Area>,
    /// The cover hides the whole Web.
    pub has_backdrop: bool,
    /// A document is running under the cover.
    pub page_alive: bool,
    pub task_id: String,
    pub state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// The view has stood in `state` for 30 visible seconds.
    pub stuck: bool,
    /// 0 while there is no document.
    pub page_epoch: u32,
    pub context_epoch: u32,
    pub quality: Quality,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selected: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restore_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leak_delta: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resources: Option<Resources>,
    pub late_drops: u32,
    pub rejected: u32,
    pub strikes: u32,
    /// The trail is the `trail` events from this `seq` on. Drop older ones.
    pub trail_from: u64,
}

/// One line of the log.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TrailEntry {
    pub seq: u64,
    /// Since 1970.
    pub time_ms: Millis,
    pub task_id: String,
    /// Such as READY or DROP_STALE.
    pub name: String,
    /// Exactly the message in HiLog.
    pub line: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Outcome {
    Recovered,
    Failed,
    /// The user left first.
    Abandoned,
    /// A page that showed no view was loaded again, and nothing tells whether it works.
    Unverified,
}

/// One outage of one view, from the fault to its end.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Incident {
    pub task_id: String,
    /// The view's `sceneKey`, or else the path of the page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scene: Option<String>,
    /// The GPU, as the browser names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renderer: Option<String>,
    /// What began the outage.
    pub cause: Cause,
    /// What came of it, if that had another cause.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_cause: Option<Cause>,
    /// What could not be brought back or read, in the page's words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource: Option<String>,
    /// What else was said of the last cause, such as `out-of-memory`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<Step>,
    /// Visible time only.
    pub outage_ms: Millis,
    /// How much drawing could not be brought back. Absent when none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rolled_back_ms: Option<Millis>,
    pub quality: Quality,
    pub injected: bool,
}

/// The totals of one component, at its release.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Summary {
    pub incidents: u32,
    pub recovered: u32,
    pub failed: u32,
    pub abandoned: u32,
    pub unverified: u32,
    pub injected: u32,
    pub pages: u32,
    pub deaths: u32,
    pub reloads: u32,
    pub commits: u32,
    pub late_drops: u32,
    pub rejected: u32,
    pub outage_ms: Millis,
    pub visible_ms: Millis,
}

impl Summary {
    pub(crate) fn count(&mut self, incident: &Incident) {
        self.incidents += 1;
        self.injected += u32::from(incident.injected);
        self.outage_ms += incident.outage_ms;
        match incident.outcome {
            Outcome::Recovered => self.recovered += 1,
            Outcome::Failed => self.failed += 1,
            Outcome::Abandoned => self.abandoned += 1,
            Outcome::Unverified => self.unverified += 1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum ReviveEventKind {
    Trail,
    Incident,
    Summary,
}

/// What `onEvent` gets. `kind` names the one field that is set.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct ReviveEvent {
    pub kind: ReviveEventKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trail: Option<TrailEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incident: Option<Incident>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<Summary>,
}

impl From<TrailEntry> for ReviveEvent {
    fn from(entry: TrailEntry) -> Self {
        Self { kind: ReviveEventKind::Trail, trail: Some(entry), incident: None, summary: None }
    }
}

impl From<Incident> for ReviveEvent {
    fn from(incident: Incident) -> Self {
        Self { kind: ReviveEventKind::Incident, trail: None, incident: Some(incident), summary: None }
    }
}

impl From<Summary> for ReviveEvent {
    fn from(summary: Summary) -> Self {
        Self { kind: ReviveEventKind::Summary, trail: None, incident: None, summary: Some(summary) }
    }
}

/// A request of the page, from `onInterceptRequest`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct FileRequest {
    pub url: String,
    pub is_main_frame: bool,
    /// The `Range` header.
    pub range: Option<String>,
}

/// The first of a request's candidates that exists.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FoundFile {
    pub path: String,
    pub size: u64,
    /// Its module is a HAP, and the app has no other.
    pub is_in_only_hap: bool,
}

/// What a reply's data is: its `reason`, the file as `$rawfile` gives it, or what `copyRange` gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Body {
    Reason,
    Rawfile,
    Copy,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ReplyHeader"))]
pub struct Header {
    pub header_key: &'static str,
    pub header_value: String,
}

impl Header {
    pub(crate) fn new(header_key: &'static str, header_value: String) -> Self {
        Self { header_key, header_value }
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Reply {
    pub status: u16,
    pub reason: &'static str,
    pub mime_type: &'static str,
    pub headers: Vec<Header>,
    pub body: Body,
    /// The part of the file that is sent.
    pub start: u64,
    pub length: u64,
    /// ArkWeb skips this much of the data that it is given.
    pub skipped: u64,
}

impl Reply {
    pub(crate) fn empty(status: u16, reason: &'static str, body: Body) -> Self {
        Self { status, reason, mime_type: "text/plain", headers: Vec::new(), body, start: 0, length: 0, skipped: 0 }
    }
}

/// What the authority holds. All is 0 once every component is released and the disk has caught up.
#[derive(Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Stats {
    pub components: usize,
    pub documents: usize,
    pub retired_documents: usize,
    pub tasks: usize,
    pub checkpoint_bytes: usize,
    pub trail_lines: usize,
    pub deadlines: usize,
    /// Reads, writes and deletions of checkpoint files that have not finished.
    pub disk_jobs: usize,
}
