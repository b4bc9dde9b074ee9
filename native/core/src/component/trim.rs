//! When a page that is out of sight is asked to give memory back.

use super::Component;
use crate::limits::{TRIM_BACKGROUND_MS, TRIM_HIDDEN_MS};
use crate::log::{Fields, Name};
use crate::outbox::Outbox;

/// `AbilityConstant.MemoryLevel`: low and critical, for the device (1, 2) and for an app in the background (5, 6).
/// 3 and 4 come each time the app leaves the screen, however briefly, so a higher number is not always worse.
const SHORTAGE_LEVELS: [u32; 4] = [1, 2, 5, 6];

impl Component {
    /// Call when the visibility or the document has changed. It never puts off a trim that is due.
    pub(super) fn schedule_trim(&mut self, out: &Outbox) {
        let at = out.now.steady + if self.in_foreground { TRIM_HIDDEN_MS } else { TRIM_BACKGROUND_MS };
        self.trim_at = self.can_trim().then(|| self.trim_at.map_or(at, |earlier| earlier.min(at)));
    }

    pub(super) fn trim_if_due(&mut self, out: &mut Outbox) {
        if self.trim_at.is_some_and(|at| at <= out.now.steady) {
            self.trim(out);
        }
    }

    pub(super) fn memory_level(&mut self, out: &mut Outbox, level: Option<u32>) {
        self.logger.log(out, Name::Memory, Fields { level, ..self.page_fields() });
        if self.can_trim() && level.is_some_and(|level| SHORTAGE_LEVELS.contains(&level)) {
            self.trim(out);
        }
    }

    fn can_trim(&self) -> bool {
        self.document.is_some() && !self.clock.is_visible()
    }

    fn trim(&mut self, out: &mut Outbox) {
        self.trim_at = None;
        self.logger.log(out, Name::Trim, self.page_fields());
        // A page of an earlier release has no `trim`.
        self.call_page(out, "trim?.()");
    }
}
