//! Reads a page's messages. Size and nesting are checked before anything is parsed.

use serde::de::DeserializeOwned;
use serde_json::error::Category;
use serde_json::value::RawValue;

use crate::limits::*;
use crate::state::Reason;
use crate::wire::{Checkpoint, CheckpointCall, Hello, PROTOCOL, Report};

/// Why a message is refused.
#[derive(Clone, Debug, PartialEq)]
pub struct CallError {
    pub reason: Reason,
    pub detail: Option<String>,
}

impl CallError {
    pub fn new(reason: Reason, detail: impl Into<String>) -> Self {
        Self { reason, detail: Some(detail.into()) }
    }

    pub fn too_large(what: &str, max_bytes: usize) -> Self {
        Self::new(Reason::TooLarge, format!("{what} is over {max_bytes} bytes"))
    }
}

impl From<Reason> for CallError {
    fn from(reason: Reason) -> Self {
        Self { reason, detail: None }
    }
}

pub fn read_hello(text: &str) -> Result<Hello, CallError> {
    let hello: Hello = read(text, REPORT_MAX_BYTES)?;
    if hello.protocol != PROTOCOL {
        return Err(CallError::new(Reason::BadProtocol, format!("this app speaks protocol {PROTOCOL}")));
    }
    require(!hello.document_id.is_empty(), "documentId is empty")?;
    check_size("documentId", Some(&hello.document_id), DOCUMENT_ID_MAX_BYTES)?;
    Ok(hello)
}

pub fn read_report(text: &str) -> Result<Report, CallError> {
    let report: Report = read(text, REPORT_MAX_BYTES)?;
    let is_duration = |ms: f64| (0.0..=RESTORE_MAX_MS).contains(&ms);
    require(report.restore_ms.is_none_or(is_duration), "restoreMs is negative or absurd")?;
    require(report.rolled_back_ms.is_none_or(is_duration), "rolledBackMs is negative or absurd")?;
    check_size("selected", report.selected.as_ref().and_then(Option::as_deref), SELECTED_MAX_BYTES)?;
    Ok(report)
}

pub fn read_checkpoint(text: &str) -> Result<CheckpointCall, CallError> {
    read(text, CHECKPOINT_MAX_BYTES)
}

/// The limits of a checkpoint, whether it comes from a page or from a file.
pub fn check_checkpoint(checkpoint: &Checkpoint) -> Result<(), CallError> {
    check_size("camera", checkpoint.camera.as_deref().map(RawValue::get), CAMERA_MAX_BYTES)?;
    check_size("state", checkpoint.state.as_deref().map(RawValue::get), STATE_MAX_BYTES)?;
    check_size("selected", checkpoint.selected.as_deref(), SELECTED_MAX_BYTES)?;
    check_size("poster", checkpoint.poster.as_deref(), POSTER_MAX_BYTES)?;
    // The app shows this URL in an Image, so it must not be able to name a file or a host.
    require(checkpoint.poster.as_deref().is_none_or(is_jpeg_url), "poster is not a data:image/jpeg;base64 URL")
}

fn is_jpeg_url(url: &str) -> bool {
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=');
    url.strip_prefix(POSTER_PREFIX).is_some_and(|data| !data.is_empty() && data.bytes().all(is_base64))
}

fn require(holds: bool, detail: &str) -> Result<(), CallError> {
    if holds { Ok(()) } else { Err(CallError::new(Reason::BadField, detail)) }
}

fn check_size(what: &str, text: Option<&str>, max_bytes: usize) -> Result<(), CallError> {
    match text {
        Some(text) if text.len() > max_bytes => Err(CallError::too_large(what, max_bytes)),
        _ => Ok(()),
    }
}

fn read<T: DeserializeOwned>(text: &str, max_bytes: usize) -> Result<T, CallError> {
    check_size("the message", Some(text), max_bytes)?;
    if is_too_deep(text) {
        return Err(CallError::new(Reason::TooDeep, format!("nested over {NESTING_MAX} deep")));
    }
    // serde would also fill a struct from an array.
    if !text.trim_start().starts_with('{') {
        return Err(CallError::new(Reason::BadJson, "the message is not a JSON object"));
    }
    serde_json::from_str(text).map_err(|error| {
        let reason = if error.classify() == Category::Data { Reason::BadField } else { Reason::BadJson };
        // Tracking the field's name costs time, so only a bad message is read a second time for it.
        let named = serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(text));
        CallError::new(reason, named.err().map_or_else(|| error.to_string(), |named| named.to_string()))
    })
}

/// serde_json does not limit the depth of what it skips or keeps raw.
fn is_too_deep(text: &str) -> bool {
    let (mut depth, mut in_string) = (0_usize, false);
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            b'{' | b'[' if !in_string => depth += 1,
            b'}' | b']' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > NESTING_MAX {
            return true;
        }
    }
    false
}
