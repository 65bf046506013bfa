//! An input, and the choice of the format that reads it.

use std::io::Read;

use super::{Chunks, Format, ReadPlan, text};
use crate::error::Result;
use crate::error::show::escape;
use crate::io::{Cancellation, Reader, byte_order_mark, read_error};
use crate::record::Header;

type Open<'a> = Box<dyn FnOnce(&ReadPlan, &Cancellation) -> Result<Content<'a>> + Send + 'a>;

/// An input that is not opened until it is read, so that the limit on open files does not limit their number.
pub(crate) struct Input<'a> {
    /// The name for messages, with control characters already escaped.
    pub name: String,
    /// The size of a regular file, and None for a stream. Reading a regular file never blocks, so it may be read ahead.
    pub size: Option<u64>,
    pub is_compressed: bool,
    /// Whether its name ends in `.csv`, before any codec's extension.
    pub is_named_csv: bool,
    /// Whether a byte-order mark is kept as part of the first key, and not stripped.
    pub raw: bool,
    pub open: Open<'a>,
}

pub(crate) enum Content<'a> {
    /// A stream of bytes, to be read in the format that the options give.
    Stream(Reader<'a>),
    /// A file that describes its own format, such as a SequenceFile or Parquet.
    Chunks(Box<dyn Chunks + 'a>),
}

impl<'a> Input<'a> {
    pub fn from_reader(name: &str, reader: impl Read + Send + 'a) -> Self {
        let open: Open = Box::new(|_, cancellation| Ok(Content::Stream(cancellation.watch(reader))));
        Self { name: escape(name.as_bytes()), size: None, is_compressed: false, is_named_csv: false, raw: false, open }
    }

    /// Opens the input. `first_header` is the header of an earlier input of the same pass, whose column order this one
    /// is made to follow.
    pub fn into_chunks(
        self,
        plan: &ReadPlan,
        first_header: Option<&Header>,
        cancellation: &Cancellation,
    ) -> Result<Box<dyn Chunks + 'a>> {
        let Self { name, is_named_csv, raw, open, .. } = self;
        match (open(plan, cancellation)?, plan.options().format) {
            (Content::Chunks(chunks), _) => Ok(chunks),
            (Content::Stream(reader), Format::Framed(framing)) => Ok(framing.open(&name, reader)),
            (Content::Stream(reader), Format::Lines | Format::Csv | Format::Blanks) => {
                let reader = if raw { Ok(reader) } else { byte_order_mark::decode(reader) };
                let reader = reader.map_err(|error| read_error(&name, error))?;
                text::open(name, reader, is_named_csv, plan, first_header)
            }
        }
    }
}
