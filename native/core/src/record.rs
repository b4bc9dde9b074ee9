//! The checkpoint file: a header line `scenerevive-checkpoint FORMAT SHA256`, then one JSON object.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::Url;

use crate::limits::*;
use crate::message::check_checkpoint;
use crate::wire::{Area, Checkpoint};

const MAGIC: &str = "scenerevive-checkpoint";
const FORMAT: &str = "1";

/// What one component needs after the app's death.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    /// The file's own name, so that a file under another name is not replayed.
    pub key: String,
    pub saved_at_ms: Millis,
    /// The page was running in sight. To find this at the next start is to find a visible death.
    pub in_sight: bool,
    pub strikes: u32,
    pub tasks: Vec<TaskRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<Address>,
}

/// Where the page had gone from its `src`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Address {
    /// The SHA-256 of that `src`. An app that asks for another page gets that one.
    pub src_digest: String,
    pub url: String,
}

impl Address {
    pub fn new(src: &Url, url: &Url) -> Option<Self> {
        (url != src && url.as_str().len() <= ADDRESS_MAX_BYTES)
            .then(|| Self { src_digest: digest_of(src), url: url.to_string() })
    }

    pub fn reached_from(&self, src: &Url) -> Option<&str> {
        (self.src_digest == digest_of(src)).then_some(&self.url)
    }
}

fn digest_of(url: &Url) -> String {
    format!("{:x}", Sha256::digest(url.as_str()))
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskRecord {
    pub task_id: String,
    pub context_epoch: u32,
    pub saved: Option<Arc<SavedCheckpoint>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub area: Option<Area>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renderer: Option<String>,
}

/// A checkpoint, and who may have it back.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SavedCheckpoint {
    pub origin: String,
    pub scene_key: Option<String>,
    pub checkpoint: Checkpoint,
}

impl SavedCheckpoint {
    pub fn has_camera(&self) -> bool {
        self.checkpoint.camera.is_some()
    }
}

/// Names a component's file without putting the user's name on disk.
pub fn file_key(resume_key: &str, task_ids: &[String]) -> String {
    let mut ids = task_ids.to_vec();
    ids.sort();
    // Task ids hold neither separator.
    format!("{:x}", Sha256::digest(format!("{}\n{resume_key}", ids.join(" "))))
}

/// Puts the header before a body.
pub fn with_header(body: &[u8]) -> Vec<u8> {
    [format!("{MAGIC} {FORMAT} {:x}\n", Sha256::digest(body)).as_bytes(), body].concat()
}

impl Record {
    pub fn encode(&self) -> Vec<u8> {
        with_header(&serde_json::to_vec(self).expect("a record has only string keys"))
    }

    pub fn decode(file: &[u8]) -> Result<Self, String> {
        if file.len() > CHECKPOINT_FILE_MAX_BYTES {
            return Err("corrupt file: too large".into());
        }
        let text = str::from_utf8(file).map_err(|_| "corrupt file: not text")?;
        let (header, body) = text.split_once('\n').ok_or("corrupt file: no header")?;
        let digest = match header.splitn(4, ' ').collect::<Vec<_>>()[..] {
            [MAGIC, FORMAT, digest] => digest,
            [MAGIC, format, ..] if format != FORMAT => return Err(format!("unknown format {format}")),
            _ => return Err("corrupt file: no header".into()),
        };
        if digest != format!("{:x}", Sha256::digest(body)) {
            return Err("corrupt file: wrong checksum".into());
        }
        let record: Self = serde_json::from_str(body).map_err(|error| format!("corrupt file: {error}"))?;
        for task in &record.tasks {
            let is_valid = task.context_epoch <= u32::MAX / 2
                && task.saved.as_ref().is_none_or(|saved| check_checkpoint(&saved.checkpoint).is_ok());
            if !is_valid {
                return Err("corrupt file: a value is out of range".into());
            }
        }
        Ok(record)
    }
}

/// A date far ahead counts too, or a clock that was once wrong would keep a file for ever.
pub fn has_expired(saved_at: Millis, now: Millis) -> bool {
    saved_at.abs_diff(now) > CHECKPOINT_EXPIRY_MS
}

/// Of files and the dates of their last change: those that have expired, and the oldest beyond the limit.
pub fn files_to_evict<File>(mut files: Vec<(File, Millis)>, now: Millis) -> Vec<File> {
    files.sort_by_key(|(_, saved_at)| (has_expired(*saved_at, now), saved_at.abs_diff(now)));
    let fresh = files.partition_point(|(_, saved_at)| !has_expired(*saved_at, now));
    files.into_iter().skip(fresh.min(CHECKPOINT_FILES_MAX)).map(|(file, _)| file).collect()
}
