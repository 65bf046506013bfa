//! The work that a pipeline does on each chunk.

use super::reader::CurrentChunk;
use crate::error::Result;
use crate::record::Batch;

/// The work that one thread does on chunks of input. Each thread has its own kernel, and chunks are independent.
pub(crate) trait Kernel: Send + Sized {
    /// Whether the kernel accepts a chunk of this length. [`parallel`](super::Pipeline::parallel) asks in input order.
    /// On false, the run ends once the chunks in progress are done, and the chunk stays unread for a later run.
    fn admits(&mut self, _chunk_len: usize) -> bool {
        true
    }

    /// Called before a chunk's first batch. `order` is higher for a chunk that comes later in the inputs, and each
    /// kernel gets its chunks in rising order.
    fn start_chunk(&mut self, _order: u64) {}

    /// Works on one batch. On an error, the records before the bad one must have been processed.
    fn process(&mut self, batch: Batch) -> Result<()>;

    /// Called after a chunk's last batch, even if that batch failed. `data` is the buffer that the chunk's batches
    /// pointed into.
    fn end_chunk(&mut self, _data: &[u8]) -> Result<()> {
        Ok(())
    }

    /// Makes a kernel for another thread. None if that is not possible yet; the pipeline asks again after the next
    /// chunk.
    fn fork(&self) -> Option<Self>;
}

/// How many records and input lines of a chunk have been processed.
#[derive(Clone, Copy, Default)]
pub(super) struct Processed {
    pub records: u64,
    pub lines: u64,
}

impl CurrentChunk {
    /// Calls `each` for every batch of the chunk, with the counts before that batch, and whether it may be the last.
    /// Returns the chunk's totals. The record index of an error counts lines from the chunk's start.
    pub fn scan(&mut self, mut each: impl FnMut(Batch, Processed, bool) -> Result<()>) -> Result<Processed> {
        let mut done = Processed::default();
        let end = self.chunk.records.end;
        let Some((_, scanner)) = &mut self.scanner else { return Ok(done) };
        while let Some((batch, fault)) = scanner.next(&mut self.chunk) {
            let result = match batch.lines.ends.last() {
                Some(&last) => each(batch, done, fault.is_err() || last as usize + b"\r\n".len() >= end),
                None => Ok(()),
            };
            result.and(fault).map_err(|error| match error.record() {
                Some(record) => error.at_record(done.lines as usize + batch.lines_before(record)),
                None => error,
            })?;
            done.records += batch.len() as u64;
            done.lines += batch.lines_before(batch.len()) as u64;
        }
        Ok(done)
    }

    pub fn run(&mut self, kernel: &mut impl Kernel) -> Result<Processed> {
        kernel.start_chunk(self.order());
        let scanned = self.scan(|batch, _, _| kernel.process(batch));
        let ended = kernel.end_chunk(&self.chunk.data);
        scanned.and_then(|done| ended.map(|()| done))
    }
}
