//! The work that a pipeline does on each chunk.

use super::reader::ChunkInHand;
use crate::error::Result;
use crate::record::Batch;

/// Work on chunks that do not depend on each other.
pub(crate) trait Kernel: Send + Sized {
    /// Asked by [`parallel`](super::Pipeline::parallel) in input order, before the next chunk is read. False leaves the chunk unread
    /// and ends the run, once the chunks under way are done.
    fn admits(&mut self, _chunk_len: usize) -> bool {
        true
    }

    /// `order` rises with a chunk's place in the inputs, and from each of a kernel's chunks to its next.
    fn start_chunk(&mut self, _order: u64) {}

    /// On an error, the records before the one at fault have been dealt with.
    fn process(&mut self, batch: Batch) -> Result<()>;

    /// Called after a chunk's last batch, also if that failed. The batches' lines are still in `data`.
    fn end_chunk(&mut self, _data: &[u8]) -> Result<()> {
        Ok(())
    }

    /// A kernel for another thread, if there can be one yet.
    fn fork(&self) -> Option<Self>;
}

/// How much of a chunk has been dealt with.
#[derive(Clone, Copy, Default)]
pub(super) struct Done {
    pub records: u64,
    pub lines: u64,
}

impl ChunkInHand {
    /// Hands over each batch, with what came before it and whether it may be the last. An error counts lines
    /// from the chunk's start.
    pub fn scan(&mut self, mut each: impl FnMut(Batch, Done, bool) -> Result<()>) -> Result<Done> {
        let mut done = Done::default();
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

    pub fn run(&mut self, kernel: &mut impl Kernel) -> Result<Done> {
        kernel.start_chunk(self.order());
        let scanned = self.scan(|batch, _, _| kernel.process(batch));
        let ended = kernel.end_chunk(&self.chunk.data);
        scanned.and_then(|done| ended.map(|()| done))
    }
}
