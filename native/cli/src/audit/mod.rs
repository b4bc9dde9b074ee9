//! `scenerevive audit`: holds a capture to the authority's own rules.

mod auditor;
mod command;
mod component;
mod findings;
mod page;
mod process;
mod statistics;
mod trail;

pub use auditor::Auditor;
pub use command::{Options, run};
pub use findings::{Finding, Severity, Verdict};
pub use statistics::Summary;
pub use trail::Entry;

/// How the wait for a view, a page or a component came to its end.
#[derive(Clone, Copy, PartialEq)]
enum End {
    /// The user left, or the page disposed of the view.
    Released,
    /// Another process started, and this one said no more.
    ProcessGone,
    CaptureOver,
}
