//! Records as they cross a command's stdin and stdout.

use std::io::{Read, Write};

use super::class::{Classes, value_of, write_for_command};
use crate::error::{Error, Result};
use crate::format::binary::Framing as Binary;
use crate::format::{Format, Input, Needs, SourceOptions};
use crate::io::Silent;
use crate::job::settings::Framing;
use crate::pipeline::Source;
use crate::record::{Batch, KeyRule};
use crate::simd::slices::{Piece, Slices};

/// Takes a key and a value, as they are [held](super::class).
pub(crate) type Emit<'a> = dyn FnMut(&[u8], &[u8]) -> Result<()> + Send + 'a;

/// Takes records. Any function that could be an [`Emit`] is one.
pub(crate) trait Taker: Send {
    fn take(&mut self, key: &[u8], value: &[u8]) -> Result<()>;

    /// Takes lines of text, with what follows the key of each. Override it to be faster.
    fn take_lines(&mut self, batch: Batch, values: Slices) -> Result<()> {
        batch.keys().iter().zip(values.iter()).try_for_each(|(key, value)| self.take(key.bytes(), value.bytes()))
    }
}

impl<F: FnMut(&[u8], &[u8]) -> Result<()> + Send + ?Sized> Taker for F {
    #[inline(always)]
    fn take(&mut self, key: &[u8], value: &[u8]) -> Result<()> {
        self(key, value)
    }
}

/// Java holds a line in one array.
pub(crate) const LONGEST_LINE: usize = 1 << 30;
/// As much as a pipe holds.
const PIECE: usize = 64 << 10;

/// How records are written to a command.
pub(crate) struct Inlet {
    pub framing: Framing,
    pub classes: Classes,
    pub separator: Vec<u8>,
    pub drops_keys: bool,
}

impl Inlet {
    /// Writes all that `source` emits.
    pub fn write(&self, source: impl FnOnce(&mut Emit) -> Result<()>, stdin: impl Write + Send) -> Result<()> {
        let Self { framing: Framing::Text, classes: Classes::TEXT, drops_keys: false, separator } = self else {
            return write_in_pieces(source, stdin, |key, value, piece| self.append(key, value, piece));
        };
        // Most jobs have this form, and asking about it for each record would take as long as the copying.
        write_in_pieces(source, stdin, |key, value, piece| {
            piece.extend_from_slice(key);
            match separator[..] {
                [byte] => piece.push(byte),
                _ => piece.extend_from_slice(separator),
            }
            piece.extend_from_slice(value);
            piece.push(b'\n');
        })
    }

    #[inline]
    fn append(&self, key: &[u8], value: &[u8], out: &mut Vec<u8>) {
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

/// How a command's output is cut into records.
#[derive(Clone)]
pub(crate) struct Outlet {
    pub framing: Framing,
    pub rule: KeyRule,
}

impl Outlet {
    pub fn read(&self, stdout: impl Read + Send, taker: &mut (impl Taker + ?Sized)) -> Result<()> {
        let separator = self.rule.separator.len();
        let mut value_starts = Vec::new();
        self.source(stdout).read(Needs::RECORDS).serial(|batch, _, _| {
            if let Some(values) = batch.value_columns().next() {
                let mut records = batch.keys().iter().zip(values.slices.iter());
                return records.try_for_each(|(key, value)| taker.take(key.bytes(), value.bytes()));
            } else if self.framing == Framing::KeyOnly {
                return batch.lines.iter().try_for_each(|line| taker.take(line.bytes(), &[]));
            }
            let value_start = |(line, key): (Piece, Piece)| (line.start + key.len() + separator).min(line.end) as u32;
            value_starts.clear();
            value_starts.extend(batch.lines.iter().zip(batch.keys().iter()).map(value_start));
            taker.take_lines(batch, Slices { starts: &value_starts, ..batch.lines })
        })
    }

    /// Writes text records as the lines of which [`Outlet::read`] would make them again.
    pub fn write(&self, source: impl FnOnce(&mut Emit) -> Result<()>, out: impl Write + Send) -> Result<()> {
        write_in_pieces(source, out, |key, value, piece| {
            piece.extend_from_slice(key);
            // A separator after a key with too few fields would become a part of it.
            if !value.is_empty() {
                piece.extend_from_slice(self.rule.separator.bytes());
                piece.extend_from_slice(value);
            }
            piece.push(b'\n');
        })
    }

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

#[inline(always)]
fn write_in_pieces(
    source: impl FnOnce(&mut Emit) -> Result<()>,
    mut out: impl Write + Send,
    append: impl Fn(&[u8], &[u8], &mut Vec<u8>) + Sync,
) -> Result<()> {
    let mut piece = Vec::new();
    let mut send = |piece: &mut Vec<u8>| {
        let written = out.write_all(piece).map_err(|error| Error::io("pass records on", error));
        piece.clear();
        written
    };
    source(&mut |key, value| {
        append(key, value, &mut piece);
        if piece.len() >= PIECE { send(&mut piece) } else { Ok(()) }
    })?;
    send(&mut piece)
}
