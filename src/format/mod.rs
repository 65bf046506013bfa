//! Turns bytes into batches of records, and records and results back into bytes.
//!
//! Reading has two steps. [`Chunks`] cuts an input into whole records, which only one thread can do
//! at a time, so it does as little as it can. A [`Scanner`] then finds their keys and cells, on any thread.

#[cfg(feature = "cli")]
pub(crate) mod binary;
mod input;
mod options;
mod plan;
mod text;

use std::fmt;

pub(crate) use input::{Content, Input};
pub(crate) use options::SourceOptions;
pub(crate) use plan::{KeyForm, Needs, ReadPlan};
pub(crate) use text::{Dialect, Recutter, line_too_long};

use crate::error::Result;
use crate::io::{Chunk, Reader};
use crate::record::{Batch, Header};
use crate::simd::Isa;

/// An open input.
pub(crate) trait Chunks: Send {
    /// False at the end of the input. An error may point at a record, counted from the chunk's start.
    fn fill(&mut self, chunk: &mut Chunk, plan: &ReadPlan) -> Result<bool>;

    /// A scanner for this input's chunks. Each thread gets its own.
    fn scanner(&self, isa: Isa) -> Box<dyn Scanner>;

    /// A header that was read, to be written above the output.
    fn header(&self) -> Option<&Header> {
        None
    }

    /// The lines that came before the first record.
    fn lines_skipped(&self) -> u64 {
        0
    }
}

pub(crate) trait Scanner: Send {
    /// Takes the next batch off the chunk, with the error of the record after it if that is at fault.
    /// The scanner may put keys and cells into the chunk's buffer, behind the records.
    fn next<'a>(&'a mut self, chunk: &'a mut Chunk) -> Option<(Batch<'a>, Result<()>)>;
}

/// How streams are read, and how the output is written.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Format {
    Lines,
    Csv,
    /// Lines whose fields are runs of bytes other than spaces and tabs. The separator, a tab, joins keys and results.
    Blanks,
    Framed(&'static dyn Frames),
}

/// Streaming's binary records: a key and a value, each of which says how long it is.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Framing {
    /// Each is a 32-bit length and that many bytes, which are the key or the value.
    RawBytes,
    /// Each is an object. Hadoop hashes and sorts it whole, type code and all.
    TypedBytes,
}

impl Framing {
    pub fn name(self) -> &'static str {
        match self {
            Self::RawBytes => "rawbytes",
            Self::TypedBytes => "typedbytes",
        }
    }

    /// Hadoop takes a name in any case, and an unknown one for text.
    pub fn named(name: impl AsRef<[u8]>) -> Option<Self> {
        let is_named = |framing: &Self| name.as_ref().eq_ignore_ascii_case(framing.name().as_bytes());
        [Self::RawBytes, Self::TypedBytes].into_iter().find(is_named)
    }
}

/// A binary form of keys and values. Its batches have whole records for lines, and one value column.
pub(crate) trait Frames: fmt::Debug + Sync {
    fn framing(&self) -> Framing;

    fn name(&self) -> &'static str {
        self.framing().name()
    }

    /// The same form, for reading an operation's values and writing its results.
    fn holding(&self, results: Results) -> &'static dyn Frames;

    fn open<'a>(&self, name: &str, reader: Reader<'a>) -> Box<dyn Chunks + 'a>;

    /// Writes a record, from a key as its batch gave it and a result as text.
    fn write_pair(&self, key: &[u8], value: &[u8], out: &mut Vec<u8>) -> Result<()>;

    /// Writes a record back with its partition in front of its key.
    fn write_tagged(&self, partition: u32, separator: &[u8], record: &[u8], out: &mut Vec<u8>);
}

/// What an operation's results are, for a form whose values have types.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Results {
    /// One of the values, as it was read. For all the others, values are read as text.
    Chosen,
    Text,
    /// A number that will be combined again, so that no digit of it may be lost.
    Partial,
    /// A number that is whole if the values are, as a sum is.
    Exact,
    /// A number that is a double even where it is whole, as a mean is.
    Rounded,
}

impl Format {
    pub fn frames(self) -> Option<&'static dyn Frames> {
        if let Self::Framed(frames) = self { Some(frames) } else { None }
    }

    /// What follows a record that is written back.
    pub fn terminator(self) -> &'static [u8] {
        if matches!(self, Self::Framed(_)) { b"" } else { b"\n" }
    }
}
