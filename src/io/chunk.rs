//! Reads whole records, a buffer at a time.

use std::io::{self, Read};
use std::ops::Range;

use crate::simd::slices::PADDING;

const ALIGNMENT: usize = 64;

/// Whole records of one input, and padding after the last.
#[derive(Default)]
pub(crate) struct Chunk {
    pub data: Vec<u8>,
    /// The records that have not been scanned yet.
    pub records: Range<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// How much is read at a time.
    pub chunk_size: usize,
    /// The longest record, without the last byte of its terminator.
    pub max_record: usize,
    /// Whether to wait for all of `chunk_size`, and not only for a record.
    pub fills: bool,
}

/// What is in a chunk's `records`.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Filled {
    Records,
    /// The start of a record, with which the input ended.
    Unfinished,
    /// The start of a record that is over the limit.
    TooLong,
    /// Nothing: the input has ended.
    Ended,
}

pub(crate) struct ChunkReader<R> {
    reader: R,
    /// Read, but not yet handed out.
    pending: Vec<u8>,
    finished: bool,
}

impl<R: Read> ChunkReader<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, pending: Vec::new(), finished: false }
    }

    /// Gives back the end of the last chunk, to start the next.
    pub fn unread(&mut self, bytes: &[u8]) {
        self.pending.splice(..0, bytes.iter().copied());
    }

    /// Returns as soon as it has a whole record, so that a slow producer's records go on at once.
    ///
    /// `cut` gives the length of the whole records at the start of some bytes. While that is zero it is
    /// asked again with more of them, and told how many it has seen.
    pub fn fill(
        &mut self,
        chunk: &mut Chunk,
        limits: Limits,
        mut cut: impl FnMut(&[u8], usize) -> usize,
    ) -> io::Result<Filled> {
        let start = self.start_with_pending(&mut chunk.data, limits.chunk_size);
        let mut filled = start + std::mem::take(&mut self.pending).len();
        let mut seen = 0;
        // Never read past the limit, so that whether a record is too long does not depend on the sizes of the reads.
        let limit = start + limits.max_record + 1;
        if limits.fills {
            let wanted = (filled + limits.chunk_size).min(limit);
            while filled < wanted && !self.finished {
                filled += self.read(&mut chunk.data, filled..wanted)?;
            }
        }
        loop {
            let whole = cut(&chunk.data[start..filled], seen);
            chunk.records = start..filled;
            if whole > 0 {
                chunk.records.end = start + whole;
                self.pending.extend_from_slice(&chunk.data[start + whole..filled]);
                return Ok(Filled::Records);
            } else if self.finished {
                return Ok(if filled > start { Filled::Unfinished } else { Filled::Ended });
            } else if filled >= limit {
                return Ok(Filled::TooLong);
            }
            seen = filled - start;
            filled += self.read(&mut chunk.data, filled..(filled + limits.chunk_size).min(limit))?;
        }
    }

    /// Copies the pending bytes into a buffer of a fitting size, and returns where they start.
    fn start_with_pending(&self, data: &mut Vec<u8>, chunk_size: usize) -> usize {
        if data.len() < 2 * chunk_size || data.len() > 8 * chunk_size + PADDING {
            // Zeroed pages cost nothing until they are used, so a small input stays cheap.
            *data = vec![0; 2 * chunk_size + PADDING];
        }
        grow(data, self.pending.len() + ALIGNMENT);
        // On some processors the kernel's copy is three times as slow to an unaligned address.
        let start = data[self.pending.len()..].as_ptr().align_offset(ALIGNMENT);
        data[start..][..self.pending.len()].copy_from_slice(&self.pending);
        start
    }

    fn read(&mut self, data: &mut Vec<u8>, window: Range<usize>) -> io::Result<usize> {
        grow(data, window.end);
        let count = self.reader.read(&mut data[window])?;
        self.finished = count == 0;
        Ok(count)
    }
}

/// Leaves room for a line end that the last record may lack, and for the padding.
fn grow(data: &mut Vec<u8>, len: usize) {
    if data.len() <= len + PADDING {
        data.resize(len + 1 + PADDING, 0);
    }
}
