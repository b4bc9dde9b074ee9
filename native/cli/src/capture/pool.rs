//! Scans a capture's blocks on several threads, and hands their items on in order.

use std::io;
use std::mem::replace;
use std::num::NonZero;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, channel};
use std::thread;

use super::{BlockReader, Item, Next, scan};
use crate::interrupt;

/// With more, the one thread whose turn it is would be the limit.
const THREADS_MAX: usize = 4;

/// Passes from the thread of each block to that of the next, which keeps the items in order.
struct Visitor<Visit> {
    visit: Visit,
    lines: u64,
}

struct Queue<Visit> {
    reader: BlockReader,
    /// Where the visitor arrives once all the blocks taken so far are done.
    next_turn: Receiver<Visitor<Visit>>,
}

/// Calls `visit` with each item and its line number, until the capture ends or Ctrl-C. Returns the number of lines.
pub fn read_all(reader: BlockReader, visit: impl FnMut(u64, &Item) + Send) -> io::Result<u64> {
    let (start, next_turn) = channel();
    _ = start.send(Visitor { visit, lines: 0 });
    let queue = Mutex::new(Queue { reader, next_turn });
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(THREADS_MAX);
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(|| work(&queue))).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a worker panicked"))
    })?;
    let last_turn = queue.into_inner().expect("a worker panicked").next_turn;
    Ok(last_turn.recv().expect("each worker passes the visitor on").lines)
}

fn work(queue: &Mutex<Queue<impl FnMut(u64, &Item)>>) -> io::Result<()> {
    while !interrupt::is_requested() {
        let mut queue = queue.lock().expect("a worker panicked");
        let block = match queue.reader.next()? {
            Next::Block(block) => block,
            Next::Idle => continue,
            Next::End => break,
        };
        let (sender, next_turn) = channel();
        let turn = replace(&mut queue.next_turn, next_turn);
        drop(queue);

        scan(&block, |items, lines| {
            let mut visitor = turn.recv().expect("a worker panicked");
            for (line, item) in items {
                (visitor.visit)(visitor.lines + line, item);
            }
            visitor.lines += lines;
            _ = sender.send(visitor);
        });
    }
    Ok(())
}
