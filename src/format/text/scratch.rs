//! Scratch space in a chunk's buffer, for keys and cells that must be unquoted, joined or rewritten.

use std::ops::Range;

use crate::simd::slices::PADDING;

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

    /// Appends a copy of a range of the same buffer.
    #[inline]
    pub fn copy(&mut self, from: Range<usize>) {
        match self.advance(from.len()) {
            // Copying a fixed 32 bytes takes a few instructions, while an exact length needs a call to `memmove`.
            Some(at) if from.len() <= 32 => self.data.copy_within(from.start..from.start + 32, at),
            Some(at) => self.data.copy_within(from, at),
            None => {}
        }
    }
}
