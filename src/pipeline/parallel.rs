//! Each thread reads a chunk, works on it, waits for its turn and commits it.
//!
//! A chunk never changes cores, so it stays in one cache from the read to the write.

use std::cell::LazyCell;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use super::{Kernel, Pipeline, Position};
use crate::error::Result;
use crate::io::{Chunk, Source};
use crate::record::Scanner;

/// A smaller input is done before a thread would have started.
const CHUNKS_BEFORE_THREADS: usize = 4;
/// A wait is usually shorter than falling asleep and waking up, so a thread yields first.
const YIELDS: usize = 400;

struct Shared<'s, 'a, C> {
    feed: Mutex<Feed<'s, 'a>>,
    /// No more chunks are to be read.
    stopped: AtomicBool,
    failed: AtomicBool,
    /// The ticket of the next chunk to commit. It changes only under the lock on `sink`.
    turn: AtomicU64,
    turn_changed: Condvar,
    sink: Mutex<Sink<'s, C>>,
}

struct Feed<'s, 'a> {
    source: &'s mut Source<'a>,
    next_ticket: u64,
}

struct Sink<'s, C> {
    commit: C,
    position: &'s mut Position,
    result: Result<()>,
}

struct Worker<K> {
    kernel: K,
    scanner: Scanner,
    chunk: Chunk,
}

pub(super) fn run<K, C>(pipeline: &mut Pipeline, kernel: K, commit: C) -> Result<Vec<K>>
where
    K: Kernel,
    C: FnMut(&mut K) -> Result<ControlFlow<()>> + Send,
{
    let (isa, options) = (pipeline.isa, pipeline.source.options.clone());
    let worker = |kernel| Worker { kernel, scanner: Scanner::new(isa, options.rule.clone()), chunk: Chunk::default() };
    let shared = Shared {
        feed: Mutex::new(Feed { source: &mut pipeline.source, next_ticket: 0 }),
        stopped: AtomicBool::new(false),
        failed: AtomicBool::new(false),
        turn: AtomicU64::new(0),
        turn_changed: Condvar::new(),
        sink: Mutex::new(Sink { commit, position: &mut pipeline.position, result: Ok(()) }),
    };
    // Counting the cores reads several files, which a small input should not wait for.
    let cores = || thread::available_parallelism().map_or(1, usize::from);
    let threads = LazyCell::new(|| pipeline.threads.unwrap_or_else(cores).min(pipeline.thread_limit));
    let kernels = thread::scope(|scope| {
        let (mut first, mut helpers, mut bytes) = (worker(kernel), Vec::new(), 0);
        while let Some(chunk_len) = shared.step(&mut first) {
            bytes += chunk_len;
            // One more for each chunk, so that their number follows the input's size.
            if bytes >= CHUNKS_BEFORE_THREADS * options.chunk_size
                && helpers.len() + 1 < *threads
                && let Some(mut helper) = first.kernel.fork().map(worker)
            {
                let shared = &shared;
                // If the system has no thread to spare, the others do the work.
                helpers.push(thread::Builder::new().spawn_scoped(scope, move || {
                    while shared.step(&mut helper).is_some() {}
                    helper.kernel
                }));
            }
        }
        let forks = helpers
            .into_iter()
            .flatten()
            .map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        [first.kernel].into_iter().chain(forks).collect()
    });
    shared.sink.into_inner().unwrap_or_else(PoisonError::into_inner).result.map(|()| kernels)
}

impl<'s, C> Shared<'s, '_, C> {
    /// Deals with one chunk and returns its length, unless there is none left.
    fn step<K: Kernel>(&self, worker: &mut Worker<K>) -> Option<usize>
    where
        C: FnMut(&mut K) -> Result<ControlFlow<()>>,
    {
        let (ticket, filled) = self.read(&mut worker.chunk)?;
        let len = worker.chunk.lines.len();
        let (records, result) = match filled {
            Ok(()) => worker.process(),
            Err(error) => (0, Err(error)),
        };

        let mut sink = self.wait_for_turn(ticket);
        if sink.result.is_ok() {
            sink.position.enter(&mut worker.chunk);
            let committed = (sink.commit)(&mut worker.kernel);
            let carry_on = matches!((&committed, &result), (Ok(ControlFlow::Continue(())), Ok(())));
            sink.result = committed.and(result).map_err(|error| sink.position.locate(error));
            sink.position.advance(records);
            self.failed.store(sink.result.is_err(), Ordering::Relaxed);
            self.stopped.fetch_or(!carry_on, Ordering::Relaxed);
        }
        self.turn.store(ticket + 1, Ordering::Release);
        drop(sink);
        self.turn_changed.notify_all();
        Some(len)
    }

    fn read(&self, chunk: &mut Chunk) -> Option<(u64, Result<()>)> {
        let mut feed = yield_until(|| self.feed.try_lock().ok()).unwrap_or_else(|| lock(&self.feed));
        if self.stopped.load(Ordering::Relaxed) {
            return None;
        }
        let filled = feed.source.fill(chunk, &self.failed);
        self.stopped.fetch_or(!matches!(filled, Ok(true)), Ordering::Relaxed);
        if let Ok(false) = filled {
            return None;
        }
        feed.next_ticket += 1;
        Some((feed.next_ticket - 1, filled.map(drop)))
    }

    fn wait_for_turn(&self, ticket: u64) -> MutexGuard<'_, Sink<'s, C>> {
        let is_due = || self.turn.load(Ordering::Acquire) == ticket;
        yield_until(|| is_due().then_some(()));
        self.turn_changed.wait_while(lock(&self.sink), |_| !is_due()).unwrap_or_else(PoisonError::into_inner)
    }
}

impl<K: Kernel> Worker<K> {
    /// The number of records, and the first error, which counts them from the chunk's start.
    fn process(&mut self) -> (usize, Result<()>) {
        let (mut records, mut result) = (0, Ok(()));
        while result.is_ok()
            && let Some(batch) = self.scanner.next(&self.chunk.data, &mut self.chunk.lines)
        {
            result = self.kernel.process(batch).map_err(|error| error.after_records(records));
            records += batch.len();
        }
        (records, result.and(self.kernel.end_chunk(&self.chunk.data)))
    }
}

fn yield_until<T>(mut ready: impl FnMut() -> Option<T>) -> Option<T> {
    (0..YIELDS).find_map(|_| {
        ready().or_else(|| {
            thread::yield_now();
            None
        })
    })
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
