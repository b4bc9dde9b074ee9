//! Gives the authority the clocks, the log, the disk and one timer.

use std::sync::{Mutex, PoisonError};
use std::time::{Instant, SystemTime, UNIX_EPOCH};

use once_cell::sync::Lazy;
use scenerevive_core::host::{Effect, EffectKind, Stats};
use scenerevive_core::limits::Millis;
use scenerevive_core::{Authority, Now};

#[cfg(not(target_env = "ohos"))]
use crate::desktop::write_line;
#[cfg(target_env = "ohos")]
use crate::hilog::write_line;
use crate::store::Store;

/// While the disk is busy its answers are fetched by the timer, so that no other thread ever calls into ArkTS.
const DISK_POLL_MS: Millis = 10;

static HOST: Lazy<Mutex<Host>> = Lazy::new(|| Mutex::new(Host::new()));

pub struct Host {
    pub authority: Authority,
    started: Instant,
    /// Added to steady time. Only the desktop can change it.
    pub skipped: Millis,
    store: Store,
    /// When the app's timer will fire.
    timer: Option<Millis>,
}

pub fn wall_millis(time: SystemTime) -> Millis {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as Millis
}

/// Runs `work`, then passes on the lines and disk jobs that it caused.
pub fn with_host<T>(work: impl FnOnce(&mut Host, Now) -> T) -> T {
    // After a panic in one call the other pages are better served than refused.
    let mut host = HOST.lock().unwrap_or_else(PoisonError::into_inner);
    let steady = host.started.elapsed().as_millis() as Millis + host.skipped;
    let now = Now { steady, wall: wall_millis(SystemTime::now()) };
    let result = work(&mut host, now);
    host.flush(now);
    result
}

impl Host {
    fn new() -> Self {
        let authority = Authority::new(Now::default());
        Self { authority, started: Instant::now(), skipped: 0, store: Store::default(), timer: None }
    }

    pub fn tick(&mut self, now: Now) {
        self.timer = None;
        self.apply_disk_results(now);
        self.authority.tick(now);
    }

    pub fn take_effects(&mut self, now: Now) -> Vec<Effect> {
        self.apply_disk_results(now);
        self.flush(now);
        let mut effects = self.authority.take_effects();
        let poll = (self.store.unfinished() > 0).then_some(now.steady + DISK_POLL_MS);
        let wanted = [self.authority.next_deadline(), poll].into_iter().flatten().min();
        // A timer that fires early does no harm, so one that is set is not moved back at each report.
        let is_served = match (self.timer, wanted) {
            (Some(set), Some(wanted)) => set <= wanted,
            (set, wanted) => set == wanted,
        };
        if !is_served {
            self.timer = wanted;
            let delay_ms = wanted.map(|at| at.saturating_sub(now.steady));
            effects.push(Effect { delay_ms, ..Effect::new(EffectKind::Timer, 0, "") });
        }
        effects
    }

    pub fn stats(&self) -> Stats {
        Stats { disk_jobs: self.store.unfinished(), ..self.authority.stats() }
    }

    fn apply_disk_results(&mut self, now: Now) {
        for (handle, event) in self.store.take_results() {
            self.authority.handle(now, handle, event);
        }
    }

    fn flush(&mut self, now: Now) {
        for line in self.authority.take_lines() {
            write_line(&line, now);
        }
        for job in self.authority.take_disk_jobs() {
            self.store.submit(job);
        }
    }
}
