//! The queue between the UI thread and the disk. Its thread lives only while there is work.

use std::collections::VecDeque;
use std::mem::take;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use scenerevive_core::host::Handle;
use scenerevive_core::{DiskJob, DiskWork, Event};

use crate::disk;

/// The pause after a write, in which later writes replace one another. It bounds the wear that a page can cause.
const WRITE_PAUSE: Duration = Duration::from_millis(100);

#[derive(Default)]
struct Queue {
    jobs: VecDeque<DiskJob>,
    has_thread: bool,
    is_busy: bool,
    results: Vec<(Handle, Event)>,
}

#[derive(Clone, Default)]
pub struct Store(Arc<(Mutex<Queue>, Condvar)>);

fn is_write(job: &DiskJob) -> bool {
    matches!(job.work, DiskWork::Write(_))
}

impl Store {
    pub fn submit(&self, job: DiskJob) {
        let mut queue = self.lock();
        let last = queue.jobs.iter_mut().rfind(|other| other.key == job.key && other.files_dir == job.files_dir);
        match last {
            Some(last) if is_write(last) && !matches!(job.work, DiskWork::Read) => *last = job,
            _ => queue.jobs.push_back(job),
        }
        if queue.has_thread {
            if !queue.jobs.iter().all(is_write) {
                self.0.1.notify_one();
            }
            return;
        }
        let store = self.clone();
        match thread::Builder::new().name("scenerevive".into()).spawn(move || store.work()) {
            Ok(_) => queue.has_thread = true,
            Err(error) => {
                let failed = |job: DiskJob| (job.handle, Event::DiskFailed { detail: format!("no thread: {error}") });
                let results = take(&mut queue.jobs).into_iter().map(failed);
                queue.results.extend(results);
            }
        }
    }

    pub fn take_results(&self) -> Vec<(Handle, Event)> {
        take(&mut self.lock().results)
    }

    /// Jobs that are waiting, running, or done with their results not yet taken.
    pub fn unfinished(&self) -> usize {
        let queue = self.lock();
        queue.jobs.len() + usize::from(queue.is_busy) + queue.results.len()
    }

    /// The lock is never held during I/O, so the UI thread never waits for the disk.
    fn work(&self) {
        let mut queue = self.lock();
        while let Some(job) = queue.jobs.pop_front() {
            queue.is_busy = true;
            drop(queue);
            let events = disk::perform(&job);
            queue = self.lock();
            queue.is_busy = false;
            queue.results.extend(events.into_iter().map(|event| (job.handle, event)));
            if is_write(&job) {
                let paused = self.0.1.wait_timeout_while(queue, WRITE_PAUSE, |queue| queue.jobs.iter().all(is_write));
                queue = paused.unwrap_or_else(PoisonError::into_inner).0;
            }
        }
        queue.has_thread = false;
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
