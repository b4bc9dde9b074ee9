use crate::limits::Millis;

/// A clock that runs only while its component is in sight.
pub struct VisibleClock {
    elapsed: Millis,
    /// In steady time.
    shown_at: Option<Millis>,
}

impl VisibleClock {
    pub fn start(steady: Millis) -> Self {
        Self { elapsed: 0, shown_at: Some(steady) }
    }

    pub fn is_visible(&self) -> bool {
        self.shown_at.is_some()
    }

    pub fn read(&self, steady: Millis) -> Millis {
        self.elapsed + self.shown_at.map_or(0, |shown_at| steady.saturating_sub(shown_at))
    }

    pub fn set_visible(&mut self, steady: Millis, visible: bool) {
        self.elapsed = self.read(steady);
        self.shown_at = visible.then_some(steady);
    }

    /// The steady time at which this clock will show `visible`, if it is running.
    pub fn steady_time_of(&self, visible: Millis) -> Option<Millis> {
        Some(self.shown_at? + visible.saturating_sub(self.elapsed))
    }
}
