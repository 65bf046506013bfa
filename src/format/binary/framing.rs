//! Cuts and writes Streaming's binary records.

use std::ops::Range;

use super::typed_bytes::{self, Flaw};
use super::{Framing, Writable};

impl Framing {
    /// The class in which Hadoop holds the keys and the values.
    pub fn writable(self) -> Writable {
        match self {
            Self::RawBytes => Writable::Bytes,
            Self::TypedBytes => Writable::TypedBytes,
        }
    }

    /// The key and the value of the record at `start`. The record ends with the value.
    #[inline(always)]
    pub(super) fn cut(self, bytes: &[u8], start: usize) -> Result<[Range<usize>; 2], Flaw> {
        let item = |start: usize| match self {
            Self::RawBytes => {
                let end = start + 4 + typed_bytes::len_at(bytes, start)?;
                if end <= bytes.len() { Ok(start + 4..end) } else { Err(Flaw::Needs(end)) }
            }
            Self::TypedBytes => typed_bytes::end(bytes, start, 0).map(|end| start..end),
        };
        let key = item(start)?;
        Ok([key.clone(), item(key.end)?])
    }

    /// Appends a key or a value.
    pub fn write(self, bytes: &[u8], out: &mut Vec<u8>) {
        match self {
            Self::RawBytes => super::write_sized(bytes, out),
            Self::TypedBytes => out.extend_from_slice(bytes),
        }
    }

    /// The total length of the whole records at the start of `bytes`, and the reason why the bytes after them are not a
    /// record.
    pub(super) fn whole_records(self, bytes: &[u8]) -> (usize, Flaw) {
        let mut whole = 0;
        loop {
            match self.cut(bytes, whole) {
                Ok([_, value]) => whole = value.end,
                Err(flaw) => return (whole, flaw),
            }
        }
    }
}
