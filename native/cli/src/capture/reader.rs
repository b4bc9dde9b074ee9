//! Reads a capture on a thread of its own, so that a silent pipe blocks nobody.

use std::io::{self, ErrorKind, Read};
use std::mem::replace;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::thread;
use std::time::Duration;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use memchr::memrchr;

/// Also the longest line that is read as one. HiLog's own end at 4 KiB.
const BLOCK_BYTES: usize = 128 * 1024;
const BLOCKS_AHEAD: usize = 4;
const IDLE_TIMEOUT: Duration = Duration::from_millis(100);
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

pub enum Next {
    /// Whole lines.
    Block(Vec<u8>),
    /// Nothing came for a moment.
    Idle,
    End,
}

pub struct BlockReader(Receiver<io::Result<Vec<u8>>>);

impl BlockReader {
    pub fn start(source: impl Read + Send + 'static) -> Self {
        let (blocks, receiver) = sync_channel(BLOCKS_AHEAD);
        thread::spawn(move || {
            if let Err(error) = decode(source).and_then(|text| send_blocks(text, &blocks)) {
                _ = blocks.send(Err(error));
            }
        });
        Self(receiver)
    }

    pub fn next(&self) -> io::Result<Next> {
        match self.0.recv_timeout(IDLE_TIMEOUT) {
            Ok(block) => block.map(Next::Block),
            Err(RecvTimeoutError::Timeout) => Ok(Next::Idle),
            Err(RecvTimeoutError::Disconnected) => Ok(Next::End),
        }
    }
}

fn decode(mut source: impl Read + 'static) -> io::Result<impl Read> {
    let mut head = Vec::new();
    source.by_ref().take(GZIP_MAGIC.len() as u64).read_to_end(&mut head)?;
    let is_gzip = head == GZIP_MAGIC;
    let whole = io::Cursor::new(head).chain(source);
    let bytes: Box<dyn Read> = if is_gzip { Box::new(MultiGzDecoder::new(whole)) } else { Box::new(whole) };
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
}

fn send_blocks(mut text: impl Read, blocks: &SyncSender<io::Result<Vec<u8>>>) -> io::Result<()> {
    let (mut block, mut filled) = (vec![0; BLOCK_BYTES], 0);
    loop {
        let count = match text.read(&mut block[filled..]) {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            result => result?,
        };
        filled += count;
        let end = match memrchr(b'\n', &block[..filled]) {
            Some(at) => at + 1,
            None if count == 0 || filled == BLOCK_BYTES => filled,
            None => continue,
        };
        let mut next = vec![0; BLOCK_BYTES];
        next[..filled - end].copy_from_slice(&block[end..filled]);
        filled -= end;
        block.truncate(end);
        if blocks.send(Ok(replace(&mut block, next))).is_err() || count == 0 {
            return Ok(());
        }
    }
}
