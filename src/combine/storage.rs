//! The memory of key tables and lists.
//!
//! A table is read at random. Past a few mebibytes of small pages, most of a look-up's time goes to translating its
//! addresses. So a table lies in mappings of its own, for which the system can use huge pages.

use std::alloc::{Layout, handle_alloc_error};
use std::ops::{Deref, DerefMut, Range};

use memmap2::MmapMut;

use crate::sort::budget::HUGE_PAGE;

/// With a smaller budget the arena uses no huge pages, since a barely used one would be too large a share.
const SMALLEST_BUDGET: usize = 8 * HUGE_PAGE;
const LARGEST_SEGMENT: usize = 64 << 20;

/// Zeroed bytes, which take memory only once they are written.
#[derive(Default)]
pub(crate) struct Mapping {
    map: Option<MmapMut>,
    range: Range<usize>,
}

impl Mapping {
    /// The first `dense` bytes ask for huge pages, each of which takes all its memory at the first write.
    pub fn new(len: usize, dense: usize) -> Self {
        let dense = dense / HUGE_PAGE * HUGE_PAGE;
        let alignment = if dense > 0 { HUGE_PAGE } else { 1 };
        // Running out of memory ends the process here as it does in a vector.
        let layout = Layout::array::<u8>(len).unwrap_or(Layout::new::<u8>());
        let map = MmapMut::map_anon(len + alignment - 1).unwrap_or_else(|_| handle_alloc_error(layout));
        let start = map.as_ptr().align_offset(alignment);
        #[cfg(target_os = "linux")]
        if dense > 0 {
            let _ = map.advise_range(memmap2::Advice::HugePage, start, dense);
        }
        Self { map: Some(map), range: start..start + len }
    }
}

impl Deref for Mapping {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        self.map.as_ref().map_or(&[], |map| &map[self.range.clone()])
    }
}

impl DerefMut for Mapping {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        self.map.as_mut().map_or(&mut [], |map| &mut map[self.range.clone()])
    }
}

/// A growing byte buffer. Once it is large it lies in a [`Mapping`], whose huge pages avoid most page faults.
#[derive(Default)]
pub(super) struct Buffer {
    small: Vec<u8>,
    large: Mapping,
    len: usize,
    /// The greatest length so far, which is the memory that it takes.
    touched: usize,
}

impl Buffer {
    const LARGEST_VECTOR: usize = 64 << 10;

    /// Adds `count` bytes of any value, and returns them.
    #[inline(always)]
    pub fn extend(&mut self, count: usize) -> &mut [u8] {
        let start = self.len;
        if start + count > self.small.len().max(self.large.len()) {
            self.grow(start + count);
        }
        self.len += count;
        self.touched = self.touched.max(self.len);
        &mut self[start..]
    }

    #[inline(never)]
    fn grow(&mut self, len: usize) {
        if len <= Self::LARGEST_VECTOR {
            return self.small.resize(len.next_power_of_two(), 0);
        }
        // Room that is never written takes no memory, so growing by much costs nothing and spares copies.
        let room = if len < HUGE_PAGE { HUGE_PAGE } else { len.max(8 * self.len).min(len + LARGEST_SEGMENT.max(len)) };
        // The last huge page may be barely used, so a short buffer has none.
        let mut grown = Mapping::new(room, if len >= HUGE_PAGE { room } else { 0 });
        grown[..self.len].copy_from_slice(self);
        self.large = grown;
        self.small = Vec::new();
        self.touched = self.len;
    }

    pub fn memory(&self) -> usize {
        self.touched
    }

    /// Gives back the memory past the length.
    pub fn shrink(&mut self) {
        if self.touched > self.len + self.len / 8 {
            let mut shrunk = Self::default();
            shrunk.extend(self.len).copy_from_slice(self);
            *self = shrunk;
        }
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }
}

impl Deref for Buffer {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        if self.small.is_empty() { &self.large[..self.len] } else { &self.small[..self.len] }
    }
}

impl DerefMut for Buffer {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        if self.small.is_empty() { &mut self.large[..self.len] } else { &mut self.small[..self.len] }
    }
}

/// Long keys, in segments that never grow. It takes at most one huge page more than its keys.
#[derive(Default)]
pub(super) struct Arena {
    segments: Vec<Mapping>,
    /// Of the last segment.
    used: usize,
    /// The bytes of all keys.
    pub len: usize,
    /// The budget of the table that it belongs to.
    pub budget: usize,
}

impl Arena {
    /// Returns the key's position, which has at most 56 bits: its segment above its start there.
    pub fn push(&mut self, key: &[u8]) -> u64 {
        if self.segments.last().is_none_or(|last| last.len() - self.used < key.len()) {
            let len = self.len.min(LARGEST_SEGMENT).next_multiple_of(HUGE_PAGE).max(HUGE_PAGE);
            // Keys so long would leave much of a huge page unused.
            let is_dense = self.len > 0 && self.budget >= SMALLEST_BUDGET && key.len() < HUGE_PAGE / 16;
            if let ([first], true) = (&mut self.segments[..], is_dense && self.used <= HUGE_PAGE) {
                // It has the most frequent keys, and has now shown that it fills a huge page.
                let mut moved = Mapping::new(HUGE_PAGE, HUGE_PAGE);
                moved[..self.used].copy_from_slice(&first[..self.used]);
                *first = moved;
            }
            self.segments.push(Mapping::new(len.max(key.len()), if is_dense { len } else { 0 }));
            self.used = 0;
        }
        let segment = self.segments.len() - 1;
        let start = self.used;
        self.segments[segment][start..start + key.len()].copy_from_slice(key);
        self.used += key.len();
        self.len += key.len();
        (segment as u64) << 32 | start as u64
    }

    #[inline(always)]
    pub fn get(&self, position: u64, len: usize) -> &[u8] {
        let start = position as u32 as usize;
        &self.segments[(position >> 32) as usize][start..start + len]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_of_any_length_stay_where_they_were_put() {
        let mut rng = fastrand::Rng::with_seed(7);
        let mut arena = Arena { budget: usize::MAX, ..Arena::default() };
        let len = |index: u8| if index % 50 == 9 { 3 * HUGE_PAGE / 2 } else { rng.usize(16..100_000) };
        let keys: Vec<_> = (0..200).map(len).zip(0..).map(|(len, byte)| vec![byte; len]).collect();
        let positions: Vec<_> = keys.iter().map(|key| arena.push(key)).collect();
        assert!(keys.iter().zip(positions).all(|(key, position)| arena.get(position, key.len()) == key));
        assert!(arena.segments.len() > 3);
    }
}
