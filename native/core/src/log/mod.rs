//! The log's events, and the one format in which they are written and read: `TASK EVENT key=value ... seq=N`.

mod event;
pub(crate) mod quota;
mod text;

pub use event::{Fields, Kind, LogEvent, LogText, Name, ParseError};
pub use text::printable;
pub(crate) use text::shorten;

pub const TAG: &str = "SceneRevive";
pub const DOMAIN: u32 = 0x0f00;
/// Stands for the task in a line about the whole process.
pub const NO_TASK: &str = "-";
