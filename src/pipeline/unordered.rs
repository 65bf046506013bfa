//! Each thread stays with one input until that ends, and then opens another or joins one that is open.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread;

use super::reader::{ChunkInHand, SharedReader, Taken};
use super::threads::Helpers;
use super::{Kernel, Pipeline};
use crate::error::Result;
use crate::sync::FirstError;
use crate::sync::{OnPanic, lock};

struct UnorderedRun<'s, 'a> {
    reader: &'s SharedReader<'a>,
    /// For each input, its size and that of all later ones, if they are all files.
    bytes_from: Vec<Option<u64>>,
    assignments: Mutex<Assignments>,
    has_panicked: AtomicBool,
    error: FirstError,
    records: AtomicU64,
}

#[derive(Default)]
struct Assignments {
    unopened: usize,
    /// The open inputs, and how many threads each has.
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
            helpers.hire(chunk_len, || kernel.fork().map(|fork| move || shared.work(fork, |_, _| {})));
        });
        helpers.join(kernel)
    });
    match shared.error.take() {
        None => Ok((kernels, shared.records.into_inner())),
        Some((input, error)) => Err(reader.inputs[input].locate(error)),
    }
}

impl UnorderedRun<'_, '_> {
    /// Deals with chunks until none is left. `after_read` hears the length of each.
    fn work<K: Kernel>(&self, mut kernel: K, mut after_read: impl FnMut(&K, usize)) -> K {
        let _guard = OnPanic(|| {
            self.has_panicked.store(true, Ordering::Relaxed);
            self.reader.cancellation.cancel();
        });
        let mut in_hand = ChunkInHand::default();
        let mut assigned = self.choose(None);
        while let Some(input) =
            assigned.filter(|&input| !self.has_panicked.load(Ordering::Relaxed) && !self.error.ends(input))
        {
            let Taken::Chunk(taken) = self.reader.take(input, &mut in_hand, |_| true) else {
                assigned = self.choose(assigned);
                continue;
            };
            let done = taken.and_then(|()| {
                after_read(&kernel, in_hand.chunk.records.len());
                in_hand.run(&mut kernel)
            });
            match done {
                Ok(done) => {
                    self.reader.inputs[input].count_lines(in_hand.number, done.lines);
                    self.records.fetch_add(done.records, Ordering::Relaxed);
                }
                Err(error) => {
                    self.error.offer(input, in_hand.number, error);
                    // Only a stream heeds this, and no later input is opened before a stream has ended.
                    self.reader.cancellation.cancel();
                }
            }
        }
        kernel
    }

    /// The next input for a thread whose last has ended. It is never an earlier one, so a kernel's chunks rise.
    fn choose(&self, ended: Option<usize>) -> Option<usize> {
        let Assignments { unopened, open } = &mut *lock(&self.assignments);
        ended.and_then(|input| open.remove(&input));
        let emptiest = open.range(ended.unwrap_or(0)..).min_by_key(|(_, threads)| **threads).map(|(&input, _)| input);
        // There is no way back, so moving on pays only if there is about as much to do ahead.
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
