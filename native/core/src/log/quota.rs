//! Keeps the log within HiLog's 51,200 bytes a second, and keeps one page from spending the others' share.

use crate::limits::Millis;

const KIB: f64 = 1024.0;
/// The tag and the terminators count too.
const LINE_OVERHEAD_BYTES: usize = 16;
/// The last of the process's allowance is kept for pages that have logged little.
const RESERVE_BYTES: f64 = 8.0 * KIB;
const QUIET_PAGE_BYTES: f64 = KIB;

/// A token bucket.
pub struct Bucket {
    size: f64,
    per_second: f64,
    level: f64,
    filled_at: Millis,
}

impl Bucket {
    fn new(size: f64, per_second: f64) -> Self {
        Self { size, per_second, level: size, filled_at: 0 }
    }

    /// At most 48 KiB in any one second.
    pub fn for_process() -> Self {
        Self::new(32.0 * KIB, 16.0 * KIB)
    }

    fn level(&mut self, now: Millis) -> f64 {
        let seconds = now.saturating_sub(self.filled_at) as f64 / 1000.0;
        self.filled_at = self.filled_at.max(now);
        self.level = (self.level + seconds * self.per_second).min(self.size);
        self.level
    }

    fn spend(&mut self, now: Millis, amount: f64) {
        self.level = (self.level(now) - amount).max(0.0);
    }

    pub fn spend_on(&mut self, now: Millis, line: &str) {
        self.spend(now, cost(line));
    }
}

fn cost(line: &str) -> f64 {
    (line.len() + LINE_OVERHEAD_BYTES) as f64
}

/// The share of one Web component.
pub struct PageQuota {
    bytes: Bucket,
    refusals: Bucket,
    muted: bool,
}

impl Default for PageQuota {
    fn default() -> Self {
        Self { bytes: Bucket::new(24.0 * KIB, 6.0 * KIB), refusals: Bucket::new(20.0, 0.2), muted: false }
    }
}

impl PageQuota {
    /// Lines that are held back are paid for too, so a page stays muted until it logs less. Letting it write at
    /// the steady rate would in time push all else out of HiLog's 256 KiB ring.
    pub fn admits(&mut self, now: Millis, line: &str, process: &mut Bucket) -> bool {
        let level = self.bytes.level(now);
        self.muted = level < cost(line) || (self.muted && level < self.bytes.size / 2.0);
        self.bytes.spend_on(now, line);
        let is_quiet = self.bytes.size - level < QUIET_PAGE_BYTES;
        !self.muted && process.level(now) >= cost(line) + if is_quiet { 0.0 } else { RESERVE_BYTES }
    }

    /// Refusals have their own small share, so that a foreign frame cannot mute the page that holds it.
    pub fn admits_refusal(&mut self, now: Millis, line: &str, process: &mut Bucket) -> bool {
        let admitted = self.refusals.level(now) >= 1.0 && process.level(now) >= cost(line) + RESERVE_BYTES;
        if admitted {
            self.refusals.spend(now, 1.0);
        }
        admitted
    }
}
