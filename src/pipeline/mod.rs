//! Runs a kernel over the chunks of a source, on one thread or several, in order.

mod parallel;

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;

use crate::error::{Error, Result};
use crate::io::{Chunk, Input, Monitor, Source, SourceOptions};
use crate::record::{Batch, Scanner};
use crate::simd::Isa;

/// Reading and writing go one at a time, so more threads would only take memory.
const MOST_THREADS: usize = 12;

/// Work on chunks that do not depend on each other.
pub(crate) trait Kernel: Send + Sized {
    /// On an error, the records before the one at fault have been dealt with.
    fn process(&mut self, batch: Batch) -> Result<()>;

    /// Called after a chunk's last batch, also if that failed.
    fn end_chunk(&mut self, _data: &[u8]) -> Result<()> {
        Ok(())
    }

    /// A kernel for another thread, if there can be one yet.
    fn fork(&self) -> Option<Self>;
}

/// Where in the inputs the next record is.
#[derive(Default)]
pub(crate) struct Position {
    pub input: usize,
    pub name: String,
    pub line: u64,
    /// The records before it, in all inputs.
    pub records: u64,
}

impl Position {
    fn enter(&mut self, chunk: &mut Chunk) {
        if let Some(opened) = chunk.opens.take() {
            (self.input, self.name, self.line) = opened;
        }
    }

    fn advance(&mut self, records: usize) {
        self.line += records as u64;
        self.records += records as u64;
    }

    fn locate(&self, error: Error) -> Error {
        match error.record() {
            Some(index) => error.at_line(&self.name, self.line + index as u64),
            None => error,
        }
    }
}

pub(crate) struct Pipeline<'a> {
    pub source: Source<'a>,
    pub monitor: &'a dyn Monitor,
    pub isa: Isa,
    /// The most threads to use, if not one for each core.
    pub threads: Option<usize>,
    pub thread_limit: usize,
    pub position: Position,
}

impl<'a> Pipeline<'a> {
    /// It starts with one thread.
    pub fn new(inputs: Vec<Input<'a>>, options: SourceOptions, monitor: &'a dyn Monitor) -> Self {
        let source = Source::new(inputs, options, monitor);
        Self {
            source,
            monitor,
            isa: Isa::best(),
            threads: Some(1),
            thread_limit: MOST_THREADS,
            position: Position::default(),
        }
    }

    /// Hands over each batch on this thread, with its position and whether it ends a chunk.
    pub fn serial(&mut self, mut each: impl FnMut(Batch, &Position, bool) -> Result<()>) -> Result<()> {
        let mut scanner = Scanner::new(self.isa, self.source.options.rule.clone());
        let (mut chunk, position) = (Chunk::default(), &mut self.position);
        loop {
            let filled = self.source.fill(&mut chunk, &AtomicBool::new(false));
            position.enter(&mut chunk);
            if !filled.map_err(|error| position.locate(error))? {
                return Ok(());
            }
            while let Some(batch) = scanner.next(&chunk.data, &mut chunk.lines) {
                each(batch, position, chunk.lines.is_empty()).map_err(|error| position.locate(error))?;
                position.advance(batch.len());
            }
        }
    }

    /// Runs `kernel` and its forks over the chunks, and returns them all, the original first.
    ///
    /// `commit` sees each kernel after each of its chunks, one at a time and in input order, up to
    /// and including the first chunk that fails. After a break the chunks under way are still
    /// committed, and the rest stay in the source.
    pub fn parallel<K: Kernel>(
        &mut self,
        kernel: K,
        commit: impl FnMut(&mut K) -> Result<ControlFlow<()>> + Send,
    ) -> Result<Vec<K>> {
        parallel::run(self, kernel, commit)
    }
}
