//! Scratch space in a chunk's buffer, for keys and cells that must be unquoted, joined or rewritten.

use std::ops::Range;

use crate::record::CellSpans;
use crate::simd::slices::{PADDING, Spans};

/// Appends to the chunk's buffer after its records. One batch can then point both at copies and at cells that stayed in
/// place.
pub(super) struct Scratch<'a> {
    pub data: &'a mut Vec<u8>,
    pub end: usize,
}

impl Scratch<'_> {
    /// Whether the buffer has outgrown 32-bit positions. The batch's positions are then invalid, and the caller must
    /// fail.
    pub fn has_overflowed(&self) -> bool {
        self.end + PADDING > u32::MAX as usize
    }

    #[inline]
    fn advance(&mut self, len: usize) -> Option<usize> {
        self.end += len;
        if self.data.len() < self.end + PADDING {
            if self.has_overflowed() {
                return None;
            }
            self.data.resize(self.end + PADDING + (16 << 10), 0);
        }
        Some(self.end - len)
    }

    #[inline]
    pub fn push(&mut self, bytes: &[u8]) {
        match (self.advance(bytes.len()), bytes) {
            (Some(at), [byte]) => self.data[at] = *byte,
            (Some(at), _) => self.data[at..at + bytes.len()].copy_from_slice(bytes),
            (None, _) => {}
        }
    }

    /// Appends each row's cells with the separator between them, and sets `joined` to where they are.
    pub fn join(&mut self, columns: &[CellSpans], separator: &[u8], joined: &mut Spans) {
        let rows = columns[0].spans.starts.len();
        joined.clear();
        joined.starts.resize(rows, 0);
        joined.ends.resize(rows, 0);
        if self.has_overflowed() {
            return;
        }
        let sum = |positions: &[u32]| positions.iter().map(|&at| at as usize).sum::<usize>();
        let bytes: usize = columns.iter().map(|cells| sum(&cells.spans.ends) - sum(&cells.spans.starts)).sum();
        let Some(mut at) = self.advance(bytes + rows * (columns.len() - 1) * separator.len()) else { return };
        let data = &mut self.data[..];
        for (row, (start, end)) in joined.starts.iter_mut().zip(&mut joined.ends).enumerate() {
            *start = at as u32;
            for (index, cells) in columns.iter().enumerate() {
                if index > 0 {
                    match separator {
                        [byte] => data[at] = *byte,
                        _ => data[at..at + separator.len()].copy_from_slice(separator),
                    }
                    at += separator.len();
                }
                let cell = cells.spans.starts[row] as usize..cells.spans.ends[row] as usize;
                copy_within(data, cell.clone(), at);
                at += cell.len();
            }
            *end = at as u32;
        }
    }

    /// Appends a copy of a range of the same buffer.
    #[inline]
    pub fn copy(&mut self, from: Range<usize>) {
        if let Some(at) = self.advance(from.len()) {
            copy_within(self.data, from, at);
        }
    }
}

/// May write into the padding after the copy.
#[inline(always)]
fn copy_within(data: &mut [u8], from: Range<usize>, at: usize) {
    // Copying a fixed 32 bytes takes a few instructions, while an exact length needs a call to `memmove`.
    if from.len() <= 32 { data.copy_within(from.start..from.start + 32, at) } else { data.copy_within(from, at) }
}
