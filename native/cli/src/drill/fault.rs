use std::fmt::{self, Display, Formatter};

use clap::ValueEnum;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    Lose,
    LoseInParse,
    LoseInUpload,
    LoseInSelect,
    NeverRestored,
    Evicted,
    Background,
    GpuCrash,
    RenderKill,
    AppKill,
}

impl Fault {
    /// The faults that come from outside the page. The app's death is last, because the next round would need a reload.
    const CLOSING: [Self; 4] = [Self::Background, Self::GpuCrash, Self::RenderKill, Self::AppKill];

    /// The rounds that were asked for, and then each closing fault that was not among them.
    pub fn plan(faults: &[Self], rounds: u32) -> Vec<Self> {
        let asked: Vec<_> = faults.iter().copied().cycle().take(rounds as usize).collect();
        let closing = Self::CLOSING.into_iter().filter(|fault| !asked.contains(fault));
        asked.iter().copied().chain(closing).collect()
    }
}

impl Display for Fault {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.serialize(out)
    }
}
