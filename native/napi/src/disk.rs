//! The checkpoint files, under `filesDir/scenerevive/`. Runs on the store's thread only.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::time::SystemTime;

use scenerevive_core::limits::CHECKPOINT_FILE_MAX_BYTES;
use scenerevive_core::record::{Record, files_to_evict};
use scenerevive_core::{DiskJob, DiskWork, Event};

use crate::host::wall_millis;

const FOLDER: &str = "scenerevive";
const COMPLETE: &str = "checkpoint";
const PARTIAL: &str = "partial";

pub fn perform(job: &DiskJob) -> Vec<Event> {
    let folder = Path::new(&job.files_dir).join(FOLDER);
    let path = folder.join(&job.key).with_extension(COMPLETE);
    let failed = |what: &str, error: io::Error| Event::DiskFailed { detail: format!("{what}: {error}") };
    let events = match &job.work {
        DiskWork::Read => match read(&path) {
            Ok(record) => vec![Event::Stored(Some(record))],
            Err(error) if error.kind() == ErrorKind::NotFound => vec![Event::Stored(None)],
            Err(error) => vec![failed("read", error), Event::Stored(None)],
        },
        DiskWork::Write(record) => {
            Vec::from_iter(write(&folder, &path, record).err().map(|error| failed("write", error)))
        }
        DiskWork::Delete => match fs::remove_file(&path) {
            Err(error) if error.kind() != ErrorKind::NotFound => vec![failed("delete", error)],
            _ => Vec::new(),
        },
    };
    evict_files(&folder);
    events
}

fn read(path: &Path) -> io::Result<Record> {
    let mut bytes = Vec::new();
    File::open(path)?.take(CHECKPOINT_FILE_MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Record::decode(&bytes).map_err(io::Error::other)
}

/// The rename is atomic, so a death at any moment leaves the old file or the new one.
fn write(folder: &Path, path: &Path, record: &Record) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let (partial, bytes) = (path.with_extension(PARTIAL), record.encode());
    let mut file = File::create(&partial)?;
    file.write_all(&bytes)?;
    file.sync_all()?;
    fs::rename(partial, path)
}

/// Removes what interrupted writes left, and the files past their time or number. A file that cannot be removed is tried again
/// after the next job.
fn evict_files(folder: &Path) {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        match (path.extension(), entry.metadata().and_then(|metadata| metadata.modified())) {
            (Some(extension), _) if extension == PARTIAL => _ = fs::remove_file(path),
            (Some(extension), Ok(modified)) if extension == COMPLETE => files.push((path, wall_millis(modified))),
            _ => {}
        }
    }
    for path in files_to_evict(files, wall_millis(SystemTime::now())) {
        _ = fs::remove_file(path);
    }
}
