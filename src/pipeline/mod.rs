//! Runs work over the chunks of a source, on one thread or several.
//!
//! However it is run, the error that comes out is the first in input order.

mod cursor;
mod kernel;
mod ordered;
mod per_input;
mod reader;
mod source;
#[cfg(test)]
mod tests;
mod threads;
mod unordered;

pub(crate) use cursor::Cursor;
pub(crate) use kernel::Kernel;
pub(crate) use reader::input_of;
pub(crate) use source::Source;

use self::reader::{ChunkInHand, SharedReader, Taken};
use crate::error::Result;
use crate::format::ReadPlan;
use crate::io::Monitor;
use crate::record::{Batch, Header};

/// Where in the inputs a batch starts.
#[derive(Default)]
pub(crate) struct Position {
    pub input: usize,
    pub name: String,
    pub line: u64,
    /// The records that have been read.
    pub records: u64,
}

/// One pass over a [`Source`]. One way of running may take over from another that a kernel has ended.
pub(crate) struct Pipeline<'a> {
    reader: SharedReader<'a>,
    pub monitor: &'a dyn Monitor,
    /// The most threads to use, if not one for each core.
    threads: Option<usize>,
    /// A further bound, for a stage whose threads each need much memory.
    pub thread_limit: usize,
    /// The memory in which [`Pipeline::parallel`] may decompress later files before their turn.
    pub read_ahead: usize,
    pub position: Position,
}

impl<'a> Pipeline<'a> {
    /// A `read_ahead` for a stage that has no budget to keep to.
    pub const READ_AHEAD: usize = 64 << 20;

    pub fn plan(&self) -> &ReadPlan {
        &self.reader.plan
    }

    /// The first input's header, if the inputs have headers and are not all blank.
    pub fn header(&self) -> Result<Option<&Header>> {
        self.reader.first_header()
    }

    /// The same, if it is to be written above the output.
    pub fn output_header(&self) -> Result<Option<&Header>> {
        Ok(self.header()?.filter(|_| self.plan().options().passes_header_on))
    }

    /// After a pass: the columns of the first header that an input lacks. None if the input has no header.
    pub fn absent_columns(&self, input: usize) -> Option<&[usize]> {
        self.reader.inputs[input].absent_columns.get().map(Vec::as_slice)
    }

    pub fn input_count(&self) -> usize {
        self.reader.inputs.len()
    }

    /// The most threads that a run will have.
    pub fn most_threads(&self) -> usize {
        source::threads_or_cores(self.threads).min(self.thread_limit).max(1)
    }

    /// Hands over each batch on this thread, with its position and whether a wait for more input may follow.
    pub fn serial(&mut self, mut each: impl FnMut(Batch, &Position, bool) -> Result<()>) -> Result<()> {
        let mut in_hand = ChunkInHand::default();
        (0..self.reader.inputs.len())
            .try_for_each(|input| read_whole(&self.reader, input, &mut in_hand, &mut self.position, &mut each))
    }

    /// Runs `kernel` and its forks over the chunks, and returns them all, the original first.
    ///
    /// `commit` sees each kernel after each of its chunks, one at a time and in input order, up to
    /// and including the first chunk that fails.
    pub fn parallel<K: Kernel>(
        &mut self,
        kernel: K,
        commit: impl FnMut(&mut K) -> Result<()> + Send,
    ) -> Result<Vec<K>> {
        let (kernels, records) = ordered::run(self, kernel, commit)?;
        self.position.records += records;
        Ok(kernels)
    }

    /// As [`Pipeline::parallel`] with nothing to commit, so no thread waits for another's chunk, and several
    /// files are read and decompressed at once. After an error, kernels may have seen records that follow it.
    pub fn unordered<K: Kernel>(&mut self, kernel: K) -> Result<Vec<K>> {
        let (kernels, records) = unordered::run(self, kernel)?;
        self.position.records += records;
        Ok(kernels)
    }

    /// As [`Pipeline::serial`] on several files at once. Each is read whole by one thread, and each thread
    /// takes its files in order and has a state of its own.
    pub fn each_input<S: Send>(
        &mut self,
        new_state: impl Fn() -> S + Sync,
        each: impl Fn(&mut S, Batch, &Position) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        let (states, records) = per_input::run(self, new_state, each)?;
        self.position.records += records;
        Ok(states)
    }
}

/// Reads what is left of one input.
fn read_whole(
    reader: &SharedReader,
    input: usize,
    in_hand: &mut ChunkInHand,
    position: &mut Position,
    mut each: impl FnMut(Batch, &Position, bool) -> Result<()>,
) -> Result<()> {
    let shared = &reader.inputs[input];
    (position.input, position.name) = (input, shared.name.clone());
    while let Taken::Chunk(taken) = reader.take(input, in_hand, |_| true) {
        let first_line = shared.first_line();
        let first_record = position.records;
        let scan = |()| {
            in_hand.scan(|batch, before, is_last| {
                (position.line, position.records) = (first_line + before.lines, first_record + before.records);
                each(batch, position, is_last)
            })
        };
        let done = taken.and_then(scan).map_err(|error| shared.locate(error))?;
        shared.count_lines(in_hand.number, done.lines);
        position.records = first_record + done.records;
    }
    Ok(())
}
