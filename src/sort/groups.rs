//! Reads the entries of a block: by position, or one key at a time once the block is sorted.

use super::entry::{self, EntryLayout, Lengths};
use super::order::{self, NumberedKeys, Slot};
use crate::simd::slices::Piece;
use crate::simd::{CACHE_LINE, prefetch};

/// In key order, entries are scattered over the block. So each is prefetched this many entries before it is used.
pub(super) const PLACES_AHEAD: usize = 16;

/// The entries of a block. Each is identified by the position where its body starts.
#[derive(Clone, Copy)]
pub(super) struct Entries<'a> {
    pub bytes: &'a [u8],
    layout: EntryLayout,
    /// Whether the average entry is long enough that more than one cache line should be prefetched.
    are_long: bool,
}

impl<'a> Entries<'a> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8], layout: EntryLayout, count: usize) -> Self {
        Self { bytes, layout, are_long: bytes.len() > count * CACHE_LINE / 2 }
    }

    #[inline(always)]
    pub fn key_at(self, start: usize) -> Piece<'a> {
        Piece { data: self.bytes, start, end: start + entry::lengths(self.bytes, start).key }
    }

    #[inline(always)]
    pub fn payload_at(self, start: usize) -> Piece<'a> {
        let Lengths { key, body, .. } = entry::lengths(self.bytes, start);
        Piece { data: self.bytes, start: start + self.layout.payload_start.unwrap_or(key), end: start + body }
    }

    #[inline(always)]
    pub fn fetch(self, place: Option<&Slot>) {
        let Some(start) = place.map(|place| place.number()) else { return };
        prefetch(self.bytes, start);
        if self.are_long {
            (1..4).for_each(|line| prefetch(self.bytes, start + line * CACHE_LINE));
        }
    }
}

impl NumberedKeys for Entries<'_> {
    #[inline(always)]
    fn key(&self, start: usize) -> &[u8] {
        self.key_at(start).bytes()
    }

    #[inline(always)]
    fn prefetch(&self, start: usize) {
        prefetch(self.bytes, start);
    }

    #[inline(always)]
    fn word(&self, start: usize, depth: usize) -> u64 {
        let rest = self.key_at(start).skip(depth);
        order::padded_word(*rest.head(), rest.len())
    }

    #[inline(always)]
    fn are_equal(&self, left: usize, right: usize, depth: usize) -> bool {
        self.key_at(left).skip(depth).equals(self.key_at(right).skip(depth))
    }
}

/// The entries of a block that have the same key, in input order. The next block may have more of them.
#[derive(Clone, Copy)]
pub(crate) struct EntryGroup<'a> {
    entries: Entries<'a>,
    places: &'a [Slot],
}

/// The groups of a block, in key order.
pub(crate) struct EntryGroups<'a> {
    pub(super) entries: Entries<'a>,
    pub(super) places: &'a [Slot],
}

impl<'a> EntryGroups<'a> {
    /// Takes the next whole groups, about `entries` entries in all, without a branch for each entry. Fills `keys` with
    /// their keys, and `payloads` with each payload and the index of its key. Returns false if no group was left.
    #[inline(always)]
    pub fn next_many(
        &mut self,
        entries: usize,
        keys: &mut Vec<Piece<'a>>,
        payloads: &mut Vec<(usize, &'a [u8])>,
    ) -> bool {
        let mut len = entries.min(self.places.len());
        len += self.places[len..].iter().take_while(|place| place.repeats()).count();
        let all = self.entries;
        let places = self.places;
        let mut count = 0;
        keys.resize(len, Piece { data: all.bytes, start: 0, end: 0 });
        let slots = &mut keys[..];
        payloads.clear();
        payloads.extend(places[..len].iter().enumerate().map(|(at, place)| {
            all.fetch(places.get(at + PLACES_AHEAD));
            count += usize::from(!place.repeats());
            slots[count - 1] = all.key_at(place.number());
            (count - 1, all.payload_at(place.number()).bytes())
        }));
        keys.truncate(count);
        self.places = &places[len..];
        len > 0
    }
}

impl<'a> Iterator for EntryGroups<'a> {
    type Item = EntryGroup<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<EntryGroup<'a>> {
        let mut len = 0;
        while self.places.get(len).is_some_and(|place| len == 0 || place.repeats()) {
            self.entries.fetch(self.places.get(len + PLACES_AHEAD).filter(|_| len < PLACES_AHEAD));
            len += 1;
        }
        let places = self.places.split_off(..len).filter(|_| len > 0)?;
        Some(EntryGroup { entries: self.entries, places })
    }
}

impl DoubleEndedIterator for EntryGroups<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let first = self.places.iter().rposition(|place| !place.repeats())?;
        Some(EntryGroup { entries: self.entries, places: self.places.split_off(first..)? })
    }
}

impl<'a> EntryGroup<'a> {
    /// The number of entries.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.places.len()
    }

    #[inline(always)]
    pub fn key(self) -> Piece<'a> {
        self.entries.key_at(self.places[0].number())
    }

    #[inline(always)]
    pub fn payloads(self) -> impl Iterator<Item = Piece<'a>> {
        self.places.iter().map(
            #[inline(always)]
            move |place| self.entries.payload_at(place.number()),
        )
    }
}
