//! Ctrl-C ends the wait for more lines, so that what has come is still judged.

use std::sync::atomic::{AtomicBool, Ordering};

static IS_REQUESTED: AtomicBool = AtomicBool::new(false);

pub fn catch() -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(|| IS_REQUESTED.store(true, Ordering::Relaxed))
}

pub fn is_requested() -> bool {
    IS_REQUESTED.load(Ordering::Relaxed)
}
