//! Where a step's records come from and go to, and how they cross a command's stdin and stdout.

use std::io::{Read, Write};

use super::class::{Classes, value_of, write_for_command};
use super::host::{WRITE_SIZE, not_passed_on};
use crate::error::Result;
use crate::format::binary::Framing as Binary;
use crate::format::{Format, Input, Needs, SourceOptions};
use crate::io::Silent;
use crate::job::settings::Framing;
use crate::pipeline::Source;
use crate::record::{Batch, KeyRule};
use crate::simd::slices::{Piece, Slices};

/// Java holds a line in one array, so no job has longer ones.
pub(crate) const LONGEST_LINE: usize = 1 << 30;

/// Takes a key and a value, in the form that [`class`](super::class) describes.
pub(crate) type Emit<'a> = dyn FnMut(&[u8], &[u8]) -> Result<()> + Send + 'a;

/// The input of a step. Only one of the methods is called, and it returns the number of records.
pub(crate) trait RecordSource: Send {
    fn emit_all(&mut self, emit: &mut Emit) -> Result<u64>;

    /// Writes all records as a command's stdin. A source may override this to be faster.
    fn write_all(&mut self, writer: &InputWriter, stdin: &mut (dyn Write + Send)) -> Result<u64> {
        writer.write(self, stdin)
    }
}

/// The output of a step. Any function that could be an [`Emit`] is one. A sink may override the methods that take
/// many records, to be faster.
pub(crate) trait RecordSink: Send {
    fn take(&mut self, key: &[u8], value: &[u8]) -> Result<()>;

    /// Takes lines of text, each of which starts with its key and ends with its value.
    fn take_lines(&mut self, batch: Batch, values: Slices) -> Result<()> {
        batch.keys().iter().zip(values.iter()).try_for_each(|(key, value)| self.take(key.bytes(), value.bytes()))
    }

    /// Takes all that a command prints, and returns the number of records.
    fn take_stdout(&mut self, reader: &OutputReader, stdout: &mut (dyn Read + Send)) -> Result<u64> {
        reader.read(stdout, self)
    }
}

impl<F: FnMut(&[u8], &[u8]) -> Result<()> + Send> RecordSink for F {
    #[inline(always)]
    fn take(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self(key, value)
    }
}

/// How records are written to a command's stdin. Streaming has a class of this name.
#[derive(Clone)]
pub(crate) struct InputWriter {
    pub framing: Framing,
    pub classes: Classes,
    pub separator: Vec<u8>,
    pub drops_keys: bool,
}

impl InputWriter {
    /// The separator, if each record is written as its key's bytes, that one byte, its value's bytes and an LF.
    pub fn text_separator(&self) -> Option<u8> {
        let is_plain = self.framing == Framing::Text && self.classes == Classes::TEXT && !self.drops_keys;
        if let (true, &[separator]) = (is_plain, &self.separator[..]) { Some(separator) } else { None }
    }

    /// Writes all records of `source`, and returns their number.
    pub fn write(&self, source: &mut (impl RecordSource + ?Sized), stdin: &mut (dyn Write + Send)) -> Result<u64> {
        let mut stdin = BufferedStream::new(stdin);
        let records = source.emit_all(&mut |key, value| {
            self.append(key, value, &mut stdin.buffer);
            stdin.flush_if_full()
        })?;
        stdin.flush().map(|()| records)
    }

    #[inline]
    pub fn append(&self, key: &[u8], value: &[u8], out: &mut Vec<u8>) {
        let key = (self.classes.key, key);
        let value = (self.classes.value, value);
        let write =
            |(class, held), out: &mut Vec<u8>| write_for_command(self.framing, class, value_of(class, held), out);
        match self.framing {
            Framing::Binary(Binary::TypedBytes) => [key, value].into_iter().for_each(|item| write(item, out)),
            Framing::Binary(Binary::RawBytes) => {
                for item in [key, value] {
                    out.extend([0; 4]);
                    let start = out.len();
                    write(item, out);
                    let len = (out.len() - start) as u32;
                    out[start - 4..start].copy_from_slice(&len.to_be_bytes());
                }
            }
            Framing::KeyOnly => {
                write(key, out);
                out.push(b'\n');
            }
            Framing::Text => {
                if !self.drops_keys {
                    write(key, out);
                    out.extend_from_slice(&self.separator);
                }
                write(value, out);
                out.push(b'\n');
            }
        }
    }
}

/// How a command's stdout is cut into records. Streaming has a class of this name.
#[derive(Clone)]
pub(crate) struct OutputReader {
    pub framing: Framing,
    pub rule: KeyRule,
}

impl OutputReader {
    /// Hands all records to `sink`, and returns their number.
    pub fn read(&self, stdout: impl Read + Send, sink: &mut (impl RecordSink + ?Sized)) -> Result<u64> {
        let separator = self.rule.separator.len();
        let mut value_starts = Vec::new();
        let mut records = 0;
        self.source(stdout).read(Needs::RECORDS).serial(|batch, _, _| {
            records += batch.len() as u64;
            if let Some(values) = batch.value_columns().next() {
                let mut records = batch.keys().iter().zip(values.slices.iter());
                return records.try_for_each(|(key, value)| sink.take(key.bytes(), value.bytes()));
            } else if self.framing == Framing::KeyOnly {
                return batch.lines.iter().try_for_each(|line| sink.take(line.bytes(), &[]));
            }
            let value_start = |(line, key): (Piece, Piece)| (line.start + key.len() + separator).min(line.end) as u32;
            value_starts.clear();
            value_starts.extend(batch.lines.iter().zip(batch.keys().iter()).map(value_start));
            sink.take_lines(batch, Slices { starts: &value_starts, ..batch.lines })
        })?;
        Ok(records)
    }

    /// The stream as the input of one of our stages.
    pub fn source<'a>(&self, stdout: impl Read + Send + 'a) -> Source<'a> {
        let format =
            if let Framing::Binary(binary) = self.framing { Format::Framed(binary.frames()) } else { Format::Lines };
        let options = SourceOptions {
            format,
            rule: self.rule.clone(),
            raw_output: true,
            max_line: LONGEST_LINE,
            ..Default::default()
        };
        Source::new(vec![Input { raw: true, ..Input::from_reader("its output", stdout) }], options, &Silent)
    }
}

/// A stream with a buffer to which callers append directly. What is not flushed is lost.
pub(crate) struct BufferedStream<'a> {
    pub buffer: Vec<u8>,
    pub out: &'a mut (dyn Write + Send),
}

impl<'a> BufferedStream<'a> {
    pub fn new(out: &'a mut (dyn Write + Send)) -> Self {
        Self { buffer: Vec::new(), out }
    }

    #[inline(always)]
    pub fn flush_if_full(&mut self) -> Result<()> {
        if self.buffer.len() >= WRITE_SIZE { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<()> {
        let written = self.out.write_all(&self.buffer).map_err(not_passed_on);
        self.buffer.clear();
        written
    }
}
