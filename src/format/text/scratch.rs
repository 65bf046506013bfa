//! Room in a chunk's buffer for keys and cells that do not stand in their records as they are needed.

use std::ops::Range;

use crate::simd::slices::PADDING;

/// Behind the records, so that one batch can mix what lies here with what was not copied.
pub(super) struct Scratch<'a> {
    pub data: &'a mut Vec<u8>,
    pub end: usize,
}

impl Scratch<'_> {
    /// Whether positions have outgrown their 32 bits, so that the batch is worthless.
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

    /// Appends bytes of the buffer itself.
    #[inline]
    pub fn copy(&mut self, from: Range<usize>) {
        match self.advance(from.len()) {
            // A copy of a fixed size is a few instructions, where an exact one is a call.
            Some(at) if from.len() <= 32 => self.data.copy_within(from.start..from.start + 32, at),
            Some(at) => self.data.copy_within(from, at),
            None => {}
        }
    }
}
