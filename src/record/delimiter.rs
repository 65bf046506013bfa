//! Bytes that separate fields.

use bstr::ByteSlice;

use crate::error::{Error, Result};
use crate::simd::Isa;
use crate::simd::slices::{Slices, Spans, find_byte};

/// A field separator of one or more bytes, none of which is a line end. Matches are found from left to right, and never
/// overlap.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) struct Delimiter(Box<[u8]>);

impl Delimiter {
    pub fn new(bytes: &[u8], name: &str) -> Result<Self> {
        if bytes.is_empty() || bytes.find_byteset(b"\r\n").is_some() {
            return Err(Error::usage(format!("{name} must be at least one byte, and hold no line end")));
        }
        Ok(Self(bytes.into()))
    }

    pub fn tab() -> Self {
        Self(Box::new(*b"\t"))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn find(&self, text: &[u8]) -> Option<usize> {
        match *self.0 {
            [byte] => find_byte(byte, text),
            _ => text.find(&self.0),
        }
    }

    pub fn split_once<'a>(&self, text: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
        self.find(text).map(|at| (&text[..at], &text[at + self.len()..]))
    }

    pub fn positions(&self, text: &[u8]) -> impl Iterator<Item = usize> {
        let mut from = 0;
        std::iter::from_fn(move || {
            let at = from + self.find(&text[from..])?;
            from = at + self.len();
            Some(at)
        })
    }

    /// How often the delimiter occurs in `text`, counting overlaps. `::` occurs twice in `:::`.
    pub fn count_overlapping(&self, text: &[u8]) -> usize {
        text.windows(self.len()).filter(|window| **window == *self.0).count()
    }

    pub fn split<'a>(&self, text: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let mut from = 0;
        let ends = self.positions(text).chain([text.len()]);
        ends.map(move |end| &text[std::mem::replace(&mut from, end + self.len())..end])
    }

    /// Replaces `ends` with the position of the first delimiter in each slice, or the slice's end if it has none.
    pub fn find_all(&self, isa: Isa, slices: Slices, ends: &mut Vec<u32>) {
        if let [byte] = *self.0 {
            return isa.find(slices, byte, ends);
        }
        ends.clear();
        ends.extend(slices.iter().map(|text| (text.start + self.find(text.bytes()).unwrap_or(text.len())) as u32));
    }

    /// Replaces `starts` with the start of the field after each of `field_ends`. If there is no next field, that is the
    /// record's end from `ends`.
    pub fn next_starts(&self, field_ends: &[u32], ends: &[u32], starts: &mut Vec<u32>) {
        let step = self.len() as u32;
        starts.clear();
        starts.extend(field_ends.iter().zip(ends).map(|(&field_end, &end)| (field_end + step).min(end)));
    }

    /// Moves each span in `fields` to the field that is `count` further right in its slice. A missing field is empty,
    /// at the slice's end.
    pub fn advance(&self, isa: Isa, slices: Slices, count: usize, fields: &mut Spans) {
        for _ in 0..count {
            self.next_starts(&fields.ends, slices.ends, &mut fields.starts);
            if fields.ends == slices.ends {
                break;
            }
            self.find_all(isa, Slices { starts: &fields.starts, ..slices }, &mut fields.ends);
        }
    }

    /// Replaces `fields` with field number `index` of each slice, counted from 0. A missing field is empty, at the
    /// slice's end.
    pub fn select(&self, isa: Isa, slices: Slices, index: usize, fields: &mut Spans) {
        slices.starts.clone_into(&mut fields.starts);
        self.find_all(isa, slices, &mut fields.ends);
        self.advance(isa, slices, index, fields);
    }
}
