//! From the bytes of a capture to the few lines that concern SceneRevive.

mod clock;
mod pool;
mod reader;
mod record;
mod scan;

pub use pool::read_all;
pub use reader::{BlockReader, Next};
pub use record::Record;
pub use scan::{Event, Item, scan};
