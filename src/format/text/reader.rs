//! Cuts a text into chunks of whole lines, or of whole CSV records.

use super::{Dialect, quotes};
use crate::error::cause::ReadFault;
use crate::error::show::{quote, size};
use crate::error::{Error, Result};
use crate::io::{Chunk, ChunkReader, Filled, Limits, Reader, read_error};
use crate::record::{count_line_ends, first_line};
use crate::simd::{CsvCutter, Isa};

pub(super) struct TextReader<'a> {
    pub name: String,
    chunks: ChunkReader<Reader<'a>>,
    /// Whether the last chunk ended in a CR. An LF at the start of the next chunk then belongs to that line end.
    after_cr: bool,
    /// Whether Spark's backslash escapes are rewritten. Rewriting cannot be undone, so it is off until the dialect is
    /// known.
    pub rewrites_escapes: bool,
}

impl<'a> TextReader<'a> {
    pub fn new(name: String, reader: Reader<'a>) -> Self {
        Self { name, chunks: ChunkReader::new(reader), after_cr: false, rewrites_escapes: false }
    }

    /// Fills `chunk` with one or more whole records, each with its line end. Returns false at the end of the input.
    /// Without a dialect, quotes are ignored and each line is a record.
    pub fn fill(&mut self, chunk: &mut Chunk, dialect: Option<&Dialect>, isa: Isa, limits: Limits) -> Result<bool> {
        let csv_separator = dialect.filter(|dialect| dialect.is_csv).map(|dialect| dialect.separator.bytes()[0]);
        loop {
            let mut csv = csv_separator.map(CsvCutter::new);
            let mut open_quote = None;
            let mut has_odd_quotes = false;
            let filled = self.chunks.fill(chunk, limits, |text, seen| {
                let Some(csv) = &mut csv else {
                    return memchr::memrchr2(b'\n', b'\r', &text[seen..]).map_or(0, |last| seen + last + 1);
                };
                let whole;
                (whole, open_quote, has_odd_quotes) = csv.cut(isa, text);
                whole
            });
            let filled = filled.map_err(|error| read_error(&self.name, error))?;
            let text = &chunk.data[chunk.records.clone()];
            if let Some(separator) =
                csv_separator.filter(|_| self.rewrites_escapes && (has_odd_quotes || filled != Filled::Records))
                && let Some(rewritten) = quotes::double_escaped_quotes(text, separator)
            {
                self.chunks.unread(&rewritten);
                continue;
            }
            match (filled, open_quote) {
                (Filled::Ended, _) => return Ok(false),
                (Filled::Records, _) => {}
                (Filled::Unfinished, None) => {
                    chunk.data[chunk.records.end] = b'\n';
                    chunk.records.end += 1;
                }
                (Filled::Unfinished, Some(at)) => return Err(unclosed(text, at, "is never closed")),
                (Filled::TooLong, Some(at)) => {
                    let problem = format!("is not closed within {}", size(limits.max_record));
                    return Err(unclosed(text, at, &problem).because(ReadFault::LongQuote));
                }
                (Filled::TooLong, None) => return Err(line_too_long(text, limits.max_record).at_record(0)),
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

    /// Puts back `records`, which must be the end of the last chunk, so that the next `fill` returns them again.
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

/// The error for a line that exceeds `limit`. `line` must hold at least `limit` bytes of it.
pub(crate) fn line_too_long(line: &[u8], limit: usize) -> Error {
    let start = quote(&line[..limit.min(30)]);
    let limit = size(limit);
    Error::data(format!("the line that starts {start} is longer than {limit}")).because(ReadFault::LongLine)
}
