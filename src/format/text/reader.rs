//! Cuts a text into chunks of whole lines, or of whole CSV records.

use crate::error::cause::ReadFault;
use crate::error::show::{quote, size};
use crate::error::{Error, Result};
use crate::format::{Format, SourceOptions};
use crate::io::{Chunk, ChunkReader, Filled, Reader, read_error};
use crate::record::{count_line_ends, first_line};
use crate::simd::CsvCutter;

pub(super) struct TextReader<'a> {
    pub name: String,
    chunks: ChunkReader<Reader<'a>>,
    /// The last chunk ended in a CR, whose LF may be still to come.
    after_cr: bool,
}

impl<'a> TextReader<'a> {
    pub fn new(name: String, reader: Reader<'a>) -> Self {
        Self { name, chunks: ChunkReader::new(reader), after_cr: false }
    }

    /// Gives at least one record, each with its line end, or false.
    pub fn fill(&mut self, chunk: &mut Chunk, format: Format, options: &SourceOptions) -> Result<bool> {
        loop {
            let (mut csv, mut open_quote) = (CsvCutter::new(options.rule.separator.bytes()[0]), None);
            let filled = self.chunks.fill(chunk, options.limits(), |text, seen| {
                if !matches!(format, Format::Csv) {
                    return memchr::memrchr2(b'\n', b'\r', &text[seen..]).map_or(0, |last| seen + last + 1);
                }
                let whole;
                (whole, open_quote) = csv.cut(options.isa, text);
                whole
            });
            let filled = filled.map_err(|error| read_error(&self.name, error))?;
            let text = &chunk.data[chunk.records.clone()];
            match (filled, open_quote) {
                (Filled::Ended, _) => return Ok(false),
                (Filled::Records, _) => {}
                (Filled::Unfinished, None) => {
                    chunk.data[chunk.records.end] = b'\n';
                    chunk.records.end += 1;
                }
                (Filled::Unfinished, Some(at)) => return Err(unclosed(text, at, "is never closed")),
                (Filled::TooLong, Some(at)) => {
                    let problem = format!("is not closed within {}", size(options.max_line));
                    return Err(unclosed(text, at, &problem).because(ReadFault::LongQuote));
                }
                (Filled::TooLong, None) => return Err(line_too_long(text, options.max_line).at_record(0)),
            }
            let ends_in_cr = chunk.data[chunk.records.end - 1] == b'\r';
            if std::mem::replace(&mut self.after_cr, ends_in_cr) && chunk.data[chunk.records.start] == b'\n' {
                chunk.records.start += 1;
            }
            if !chunk.records.is_empty() {
                return Ok(true);
            }
        }
    }

    /// Gives back the records at the end of the last chunk.
    pub fn unread(&mut self, records: &[u8]) {
        self.after_cr &= records.is_empty();
        self.chunks.unread(records);
    }
}

fn unclosed(text: &[u8], at: usize, problem: &str) -> Error {
    let cell = first_line(&text[at..]).map_or(&text[at..], |(line, _)| line);
    Error::data(format!("the quote that opens {} {problem}", quote(cell)))
        .because(ReadFault::BrokenQuotes)
        .at_record(count_line_ends(&text[..at]))
}

/// `line` has at least `limit` bytes.
pub(crate) fn line_too_long(line: &[u8], limit: usize) -> Error {
    let (start, limit) = (quote(&line[..limit.min(30)]), size(limit));
    Error::data(format!("the line that starts {start} is longer than {limit}")).because(ReadFault::LongLine)
}
