//! An input, and the choice of the format that reads it.

use std::io::Read;

use super::{Chunks, Format, ReadPlan, text};
use crate::error::Result;
use crate::error::show::escape;
use crate::io::{Cancellation, Reader, byte_order_mark, read_error};
use crate::record::Header;

type Open<'a> = Box<dyn FnOnce(&ReadPlan, &Cancellation) -> Result<Content<'a>> + Send + 'a>;

/// An input that is opened when its turn comes, so that there can be any number of them.
pub(crate) struct Input<'a> {
    /// Safe to print.
    pub name: String,
    /// Only a regular file has one. Reading that never waits, so it may be read before its turn.
    pub size: Option<u64>,
    pub is_compressed: bool,
    /// Whether its name ends in `.csv`, before any codec's extension.
    pub is_named_csv: bool,
    /// Takes a byte-order mark for part of the first key.
    pub raw: bool,
    pub open: Open<'a>,
}

pub(crate) enum Content<'a> {
    /// Bytes in the format of the options.
    Stream(Reader<'a>),
    /// A file with a format of its own.
    Chunks(Box<dyn Chunks + 'a>),
}

impl<'a> Input<'a> {
    pub fn from_reader(name: &str, reader: impl Read + Send + 'a) -> Self {
        let open: Open = Box::new(|_, cancellation| Ok(Content::Stream(cancellation.watch(reader))));
        Self { name: escape(name.as_bytes()), size: None, is_compressed: false, is_named_csv: false, raw: false, open }
    }

    /// `first_header` is that of an earlier input of the same pass.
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
