//! What a component with a `resumeKey` keeps on disk, and what it makes of it after the app's death.

use super::Component;
use super::reload::Phase;
use crate::host::NativeOptions;
use crate::limits::STORE_READ_WAIT_MS;
use crate::log::{Fields, Name};
use crate::outbox::{DiskJob, DiskWork, Outbox};
use crate::record::{self, Address, Record, TaskRecord};
use crate::state::Cause;

pub struct File {
    files_dir: String,
    key: String,
    is_owner: bool,
    /// `in_sight` and the strikes as last written.
    written: Option<(bool, u32)>,
    last_error: Option<String>,
}

impl File {
    pub fn new(options: &NativeOptions, files_dir: &str) -> Result<Option<Self>, String> {
        let Some(resume_key) = options.resume_key.as_ref().filter(|_| options.is_enabled()) else { return Ok(None) };
        if files_dir.is_empty() {
            return Err("resumeKey needs the app's filesDir".into());
        }
        let key = record::file_key(resume_key, &options.task_ids);
        Ok(Some(Self { files_dir: files_dir.to_owned(), key, is_owner: false, written: None, last_error: None }))
    }
}

impl Component {
    pub fn file_key(&self) -> Option<(&str, &str)> {
        self.file.as_ref().map(|file| (file.files_dir.as_str(), file.key.as_str()))
    }

    pub fn set_file_owner(&mut self, out: &mut Outbox, is_owner: bool) {
        if let Some(file) = &mut self.file {
            (file.is_owner, file.written) = (is_owner, None);
        }
        self.write_file(out);
    }

    /// The load waits for the answer, because a page that killed the app too often must not be loaded.
    pub(super) fn read_file(&mut self, out: &mut Outbox) {
        self.phase = Phase::Reading { until: out.now.steady + STORE_READ_WAIT_MS };
        self.submit_disk_job(out, DiskWork::Read);
    }

    pub(super) fn write_file(&mut self, out: &mut Outbox) {
        let Some(file) = &mut self.file else { return };
        let in_sight = self.phase == Phase::Running && self.clock.is_visible();
        let is_unread = matches!(self.phase, Phase::Detached | Phase::Reading { .. });
        let is_current = !self.is_unsaved && file.written == Some((in_sight, self.strikes));
        if !file.is_owner || is_unread || is_current {
            return;
        }
        file.written = Some((in_sight, self.strikes));
        self.is_unsaved = false;
        let tasks = (self.tasks.iter())
            .filter_map(|task| {
                Some(TaskRecord {
                    task_id: task.id.clone(),
                    context_epoch: task.last_epoch?,
                    saved: task.saved.clone(),
                    area: task.area,
                    renderer: task.renderer.clone(),
                })
            })
            .collect();
        let (key, strikes) = (file.key.clone(), self.strikes);
        let address = self.site.src.as_ref().zip(self.address()).and_then(|(src, url)| Address::new(src, url));
        let record = Record { key, saved_at_ms: out.now.wall, in_sight, strikes, tasks, address };
        self.submit_disk_job(out, DiskWork::Write(record));
    }

    pub(super) fn delete_file(&self, out: &mut Outbox) {
        self.submit_disk_job(out, DiskWork::Delete);
    }

    pub(super) fn disk_failed(&mut self, out: &mut Outbox, detail: String) {
        // A full disk fails every write, and one line is enough.
        if let Some(file) = self.file.as_mut().filter(|file| file.last_error.as_ref() != Some(&detail)) {
            file.last_error = Some(detail.clone());
            self.logger.log(out, Name::StoreError, Fields { detail: Some(detail), ..Fields::default() });
        }
    }

    /// Leaving deletes the file, so to find one is to find that the app died.
    pub(super) fn resume_from(&mut self, out: &mut Outbox, record: Option<Record>) {
        if !matches!(self.phase, Phase::Reading { .. }) {
            return;
        }
        let Some(record) = record else { return self.start(out, None) };
        if let Some(mismatch) = self.mismatch(&record, out) {
            self.logger.log(
                out,
                Name::CheckpointDropped,
                Fields { detail: Some(mismatch.into()), ..Fields::default() },
            );
            return self.start(out, None);
        }
        if let Some(url) = record.address.as_ref().and_then(|kept| kept.reached_from(self.site.src.as_ref()?)) {
            self.follow_url(url);
        }
        for stored in record.tasks {
            if let Some(task) = self.tasks.iter_mut().find(|task| task.id == stored.task_id) {
                (task.last_epoch, task.saved) = (Some(stored.context_epoch), stored.saved);
                task.renderer = stored.renderer;
                task.move_to(stored.area);
            }
        }
        self.strikes = record.strikes;
        self.mark_dead(out, Cause::AppKilled);
        self.expects_document = true;
        if self.count_death(out, Cause::AppKilled, None, record.in_sight) {
            self.start(out, Some(Cause::AppKilled));
        }
    }

    fn mismatch(&self, record: &Record, out: &Outbox) -> Option<&'static str> {
        let mut origins = record.tasks.iter().filter_map(|task| Some(&task.saved.as_ref()?.origin));
        if self.file.as_ref().is_none_or(|file| file.key != record.key) {
            Some("another resumeKey")
        } else if record::has_expired(record.saved_at_ms, out.now.wall) {
            Some("expired")
        } else if !origins.all(|origin| self.site.allows_text(origin)) {
            Some("another origin")
        } else {
            None
        }
    }

    fn submit_disk_job(&self, out: &mut Outbox, work: DiskWork) {
        if let Some(File { files_dir, key, .. }) = &self.file {
            out.disk_jobs.push(DiskJob { handle: self.handle, files_dir: files_dir.clone(), key: key.clone(), work });
        }
    }
}
