//! A reader that shows any number of bytes before they are taken.

use std::io::{self, BufRead, Read};

use super::Reader;

const READ_SIZE: usize = 64 << 10;

pub(crate) struct Lookahead<'a> {
    reader: Reader<'a>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    offset: u64,
    /// Whether the end has been seen. Reading a terminal again after that would wait for a second Ctrl-D.
    finished: bool,
}

impl<'a> Lookahead<'a> {
    pub fn new(reader: Reader<'a>) -> Self {
        Self { reader, buffer: Vec::new(), start: 0, end: 0, offset: 0, finished: false }
    }

    /// How many bytes have been taken.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// What has been read and not yet taken.
    pub fn buffered(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// At least `len` bytes, or all that are left. The buffer grows only as they arrive, so a
    /// damaged length costs no more memory than the file has bytes.
    #[inline]
    pub fn peek(&mut self, len: usize) -> io::Result<&[u8]> {
        while self.end - self.start < len && !self.finished {
            self.read_more(len)?;
        }
        Ok(self.buffered())
    }

    fn read_more(&mut self, wanted: usize) -> io::Result<()> {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            self.end -= self.start;
            self.start = 0;
        }
        if self.end == self.buffer.len() {
            let len = (2 * self.end).min(wanted) + READ_SIZE;
            self.buffer.reserve_exact(len - self.end);
            self.buffer.resize(len, 0);
        }
        let count = self.reader.read(&mut self.buffer[self.end..])?;
        self.end += count;
        self.finished = count == 0;
        Ok(())
    }
}

impl From<Vec<u8>> for Lookahead<'_> {
    fn from(buffer: Vec<u8>) -> Self {
        Self { end: buffer.len(), buffer, finished: true, ..Self::new(Box::new(io::empty())) }
    }
}

impl Read for Lookahead<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.start == self.end && !self.finished {
            return self.reader.read(out).inspect(|&count| self.offset += count as u64);
        }
        self.buffered().read(out).inspect(|&count| self.consume(count))
    }
}

impl BufRead for Lookahead<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.peek(1)
    }

    #[inline]
    fn consume(&mut self, count: usize) {
        self.start += count;
        self.offset += count as u64;
    }
}
