//! Lets a caller pull batches one at a time. The other ways to run a pipeline push them to a callback.

use super::Pipeline;
use super::reader::{CurrentChunk, Taken};
use crate::error::{Error, Result};
use crate::record::Batch;

/// A pull-style reader over the first input of a pipeline.
pub(crate) struct Cursor<'a> {
    pipeline: Pipeline<'a>,
    current: CurrentChunk,
    /// How many lines of the current chunk have been returned in batches so far.
    lines: usize,
    /// An error that follows the last batch returned. The next call reports it.
    fault: Option<Error>,
}

impl<'a> Cursor<'a> {
    pub fn new(pipeline: Pipeline<'a>) -> Self {
        Self { pipeline, current: CurrentChunk::default(), lines: 0, fault: None }
    }

    /// The buffer that the last batch's positions point into.
    pub fn data(&self) -> &[u8] {
        &self.current.chunk.data
    }

    /// Calls `keep` with the next batch, which may be empty. Returns false at the end of the input. If `keep` fails, or
    /// a bad record follows the batch, the next call returns that error.
    pub fn advance(&mut self, keep: impl FnOnce(Batch) -> Result<()>) -> Result<bool> {
        let reader = &self.pipeline.reader;
        let shared = &self.pipeline.reader.inputs[0];
        if let Some(error) = self.fault.take() {
            return Err(shared.locate(error));
        }
        loop {
            if let Some((_, scanner)) = &mut self.current.scanner {
                if let Some((batch, fault)) = scanner.next(&mut self.current.chunk) {
                    self.fault = keep(batch).and(fault).err().map(|error| error.after_records(self.lines));
                    self.lines += batch.lines_before(batch.len());
                    return Ok(true);
                }
                shared.count_lines(self.current.number, std::mem::take(&mut self.lines) as u64);
            }
            match reader.take(0, &mut self.current, |_| true) {
                Taken::Chunk(taken) => taken.map_err(|error| shared.locate(error))?,
                Taken::Refused | Taken::Ended => {
                    self.current.scanner = None;
                    return Ok(false);
                }
            }
        }
    }
}
