//! Runs `Pipeline::parallel`. Each thread reads a chunk, works on it, waits for its turn, and commits it.
//!
//! A chunk thus stays in one core's cache from the read to the write. Only one thread at a time can decompress a file.
//! Threads that would have to wait for it decompress later files instead, within a memory limit.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::thread;

use super::reader::{CurrentChunk, SharedReader, Taken};
use super::threads::Helpers;
use super::{Kernel, Pipeline};
use crate::error::Result;
use crate::sync::{OnPanic, Turns, lock_eagerly};

/// A file that is read ahead stays open until its turn, so this bounds the open files.
const MOST_FILES_AHEAD: usize = 16;

struct OrderedRun<'s, 'a, C> {
    reader: &'s SharedReader<'a>,
    /// The ticket that the next chunk will get. Chunks are committed in the order of their tickets.
    next_ticket: Mutex<u64>,
    /// The index of the input that is being read. It changes only while `next_ticket` is locked.
    input: AtomicUsize,
    read_ahead: usize,
    /// Set once no more chunks should be read.
    stopped: AtomicBool,
    sink: Turns<Committer<C>>,
}

struct Committer<C> {
    commit: C,
    /// The number of records committed so far, or the first error.
    records: Result<u64>,
}

/// Returns the kernels, and the number of records.
pub(super) fn run<K, C>(pipeline: &Pipeline, kernel: K, commit: C) -> Result<(Vec<K>, u64)>
where
    K: Kernel,
    C: FnMut(&mut K) -> Result<()> + Send,
{
    pipeline.reader.first_header()?;
    let shared = OrderedRun {
        reader: &pipeline.reader,
        next_ticket: Mutex::new(0),
        input: AtomicUsize::new(0),
        read_ahead: pipeline.read_ahead,
        stopped: AtomicBool::new(false),
        sink: Turns::new(Committer { commit, records: Ok(0) }),
    };
    let kernels = thread::scope(|scope| {
        let shared = &shared;
        let mut helpers = Helpers::new(scope, pipeline);
        let kernel = shared.work(kernel, |kernel, chunk_len| {
            helpers.spawn_as_needed(chunk_len, || kernel.fork().map(|fork| move || shared.work(fork, |_, _| {})));
        });
        helpers.join(kernel)
    });
    shared.sink.into_inner().records.map(|records| (kernels, records))
}

impl<C> OrderedRun<'_, '_, C> {
    /// One thread's loop: reads, processes and commits chunks until none is left. `after_read` gets each chunk's
    /// length, so that the first thread can start others.
    fn work<K: Kernel>(&self, mut kernel: K, mut after_read: impl FnMut(&K, usize)) -> K
    where
        C: FnMut(&mut K) -> Result<()>,
    {
        let _guard = OnPanic(|| {
            self.stop();
            self.sink.abandon();
        });
        let mut current = CurrentChunk::default();
        while let Some((ticket, taken)) = self.read(&mut kernel, &mut current) {
            let done = taken.and_then(|()| {
                after_read(&kernel, current.chunk.records.len());
                current.run(&mut kernel)
            });
            self.sink.take(ticket, |sink| {
                let Ok(records) = sink.records else { return };
                let shared = &self.reader.inputs[current.input];
                let done = (sink.commit)(&mut kernel).and(done).map_err(|error| shared.locate(error));
                match &done {
                    Ok(done) => shared.count_lines(current.number, done.lines),
                    Err(_) => self.stop(),
                }
                sink.records = done.map(|done| records + done.records);
            });
        }
        kernel
    }

    fn read(&self, kernel: &mut impl Kernel, current: &mut CurrentChunk) -> Option<(u64, Result<()>)> {
        let mut next_ticket = self.lock_or_read_ahead();
        let input = || self.input.load(Ordering::Relaxed);
        while input() < self.reader.inputs.len() && !self.stopped.load(Ordering::Relaxed) {
            match self.reader.take(input(), current, |chunk_len| kernel.admits(chunk_len)) {
                Taken::Ended => self.input.store(input() + 1, Ordering::Relaxed),
                Taken::Refused => self.stopped.store(true, Ordering::Relaxed),
                Taken::Chunk(taken) => {
                    self.stopped.fetch_or(taken.is_err(), Ordering::Relaxed);
                    *next_ticket += 1;
                    return Some((*next_ticket - 1, taken));
                }
            }
        }
        None
    }

    fn lock_or_read_ahead(&self) -> MutexGuard<'_, u64> {
        while self.read_ahead > 0 && !self.stopped.load(Ordering::Relaxed) {
            if let Ok(next_ticket) = self.next_ticket.try_lock() {
                return next_ticket;
            }
            let later = (self.input.load(Ordering::Relaxed) + 1..).take(MOST_FILES_AHEAD);
            if !self.reader.read_ahead(later, self.read_ahead) {
                break;
            }
        }
        lock_eagerly(&self.next_ticket)
    }

    /// Stops reading after a failure. Any read in progress is for later data, so it is cancelled and not awaited.
    fn stop(&self) {
        self.stopped.store(true, Ordering::Relaxed);
        self.reader.cancellation.cancel();
    }
}
