//! What a page and the authority say to each other. Unknown fields are ignored, and null means absent
//! everywhere but in `selected`.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use crate::limits::{AREA_MAX_OFFSET, AREA_MAX_SIZE};
use crate::state::{Cause, Quality, Reason, State, Step};

pub const PROTOCOL: u32 = 1;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Hello {
    pub protocol: u32,
    /// Without it the view gets the app's first task id that no view of this document holds.
    pub task_id: Option<String>,
    /// Random, and shared by all views of one document.
    pub document_id: String,
    /// The document is in a frame. Its views join those of the page around it.
    pub subframe: Option<bool>,
    /// A checkpoint is replayed only under the key that it was taken with.
    pub scene_key: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Welcome {
    #[cfg_attr(test, ts(type = "true"))]
    pub accepted: bool,
    pub task_id: String,
    pub page_epoch: u32,
    /// The view goes on at this epoch.
    pub context_epoch: u32,
    /// The best quality that the view may use.
    pub quality: Quality,
    /// The last document died, and this one takes its place.
    pub resumed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<Checkpoint>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Acceptance {
    #[cfg_attr(test, ts(type = "true"))]
    pub accepted: bool,
    pub page_epoch: u32,
    pub context_epoch: u32,
}

/// The epochs are the current ones, or 0 where the caller may not know them.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Refusal {
    #[cfg_attr(test, ts(type = "false"))]
    pub accepted: bool,
    pub reason: Reason,
    /// For people; its wording may change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    pub page_epoch: u32,
    pub context_epoch: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Resources {
    pub objects: u32,
    pub materials: u32,
    pub textures: u32,
    pub targets: u32,
    pub bytes: u64,
}

/// A rectangle, in fractions of the Web component's width and height. It may lie outside.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    pub(crate) const WHOLE: Self = Self { x: 0.0, y: 0.0, width: 1.0, height: 1.0 };

    pub(crate) fn is_plausible(&self) -> bool {
        [self.width, self.height].iter().all(|size| *size > 0.0 && *size <= AREA_MAX_SIZE)
            && [self.x, self.y].iter().all(|offset| offset.abs() <= AREA_MAX_OFFSET)
    }

    pub(crate) fn visible_part(self) -> Self {
        let (x, y) = (self.x.clamp(0.0, 1.0), self.y.clamp(0.0, 1.0));
        let (right, bottom) = ((self.x + self.width).clamp(0.0, 1.0), (self.y + self.height).clamp(0.0, 1.0));
        Self { x, y, width: right - x, height: bottom - y }
    }

    pub(crate) fn size(self) -> f64 {
        self.width * self.height
    }
}

/// How much a view shows. The view that resumes it keeps its poster until it has as much again.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Content {
    pub objects: u32,
    pub textures: u32,
    pub vertices: u64,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Report {
    pub task_id: String,
    /// Left out only in the short form, by a page that never says `hello`.
    pub page_epoch: Option<u32>,
    pub context_epoch: u32,
    pub state: State,
    pub cause: Option<Cause>,
    /// Free text, such as the resource that failed.
    pub detail: Option<String>,
    pub restore_ms: Option<f64>,
    /// With READY: how much drawing could not be brought back.
    pub rolled_back_ms: Option<f64>,
    /// Free text: content that can no longer be kept, and why.
    pub uncovered: Option<String>,
    /// Null clears the selection.
    #[serde(default, deserialize_with = "present")]
    pub selected: Option<Option<String>>,
    /// All the callbacks that this view has dropped so far.
    pub late_drops: Option<u32>,
    /// The epoch of the callback that was just dropped.
    pub callback_epoch: Option<u32>,
    pub leak_delta: Option<i32>,
    pub quality: Option<Quality>,
    pub resources: Option<Resources>,
    pub rebuilt: Option<bool>,
    /// With READY, where a saved camera was put back: whether the frame was drawn with it.
    pub camera_kept: Option<bool>,
    pub injected: Option<bool>,
    pub step: Option<Step>,
    /// Where the view is, for the app's cover.
    pub area: Option<Area>,
    /// The name of the GPU that the view began on, for its incidents.
    pub renderer: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct CheckpointCall {
    pub task_id: String,
    pub page_epoch: u32,
    #[cfg_attr(test, ts(optional, type = "unknown"))]
    pub camera: Option<Box<RawValue>>,
    /// Null clears the selection; without it the last reported one is kept.
    #[serde(default, deserialize_with = "present")]
    pub selected: Option<Option<String>>,
    pub time_ms: Option<f64>,
    #[cfg_attr(test, ts(optional, type = "unknown"))]
    pub state: Option<Box<RawValue>>,
    /// A `data:image/jpeg;base64,` URL. Without it the last poster is kept.
    pub poster: Option<String>,
    pub content: Option<Content>,
    /// Free text: why `camera` or `state` is not the newest. One of them that is left out is then kept.
    pub unsaved: Option<String>,
    pub area: Option<Area>,
}

/// The visual state of one view, as it is stored and handed back.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Checkpoint {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional, type = "unknown"))]
    pub camera: Option<Box<RawValue>>,
    #[cfg_attr(test, ts(optional = false))]
    pub selected: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional, type = "unknown"))]
    pub state: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub poster: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<Content>,
}

impl Checkpoint {
    pub fn bytes(&self) -> usize {
        let (camera, state) = (self.camera.as_deref().map(RawValue::get), self.state.as_deref().map(RawValue::get));
        [camera, state, self.selected.as_deref(), self.poster.as_deref()].into_iter().flatten().map(str::len).sum()
    }
}

impl Refusal {
    /// An answer that tells the caller nothing but the reason.
    pub fn bare(reason: Reason) -> String {
        to_json(&Self { accepted: false, reason, detail: None, page_epoch: 0, context_epoch: 0 })
    }
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("the authority's types have only string keys")
}

/// Tells a null from a missing field.
fn present<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(field).map(Some)
}
