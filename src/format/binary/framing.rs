//! Streaming's binary records: a key and a value, each of which says how long it is.

use std::io::{self, BufRead};
use std::ops::Range;

use super::Writable;
use super::typed_bytes::{self, Flaw};
use crate::error::show::size;
use crate::io::{Lookahead, Unreadable};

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

    /// Waits until `input` holds a whole record, and gives its key and value there. None at the end.
    /// Hadoop takes a negative length, or the code 255, for the end, and drops what follows.
    pub(super) fn peek(self, input: &mut Lookahead, limit: usize) -> io::Result<Option<[Range<usize>; 2]>> {
        let (name, offset) = (self.name(), input.offset());
        let flaw = loop {
            let held = input.buffered().len();
            let len = match self.cut(input.buffered(), 0) {
                Ok(pair) if pair[1].end <= limit => return Ok(Some(pair)),
                Ok([_, value]) => value.end,
                Err(Flaw::Needs(len)) => len,
                Err(Flaw::Code(code)) => break format!("has the unknown type code {code}"),
                Err(Flaw::NegativeLength) => break "has a negative length".into(),
                Err(Flaw::TooDeep) => break "is nested too deeply".into(),
            };
            if len > limit {
                let message = format!("the {name} record at byte {offset} is longer than {}", size(limit));
                return Err(Unreadable::LongRecord.io_error(message));
            }
            // A long list tells its length only bit by bit, and each try starts from its beginning.
            let wanted = if held > 1 << 20 && len < held + 16 { (2 * held).min(limit) } else { len };
            match input.peek(wanted.max(len))?.len() {
                0 => return Ok(None),
                now if now < len => break "is cut off".into(),
                _ => {}
            }
        };
        Err(Unreadable::NotFramed.io_error(format!("the {name} record at byte {offset} {flaw}")))
    }

    /// Shows each key and value of a stream, without the lengths of rawbytes.
    pub fn for_each<E>(
        self,
        mut input: Lookahead,
        limit: usize,
        read_error: impl Fn(io::Error) -> E,
        mut each: impl FnMut(&[u8], &[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        while let Some([key, value]) = self.peek(&mut input, limit).map_err(&read_error)? {
            each(&input.buffered()[key], &input.buffered()[value.clone()])?;
            input.consume(value.end);
        }
        Ok(())
    }
}
