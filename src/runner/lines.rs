//! Reads lines one at a time, with their byte offsets and with any delimiter, as Hadoop's `LineReader` does.
//! Input formats need both, and our own reader of records has neither.

use std::io::{self, BufRead};

use crate::error::show::size;
use crate::task::stream::LONGEST_LINE;

pub(super) struct OffsetLines<'a, R> {
    reader: R,
    /// None stands for LF, CR and CRLF.
    delimiter: Option<&'a [u8]>,
    /// The line that was read last, without its end.
    pub line: Vec<u8>,
    /// Where the next one starts.
    pub offset: u64,
}

impl<'a, R: BufRead> OffsetLines<'a, R> {
    pub fn new(reader: R, delimiter: Option<&'a [u8]>, offset: u64) -> Self {
        Self { reader, delimiter, line: Vec::new(), offset }
    }

    /// Reads the next line. Returns false at the end of the input.
    pub fn advance(&mut self) -> io::Result<bool> {
        self.line.clear();
        loop {
            let buffer = self.reader.fill_buf()?;
            if buffer.is_empty() {
                return Ok(!self.line.is_empty());
            }
            let found = match self.delimiter.and_then(<[u8]>::last) {
                Some(&last) => memchr::memchr(last, buffer),
                None => memchr::memchr2(b'\n', b'\r', buffer),
            };
            let taken = found.map_or(buffer.len(), |at| at + 1);
            self.line.extend_from_slice(&buffer[..taken]);
            self.consume(taken);
            if self.line.len() > LONGEST_LINE {
                let problem = format!("a line is longer than {}", size(LONGEST_LINE));
                return Err(io::Error::new(io::ErrorKind::InvalidData, problem));
            }
            match (found, self.delimiter) {
                (Some(_), None) => {
                    if self.line.pop() == Some(b'\r') && self.reader.fill_buf()?.first() == Some(&b'\n') {
                        self.consume(1);
                    }
                    return Ok(true);
                }
                (Some(_), Some(delimiter)) if self.line.ends_with(delimiter) => {
                    self.line.truncate(self.line.len() - delimiter.len());
                    return Ok(true);
                }
                _ => {}
            }
        }
    }

    fn consume(&mut self, bytes: usize) {
        self.reader.consume(bytes);
        self.offset += bytes as u64;
    }
}
