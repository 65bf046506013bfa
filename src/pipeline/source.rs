//! Inputs that are not opened yet, with the options for reading them.

use std::thread;

use super::reader::SharedReader;
use super::{Pipeline, Position};
use crate::format::{Input, Needs, ReadPlan, SourceOptions};
use crate::io::Monitor;

/// The input of every stage. The stage calls [`Source::read`] with what it needs from the records.
pub(crate) struct Source<'a> {
    pub inputs: Vec<Input<'a>>,
    pub options: SourceOptions,
    pub monitor: &'a dyn Monitor,
    /// The most threads to use. None means one for each core.
    pub threads: Option<usize>,
}

impl<'a> Source<'a> {
    /// A source that is read on one thread.
    pub fn new(inputs: Vec<Input<'a>>, options: SourceOptions, monitor: &'a dyn Monitor) -> Self {
        Self { inputs, options, monitor, threads: Some(1) }
    }

    /// The bytes of all inputs, if they are all files that are not compressed.
    pub fn size(&self) -> Option<u64> {
        self.inputs.iter().map(|input| input.size.filter(|_| !input.is_compressed)).sum()
    }

    pub fn most_threads(&self) -> usize {
        threads_or_cores(self.threads)
    }

    /// Combines the user's options with what the stage needs, and returns a pipeline that reads accordingly. Nothing is
    /// read yet.
    pub fn read(self, needs: Needs) -> Pipeline<'a> {
        let Self { inputs, options, monitor, threads } = self;
        let reader = SharedReader::new(inputs, ReadPlan::new(options, needs), monitor);
        Pipeline { reader, monitor, threads, thread_limit: usize::MAX, read_ahead: 0, position: Position::default() }
    }
}

pub(crate) fn threads_or_cores(threads: Option<usize>) -> usize {
    threads.unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from)).max(1)
}
