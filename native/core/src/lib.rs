//! The SceneRevive authority: it validates what pages say, owns their epochs, and decides on reloads.
//!
//! It touches no clock, file or log. The host tells [`Authority`] what happened and when, and carries out the
//! effects, log lines and disk jobs that it takes from it.

#![forbid(unsafe_code)]

mod authority;
mod bundle;
mod component;
pub mod host;
pub mod limits;
pub mod log;
pub mod message;
mod options;
mod outbox;
pub mod record;
mod site;
pub mod state;
#[cfg(test)]
mod typescript;
pub mod wire;

pub use authority::{Authority, Event, Method};
pub use outbox::{DiskJob, DiskWork, Line, Now};
