//! Runs `Pipeline::unordered`. Each thread stays on one input until that ends. Then it opens the next input, or helps
//! with one that is already open.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread;

use super::reader::{CurrentChunk, SharedReader, Taken};
use super::threads::Helpers;
use super::{Kernel, Pipeline};
use crate::error::Result;
use crate::sync::FirstError;
use crate::sync::{OnPanic, lock};

struct UnorderedRun<'s, 'a> {
    reader: &'s SharedReader<'a>,
    /// For each input, the total size of it and all later inputs. None if any of those has no known size.
    bytes_from: Vec<Option<u64>>,
    assignments: Mutex<Assignments>,
    has_panicked: AtomicBool,
    error: FirstError,
    records: AtomicU64,
}

#[derive(Default)]
struct Assignments {
    unopened: usize,
    /// For each open input, the number of threads that are reading it.
    open: BTreeMap<usize, usize>,
}

/// Returns the kernels, and the number of records.
pub(super) fn run<K: Kernel>(pipeline: &Pipeline, kernel: K) -> Result<(Vec<K>, u64)> {
    let reader = &pipeline.reader;
    reader.first_header()?;
    let mut bytes_from = vec![Some(0); reader.inputs.len() + 1];
    for (input, shared) in reader.inputs.iter().enumerate().rev() {
        bytes_from[input] = shared.size.zip(bytes_from[input + 1]).map(|(own, later)| own + later);
    }
    let (assignments, has_panicked, error, records) = Default::default();
    let shared = UnorderedRun { reader, bytes_from, assignments, has_panicked, error, records };
    let kernels = thread::scope(|scope| {
        let shared = &shared;
        let mut helpers = Helpers::new(scope, pipeline);
        let kernel = shared.work(kernel, |kernel, chunk_len| {
            helpers.spawn_as_needed(chunk_len, || kernel.fork().map(|fork| move || shared.work(fork, |_, _| {})));
        });
        helpers.join(kernel)
    });
    match shared.error.take() {
        None => Ok((kernels, shared.records.into_inner())),
        Some((input, error)) => Err(reader.inputs[input].locate(error)),
    }
}

impl UnorderedRun<'_, '_> {
    /// One thread's loop: reads and processes chunks until none is left. `after_read` gets each chunk's length, so that
    /// the first thread can start others.
    fn work<K: Kernel>(&self, mut kernel: K, mut after_read: impl FnMut(&K, usize)) -> K {
        let _guard = OnPanic(|| {
            self.has_panicked.store(true, Ordering::Relaxed);
            self.reader.cancellation.cancel();
        });
        let mut current = CurrentChunk::default();
        let mut assigned = self.choose(None);
        while let Some(input) =
            assigned.filter(|&input| !self.has_panicked.load(Ordering::Relaxed) && !self.error.ends(input))
        {
            let Taken::Chunk(taken) = self.reader.take(input, &mut current, |_| true) else {
                assigned = self.choose(assigned);
                continue;
            };
            let done = taken.and_then(|()| {
                after_read(&kernel, current.chunk.records.len());
                current.run(&mut kernel)
            });
            match done {
                Ok(done) => {
                    self.reader.inputs[input].count_lines(current.number, done.lines);
                    self.records.fetch_add(done.records, Ordering::Relaxed);
                }
                Err(error) => {
                    self.error.offer(input, current.number, error);
                    // Cancelling interrupts only a blocked read from a pipe or terminal. No input after such a stream
                    // has been opened yet, so it cannot hide an earlier error.
                    self.reader.cancellation.cancel();
                }
            }
        }
        kernel
    }

    /// Picks the next input for a thread whose input `ended` is finished. It never picks an earlier input, because a
    /// kernel must get its chunks in rising order.
    fn choose(&self, ended: Option<usize>) -> Option<usize> {
        let Assignments { unopened, open } = &mut *lock(&self.assignments);
        ended.and_then(|input| open.remove(&input));
        let emptiest = open.range(ended.unwrap_or(0)..).min_by_key(|(_, threads)| **threads).map(|(&input, _)| input);
        // A thread cannot return to an earlier input. So it opens a new one only if the unopened inputs are more than
        // half as large as the one that it could help with.
        let has_more_ahead = |input: usize| {
            self.reader.inputs[input].size.zip(self.bytes_from[*unopened]).is_some_and(|(own, ahead)| ahead > own / 2)
        };
        let input = match emptiest {
            Some(input) if !has_more_ahead(input) => input,
            _ if *unopened == self.reader.inputs.len() => return None,
            _ => std::mem::replace(unopened, *unopened + 1),
        };
        *open.entry(input).or_default() += 1;
        Some(input)
    }
}
