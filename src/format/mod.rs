//! Turns bytes into batches of records, and records and results back into bytes.
//!
//! Reading has two steps. [`Chunks`] cuts an input into chunks of whole records. Only one thread at a time can do that,
//! so it does as little as possible. A [`Scanner`] then finds the keys and cells in a chunk, on any thread.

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
    /// Fills `chunk` with the next whole records, or returns false at the end of the input. An error's record index
    /// counts from the chunk's start.
    fn fill(&mut self, chunk: &mut Chunk, plan: &ReadPlan) -> Result<bool>;

    /// A scanner for this input's chunks. Each thread gets its own.
    fn scanner(&self, isa: Isa) -> Box<dyn Scanner>;

    /// The input's header, if one was read.
    fn header(&self) -> Option<&Header> {
        None
    }

    /// How many lines came before the first record.
    fn lines_skipped(&self) -> u64 {
        0
    }
}

pub(crate) trait Scanner: Send {
    /// Returns the chunk's next batch, or None once the chunk is used up. If a bad record ends the batch, its error
    /// comes with it. The scanner may append keys and cells to the chunk's buffer, after the records.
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

/// The formats of Streaming's binary records. A record is a key and then a value, each of which states its own length.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Framing {
    /// The key and the value are each a 32-bit length, followed by that many bytes.
    RawBytes,
    /// The key and the value are each a typedbytes object. Hadoop hashes and sorts a key's whole encoding, including
    /// its type code.
    TypedBytes,
}

impl Framing {
    pub fn name(self) -> &'static str {
        match self {
            Self::RawBytes => "rawbytes",
            Self::TypedBytes => "typedbytes",
        }
    }

    /// Parses a format's name as Hadoop does: in any case. None for any other name, which Hadoop treats as text.
    pub fn named(name: impl AsRef<[u8]>) -> Option<Self> {
        let is_named = |framing: &Self| name.as_ref().eq_ignore_ascii_case(framing.name().as_bytes());
        [Self::RawBytes, Self::TypedBytes].into_iter().find(is_named)
    }
}

/// Reads and writes one format of binary records. In its batches, each "line" is a whole record, and there is one value
/// column.
pub(crate) trait Frames: fmt::Debug + Sync {
    fn framing(&self) -> Framing;

    fn name(&self) -> &'static str {
        self.framing().name()
    }

    /// The same format, set up to read the values of an operation that gives such `results`, and to write those
    /// results.
    fn holding(&self, results: Results) -> &'static dyn Frames;

    fn open<'a>(&self, name: &str, reader: Reader<'a>) -> Box<dyn Chunks + 'a>;

    /// Appends a record. `key` is as the batch gave it, and `value` is a result as text.
    fn write_pair(&self, key: &[u8], value: &[u8], out: &mut Vec<u8>) -> Result<()>;

    /// Writes a record back with its partition in front of its key.
    fn write_tagged(&self, partition: u32, separator: &[u8], record: &[u8], out: &mut Vec<u8>);
}

/// The kind of result that an operation gives. A format with typed values needs this to choose the result's type.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Results {
    /// One of the input values, unchanged. For every other kind of result, the values are read as text.
    Chosen,
    Text,
    /// A number that will be combined again, so it must not be rounded.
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

    /// The bytes to write after each record: a line feed, or nothing for binary records.
    pub fn terminator(self) -> &'static [u8] {
        if matches!(self, Self::Framed(_)) { b"" } else { b"\n" }
    }
}
