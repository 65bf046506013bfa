//! Reads whole lines, a buffer at a time.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::simd::slices::PADDING;

/// With its output, a chunk stays in a core's own cache.
pub(crate) const CHUNK_SIZE: usize = 128 << 10;
const ALIGNMENT: usize = 64;

/// Whole lines of one input, each with its terminator, and padding after the last.
#[derive(Default)]
pub(crate) struct Chunk {
    pub data: Vec<u8>,
    pub lines: Range<usize>,
    /// If the chunk opens an input: the input's index and name, and the number of its first line.
    pub opens: Option<(usize, String, u64)>,
}

pub(super) enum ReadError {
    Io(io::Error),
    LineTooLong,
}

pub(super) struct ChunkReader<R> {
    reader: R,
    chunk_size: usize,
    max_line: usize,
    /// Read, but not yet handed out.
    pending: Vec<u8>,
    /// The last chunk ended in a CR, whose LF may be still to come.
    after_cr: bool,
    finished: bool,
}

impl<R: Read> ChunkReader<R> {
    pub fn new(reader: R, chunk_size: usize, max_line: usize) -> Self {
        Self { reader, chunk_size, max_line, pending: Vec::new(), after_cr: false, finished: false }
    }

    /// Returns as soon as it has a whole line, so that a slow producer's records go on at once.
    /// False at the end of the input, or if a read is interrupted once `cancelled` is set.
    pub fn fill(&mut self, chunk: &mut Chunk, cancelled: &AtomicBool) -> Result<bool, ReadError> {
        let data = &mut chunk.data;
        if data.len() < 2 * self.chunk_size || data.len() > 4 * self.chunk_size + PADDING {
            // Zeroed pages cost nothing until they are used, so a small input stays cheap.
            *data = vec![0; 2 * self.chunk_size + PADDING];
        }
        grow(data, self.pending.len() + ALIGNMENT);
        // On some processors the kernel's copy is three times as slow to an unaligned address.
        let start = data[self.pending.len()..].as_ptr().align_offset(ALIGNMENT);
        let mut filled = start + self.pending.len();
        data[start..filled].copy_from_slice(&self.pending);
        self.pending.clear();
        chunk.lines = start..start;
        let end = loop {
            if self.finished {
                data[filled] = b'\n';
                chunk.lines.end = filled + 1;
                return Ok(filled > start);
            }
            // Never holding more than the limit makes it exact, wherever the reads fall.
            if filled - start > self.max_line {
                return Err(ReadError::LineTooLong);
            }
            let window = filled..(filled + self.chunk_size).min(start + self.max_line + 1);
            grow(data, window.end);
            let mut count = match self.reader.read(&mut data[window]) {
                Ok(count) => count,
                Err(error) if error.kind() != io::ErrorKind::Interrupted => return Err(ReadError::Io(error)),
                Err(_) if cancelled.load(Ordering::Relaxed) => return Ok(false),
                Err(_) => continue,
            };
            self.finished = count == 0;
            if std::mem::take(&mut self.after_cr) && count > 0 && data[start] == b'\n' {
                data.copy_within(start + 1..start + count, start);
                count -= 1;
            }
            filled += count;
            if let Some(last) = memchr::memrchr2(b'\n', b'\r', &data[filled - count..filled]) {
                break filled - count + last + 1;
            }
        };
        self.pending.extend_from_slice(&data[end..filled]);
        self.after_cr = end == filled && data[end - 1] == b'\r';
        chunk.lines.end = end;
        Ok(true)
    }
}

fn grow(data: &mut Vec<u8>, len: usize) {
    if data.len() < len + PADDING {
        data.resize(len + PADDING, 0);
    }
}
