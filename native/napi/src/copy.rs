//! Gives ArkWeb a part of a module's package as a file of its own. It reads a descriptor to its end, and closes it.

use std::io;
use std::path::Path;

/// The copy has no name, so it is gone once ArkWeb closes it. Its first `skipped` bytes are a hole.
#[cfg(unix)]
pub fn copy_range(source: i32, start: u64, length: u64, skipped: u64, folder: &Path) -> io::Result<i32> {
    use std::fs::{self, File};
    use std::os::fd::{BorrowedFd, IntoRawFd};
    use std::os::unix::fs::FileExt;

    const CHUNK_BYTES: u64 = 256 * 1024;

    // SAFETY: the caller keeps the descriptor open during this call, and it is not negative.
    let source = File::from(unsafe { BorrowedFd::borrow_raw(source) }.try_clone_to_owned()?);
    let path = folder.join(format!("scenerevive-{}.copy", std::process::id()));
    let copy = File::create_new(&path)?;
    fs::remove_file(path)?;
    let mut buffer = vec![0; CHUNK_BYTES.min(length) as usize];
    // At stated offsets, since others share the source's position and ArkWeb starts from the copy's.
    for done in (0..length).step_by(CHUNK_BYTES as usize) {
        let chunk = &mut buffer[..CHUNK_BYTES.min(length - done) as usize];
        source.read_exact_at(chunk, start + done)?;
        copy.write_all_at(chunk, skipped + done)?;
    }
    Ok(copy.into_raw_fd())
}

/// Windows has no descriptors to share with Node.
#[cfg(not(unix))]
pub fn copy_range(_: i32, _: u64, _: u64, _: u64, _: &Path) -> io::Result<i32> {
    Err(io::ErrorKind::Unsupported.into())
}
