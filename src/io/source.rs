//! The one reader: a list of inputs as a stream of chunks, without byte-order marks and headers.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::atomic::{AtomicBool, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Monitor;
use super::chunk::{CHUNK_SIZE, Chunk, ChunkReader, ReadError};
use crate::error::show::{escape, quote, size};
use crate::error::{Error, Result};
use crate::record::{KeyRule, first_line};

pub(crate) type Reader<'a> = Box<dyn Read + Send + 'a>;

/// An input that is opened when its turn comes, so that there can be any number of them.
pub(crate) struct Input<'a> {
    /// Safe to print.
    pub name: String,
    pub open: Box<dyn FnOnce() -> Result<Reader<'a>> + Send + 'a>,
}

impl<'a> Input<'a> {
    pub fn from_reader(name: &str, reader: impl Read + Send + 'a) -> Self {
        Self { name: escape(name.as_bytes()), open: Box::new(|| Ok(Box::new(reader))) }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct SourceOptions {
    pub rule: KeyRule,
    pub header: bool,
    /// Takes a byte-order mark for part of the first key.
    pub raw: bool,
    pub warn_of_csv: bool,
    pub max_line: usize,
    pub chunk_size: usize,
}

impl SourceOptions {
    pub const DEFAULT_MAX_LINE: usize = 64 << 20;
    /// Positions in a chunk have 32 bits, and Java's own lengths 31.
    pub const LARGEST_MAX_LINE: usize = 1 << 30;
}

impl Default for SourceOptions {
    fn default() -> Self {
        let (rule, max_line) = (KeyRule::default(), Self::DEFAULT_MAX_LINE);
        Self { rule, header: false, raw: false, warn_of_csv: false, max_line, chunk_size: CHUNK_SIZE }
    }
}

pub(crate) fn starts_with_bom(bytes: &[u8]) -> bool {
    matches!(bytes, [0xef, 0xbb, 0xbf, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}

pub(crate) struct Source<'a> {
    pub options: SourceOptions,
    monitor: &'a dyn Monitor,
    inputs: std::iter::Enumerate<std::vec::IntoIter<Input<'a>>>,
    current: Option<(String, ChunkReader<Reader<'a>>)>,
    header: Option<Vec<u8>>,
    /// A chunk that was read to get at the header.
    read_ahead: Option<Chunk>,
}

impl<'a> Source<'a> {
    pub fn new(inputs: Vec<Input<'a>>, options: SourceOptions, monitor: &'a dyn Monitor) -> Self {
        Self { options, monitor, inputs: inputs.into_iter().enumerate(), current: None, header: None, read_ahead: None }
    }

    /// The first input's header, if they have headers and are not all empty.
    pub fn header(&mut self) -> Result<Option<&[u8]>> {
        if self.options.header && self.header.is_none() {
            let mut chunk = Chunk::default();
            let filled = self.fill(&mut chunk, &AtomicBool::new(false));
            let located = |error: Error| match &chunk.opens {
                Some((_, name, line)) if error.record().is_some() => error.at_line(name, *line),
                _ => error,
            };
            if filled.map_err(located)? {
                self.read_ahead = Some(chunk);
            }
        }
        Ok(self.header.as_deref())
    }

    /// False at the end of the last input. An error may point at record 0 of the chunk.
    pub fn fill(&mut self, chunk: &mut Chunk, cancelled: &AtomicBool) -> Result<bool> {
        if let Some(read_ahead) = self.read_ahead.take() {
            *chunk = read_ahead;
            return Ok(true);
        }
        chunk.opens = None;
        loop {
            if self.current.is_none() && !self.open_next(chunk)? {
                return Ok(false);
            }
            if !self.read(chunk, cancelled)? {
                self.current = None;
                if cancelled.load(Ordering::Relaxed) {
                    return Ok(false);
                }
            } else if chunk.opens.is_none() || !self.options.header || self.take_header(chunk) {
                self.check_for_csv(chunk);
                self.monitor.progress("reading");
                return Ok(true);
            }
        }
    }

    fn open_next(&mut self, chunk: &mut Chunk) -> Result<bool> {
        let Some((index, Input { name, open })) = self.inputs.next() else { return Ok(false) };
        let reader =
            if self.options.raw { open()? } else { without_bom(open()?).map_err(|error| read_error(&name, error))? };
        chunk.opens = Some((index, name.clone(), 1));
        self.current = Some((name, ChunkReader::new(reader, self.options.chunk_size, self.options.max_line)));
        Ok(true)
    }

    fn read(&mut self, chunk: &mut Chunk, cancelled: &AtomicBool) -> Result<bool> {
        let Some((name, reader)) = &mut self.current else { return Ok(false) };
        reader.fill(chunk, cancelled).map_err(|error| match error {
            ReadError::Io(error) => read_error(name, error),
            ReadError::LineTooLong => {
                let limit = self.options.max_line;
                let (start, limit) = (quote(&chunk.data[chunk.lines.start..][..limit.min(30)]), size(limit));
                Error::data(format!(
                    "the line that starts {start} is longer than {limit}; if this is text, raise --max-line"
                ))
                .at_record(0)
            }
        })
    }

    /// Cuts the first line that is not blank off the chunk. False if all of it was blank.
    fn take_header(&mut self, chunk: &mut Chunk) -> bool {
        let Some((_, name, line_number)) = &mut chunk.opens else { return true };
        while let Some((line, rest)) = first_line(&chunk.data[chunk.lines.clone()]) {
            chunk.lines.start = chunk.lines.end - rest.len();
            *line_number += 1;
            if !self.options.rule.is_blank(line) {
                let first = self.header.get_or_insert_with(|| line.to_vec());
                if first != line {
                    self.monitor.warn(Error::data(format!(
                        "{name}: the header {} differs from the first, {}",
                        quote(line),
                        quote(first)
                    )));
                }
                return true;
            }
        }
        false
    }

    /// Key-only lines are legal, so a file with the wrong separator can only be guessed at.
    fn check_for_csv(&mut self, chunk: &Chunk) {
        let (rule, mut rest) = (&self.options.rule, &chunk.data[chunk.lines.clone()]);
        if rest.is_empty() || !std::mem::take(&mut self.options.warn_of_csv) {
            return;
        }
        let lines = std::iter::from_fn(|| {
            let (line, after) = first_line(rest)?;
            rest = after;
            Some(line)
        });
        let sample: Vec<_> = lines.take(100).filter(|line| !rule.is_blank(line)).collect();
        if let Some(found) = sample.last().and_then(|line| rule.csv_separator(line))
            && sample.iter().all(|line| rule.separator.find(line).is_none())
            && 3 * sample.iter().filter(|line| line.contains(&found)).count() >= 2 * sample.len()
            && let Some((name, _)) = &self.current
        {
            let (separator, found) = (quote(rule.separator.bytes()), escape(&[found]));
            self.monitor.warn(Error::data(format!(
                "{name} looks like CSV: its lines have no {separator}, so each is all key; use --separator '{found}' to split them"
            )));
        }
    }
}

fn without_bom(reader: Reader<'_>) -> io::Result<Reader<'_>> {
    let mut reader = BufReader::with_capacity(4, reader);
    let first = loop {
        match reader.fill_buf() {
            Ok(bytes) => break bytes.first().copied(),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    };
    // The decoder waits for three bytes, which would hold up a slow producer's short first line.
    Ok(match first {
        None => Box::new(io::empty()),
        Some(0xef | 0xfe | 0xff) => {
            Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader))
        }
        Some(_) => Box::new(reader),
    })
}

/// Invalid data is how a decompressor reports a damaged file.
pub(crate) fn read_error(name: &str, error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::InvalidData => {
            error.downcast().unwrap_or_else(|other| Error::data(other.to_string())).about(name)
        }
        _ => Error::io(format_args!("read {name}"), error),
    }
}
