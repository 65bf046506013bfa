//! Runs work over the chunks of a source, on one thread or several.
//!
//! Whichever way it runs, the error that it returns is the first in input order.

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
pub(crate) use source::{Source, threads_or_cores};

use self::reader::{CurrentChunk, SharedReader, Taken};
use crate::error::Result;
use crate::format::ReadPlan;
use crate::io::Monitor;
use crate::record::{Batch, Header};

/// Where in the inputs the current batch starts.
#[derive(Default)]
pub(crate) struct Position {
    pub input: usize,
    pub name: String,
    pub line: u64,
    /// How many records have been read so far, from all inputs.
    pub records: u64,
}

/// One pass over a [`Source`]. If a kernel ends a run early, another run on the same pipeline continues from there.
pub(crate) struct Pipeline<'a> {
    reader: SharedReader<'a>,
    pub monitor: &'a dyn Monitor,
    /// The most threads to use. None means one for each core.
    threads: Option<usize>,
    /// A further limit on the threads, which a stage sets if each thread needs much memory.
    pub thread_limit: usize,
    /// How much memory [`Pipeline::parallel`] may use to decompress later files ahead of time.
    pub read_ahead: usize,
    pub position: Position,
}

impl<'a> Pipeline<'a> {
    /// The value of `read_ahead` for a stage that has no memory budget.
    pub const READ_AHEAD: usize = 64 << 20;

    pub fn plan(&self) -> &ReadPlan {
        &self.reader.plan
    }

    /// The header of the first input that is not blank. None if headers are off, or all inputs are blank.
    pub fn header(&self) -> Result<Option<&Header>> {
        self.reader.first_header()
    }

    /// The header to write above the output. None if there is no header, or the options say not to pass it on.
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

    /// Calls `each` for every batch, in order, on this thread. Its last argument says that the next read may block, so
    /// that the caller can flush its output first.
    pub fn serial(&mut self, mut each: impl FnMut(Batch, &Position, bool) -> Result<()>) -> Result<()> {
        let mut current = CurrentChunk::default();
        (0..self.reader.inputs.len())
            .try_for_each(|input| read_whole(&self.reader, input, &mut current, &mut self.position, &mut each))
    }

    /// Runs `kernel` and its forks over the chunks, on several threads. Returns all the kernels, the original first.
    ///
    /// After a kernel has finished a chunk, `commit` is called with it. Those calls come one at a time and in input
    /// order. The first chunk that fails is still committed, and no later one is.
    pub fn parallel<K: Kernel>(
        &mut self,
        kernel: K,
        commit: impl FnMut(&mut K) -> Result<()> + Send,
    ) -> Result<Vec<K>> {
        let (kernels, records) = ordered::run(self, kernel, commit)?;
        self.position.records += records;
        Ok(kernels)
    }

    /// Like [`Pipeline::parallel`], but without `commit`. No thread waits for another's chunk, and several files are
    /// read and decompressed at once. On an error, kernels may already have seen records that come after it.
    pub fn unordered<K: Kernel>(&mut self, kernel: K) -> Result<Vec<K>> {
        let (kernels, records) = unordered::run(self, kernel)?;
        self.position.records += records;
        Ok(kernels)
    }

    /// Like [`Pipeline::serial`], but reads several inputs at once. One thread reads all of an input. Each thread has
    /// its own state from `new_state`, and takes its inputs in rising order. Returns all the states.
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

/// Reads the rest of one input on this thread, and keeps `position` up to date for `each`.
fn read_whole(
    reader: &SharedReader,
    input: usize,
    current: &mut CurrentChunk,
    position: &mut Position,
    mut each: impl FnMut(Batch, &Position, bool) -> Result<()>,
) -> Result<()> {
    let shared = &reader.inputs[input];
    (position.input, position.name) = (input, shared.name.clone());
    while let Taken::Chunk(taken) = reader.take(input, current, |_| true) {
        let first_line = shared.first_line();
        let first_record = position.records;
        let scan = |()| {
            current.scan(|batch, before, is_last| {
                (position.line, position.records) = (first_line + before.lines, first_record + before.records);
                each(batch, position, is_last)
            })
        };
        let done = taken.and_then(scan).map_err(|error| shared.locate(error))?;
        shared.count_lines(current.number, done.lines);
        position.records = first_record + done.records;
    }
    Ok(())
}
