//! Hadoop's rules for cutting bytes into lines, and a line into a key and a value.

mod batch;
mod delimiter;
mod header;
pub(crate) mod key_spec;
mod selection;
mod types;

pub(crate) use batch::{Batch, CellSpans, Cells, Selected};
pub(crate) use delimiter::Delimiter;
pub(crate) use header::Header;
pub(crate) use selection::{Column, Key, KeyColumn, Selection, ValueCells};
pub(crate) use types::ColumnType;
pub use types::TypedValue;

use crate::error::cause::ReadFault;
use crate::error::show::{counted, quote};
use crate::error::{Error, Result};

/// Says where a line's key ends: after a given number of fields. A line with fewer fields is all key.
///
/// ```
/// let rule = partcomb::KeyRule::new(b"::", 2)?;
/// assert_eq!(rule.split(b"a:::b:::c"), (&b"a:::b"[..], &b":c"[..]));
/// # Ok::<(), partcomb::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct KeyRule {
    pub(crate) separator: Delimiter,
    pub(crate) fields: usize,
}

impl Default for KeyRule {
    /// Hadoop's default: the key ends at the first tab.
    fn default() -> Self {
        Self { separator: Delimiter::tab(), fields: 1 }
    }
}

impl KeyRule {
    /// The key is the first `key_fields` fields. Zero acts as one, as in Hadoop.
    ///
    /// # Errors
    /// If the separator is empty or holds a line end.
    pub fn new(separator: &[u8], key_fields: usize) -> Result<Self> {
        Ok(Self { separator: Delimiter::new(separator, "the separator")?, fields: key_fields.max(1) })
    }

    /// The key and the value of a line, without the separator between them.
    pub fn split<'a>(&self, line: &'a [u8]) -> (&'a [u8], &'a [u8]) {
        match self.separator.positions(line).nth(self.fields - 1) {
            Some(end) => (&line[..end], &line[end + self.separator.len()..]),
            None => (line, &[]),
        }
    }

    /// Whether a line has nothing but spaces and separators.
    pub(crate) fn is_blank(&self, line: &[u8]) -> bool {
        self.separator.split(line).all(is_spaces)
    }

    /// If the line lacks our separator, returns the semicolon, comma or tab that it probably uses instead.
    pub(crate) fn csv_separator(&self, line: &[u8]) -> Option<u8> {
        if self.separator.find(line).is_some() {
            return None;
        }
        [b';', b',', b'\t'].into_iter().find(|byte| line.contains(byte))
    }

    /// Checks that splitting `line` gives back `key`. Otherwise the next command would read the line as another key and
    /// value.
    pub(crate) fn check_key_survives(&self, key: &[u8], line: &[u8]) -> Result<()> {
        if self.split(line).0 == key {
            return Ok(());
        }
        let key = quote(key);
        let fields = counted(self.fields as u64, "whole field");
        let message =
            format!("the key {key} is not {fields}, so it would be read back as another once a value follows it");
        Err(Error::data(message).because(ReadFault::KeyFallsApart))
    }
}

pub(crate) fn is_spaces(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == b' ')
}

/// Splits off the first line. Returns it without its line end, and the bytes after that. None if there is no line end.
pub(crate) fn first_line(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = memchr::memchr2(b'\n', b'\r', bytes)?;
    Some((&bytes[..end], &bytes[after_terminator(bytes, end)..]))
}

/// How many lines end in `bytes`. An LF, a CRLF and a lone CR each count as one.
pub(crate) fn count_line_ends(mut bytes: &[u8]) -> usize {
    std::iter::from_fn(|| first_line(bytes).map(|(_, rest)| bytes = rest)).count()
}

/// Where the next line starts, given the position of the CR or LF that ends this one.
#[inline(always)]
pub(crate) fn after_terminator(bytes: &[u8], line_end: usize) -> usize {
    line_end + 1 + usize::from(bytes.get(line_end..line_end + 2) == Some(b"\r\n"))
}
