//! Batches for a caller who asks for them, where the other ways of running hand them over.

use super::Pipeline;
use super::reader::{ChunkInHand, Taken};
use crate::error::{Error, Result};
use crate::record::Batch;

/// Reads a pipeline's first input.
pub(crate) struct Cursor<'a> {
    pipeline: Pipeline<'a>,
    in_hand: ChunkInHand,
    /// How many lines of the chunk have been handed out.
    lines: usize,
    /// The error that comes after the batch that was handed out last.
    fault: Option<Error>,
}

impl<'a> Cursor<'a> {
    pub fn new(pipeline: Pipeline<'a>) -> Self {
        Self { pipeline, in_hand: ChunkInHand::default(), lines: 0, fault: None }
    }

    /// The buffer in which the last batch lies.
    pub fn data(&self) -> &[u8] {
        &self.in_hand.chunk.data
    }

    /// Shows `keep` the next batch, which may be empty. False at the end of the input.
    pub fn advance(&mut self, keep: impl FnOnce(Batch) -> Result<()>) -> Result<bool> {
        let reader = &self.pipeline.reader;
        let shared = &self.pipeline.reader.inputs[0];
        if let Some(error) = self.fault.take() {
            return Err(shared.locate(error));
        }
        loop {
            if let Some((_, scanner)) = &mut self.in_hand.scanner {
                if let Some((batch, fault)) = scanner.next(&mut self.in_hand.chunk) {
                    self.fault = keep(batch).and(fault).err().map(|error| error.after_records(self.lines));
                    self.lines += batch.lines_before(batch.len());
                    return Ok(true);
                }
                shared.count_lines(self.in_hand.number, std::mem::take(&mut self.lines) as u64);
            }
            match reader.take(0, &mut self.in_hand, |_| true) {
                Taken::Chunk(taken) => taken.map_err(|error| shared.locate(error))?,
                Taken::Refused | Taken::Ended => {
                    self.in_hand.scanner = None;
                    return Ok(false);
                }
            }
        }
    }
}
