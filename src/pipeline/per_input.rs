//! Runs `Pipeline::each_input`. Each thread reads whole files, so it always knows the line number of a record.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::reader::CurrentChunk;
use super::threads::Helpers;
use super::{Pipeline, Position, read_whole};
use crate::error::{Error, Result};
use crate::record::Batch;
use crate::sync::FirstError;

/// Returns the states, and the number of records.
pub(super) fn run<S: Send>(
    pipeline: &Pipeline,
    new_state: impl Fn() -> S + Sync,
    each: impl Fn(&mut S, Batch, &Position) -> Result<()> + Sync,
) -> Result<(Vec<S>, u64)> {
    let reader = &pipeline.reader;
    let next = AtomicUsize::new(0);
    let first_error = FirstError::default();
    reader.first_header()?;
    let work = || {
        let mut state = new_state();
        let mut current = CurrentChunk::default();
        let mut position = Position::default();
        let inputs = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for input in inputs.take_while(|&input| input < reader.inputs.len() && !first_error.ends(input)) {
            let read = read_whole(reader, input, &mut current, &mut position, |batch, position, _| {
                if first_error.ends(input) {
                    return Err(Error::data("an earlier input has failed"));
                }
                each(&mut state, batch, position)
            });
            read.unwrap_or_else(|error| first_error.offer(input, 0, error));
        }
        (state, position.records)
    };
    let results = thread::scope(|scope| {
        let mut helpers = Helpers::new(scope, pipeline);
        let mut other_inputs = 1..reader.inputs.len();
        // One pipe's writer may be waiting for an earlier pipe to be read. So if any input has no size, count no bytes,
        // which starts no threads.
        let bytes = reader.inputs.iter().map(|shared| shared.size).sum::<Option<u64>>().unwrap_or(0);
        helpers.spawn_as_needed(bytes.try_into().unwrap_or(usize::MAX), || other_inputs.next().map(|_| work));
        helpers.join(work())
    });
    let (states, records): (_, Vec<u64>) = results.into_iter().unzip();
    first_error.take().map_or(Ok((states, records.iter().sum())), |(_, error)| Err(error))
}
