//! Entries that are few enough to be sorted within a core's cache.

use super::entry::{self, EntryLayout, Lengths, PAGE_SIZE, Pager, SHORT_HEADER};
use super::order::{self, Keys, Order, Place};
use crate::error::Result;
use crate::simd::slices::{PADDING, Piece};
use crate::simd::{Isa, prefetch};

/// What a block holds for each entry, beside its bytes.
pub(super) const BYTES_PER_ENTRY: usize = order::BYTES_PER_KEY;
/// Payloads of one key are joined up to this length, so that a merge can still part them.
const LONGEST_JOINED: usize = 2 * PAGE_SIZE;
/// In key order, entries lie all over the block. Each is fetched this many places before its use.
const PLACES_AHEAD: usize = 16;
const CACHE_LINE: usize = 64;

pub(crate) struct Block {
    layout: EntryLayout,
    pub(super) bytes: Vec<u8>,
    order: Order,
}

/// Entries, numbered by where their bodies start.
#[derive(Clone, Copy)]
struct Entries<'a> {
    bytes: &'a [u8],
    layout: EntryLayout,
}

impl<'a> Entries<'a> {
    #[inline(always)]
    fn key_at(self, start: usize) -> Piece<'a> {
        Piece { data: self.bytes, start, end: start + entry::lengths(self.bytes, start).key }
    }

    #[inline(always)]
    fn payload_at(self, start: usize) -> Piece<'a> {
        let Lengths { key, body, .. } = entry::lengths(self.bytes, start);
        Piece { data: self.bytes, start: start + self.layout.payload_start.unwrap_or(key), end: start + body }
    }
}

impl Keys for Entries<'_> {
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
}

/// Entries with one key, in the order in which they came. More of them may be in the next block.
#[derive(Clone, Copy)]
pub(crate) struct Group<'a> {
    entries: Entries<'a>,
    places: &'a [Place],
}

struct Groups<'a> {
    entries: Entries<'a>,
    places: &'a [Place],
    /// How many cache lines a usual entry has after its first.
    more_lines: usize,
}

impl<'a> Iterator for Groups<'a> {
    type Item = Group<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Group<'a>> {
        let mut len = 0;
        while self.places.get(len).is_some_and(|place| len == 0 || place.repeats()) {
            if let Some(ahead) = self.places.get(len + PLACES_AHEAD).filter(|_| len < PLACES_AHEAD) {
                for line in 0..self.more_lines + 1 {
                    prefetch(self.entries.bytes, ahead.number() + line * CACHE_LINE);
                }
            }
            len += 1;
        }
        let places = self.places.split_off(..len).filter(|_| len > 0)?;
        Some(Group { entries: self.entries, places })
    }
}

impl DoubleEndedIterator for Groups<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let first = self.places.iter().rposition(|place| !place.repeats())?;
        Some(Group { entries: self.entries, places: self.places.split_off(first..)? })
    }
}

impl<'a> Group<'a> {
    #[inline(always)]
    pub fn key(self) -> Piece<'a> {
        self.entries.key_at(self.places[0].number())
    }

    #[inline(always)]
    pub fn payloads(self) -> impl Iterator<Item = Piece<'a>> {
        let kept = if self.entries.layout.keeps_only_first { &self.places[..1] } else { self.places };
        kept.iter().map(
            #[inline(always)]
            move |place| self.entries.payload_at(place.number()),
        )
    }
}

impl Block {
    pub(super) fn new(isa: Isa, layout: EntryLayout) -> Self {
        Self { layout, bytes: Vec::new(), order: Order::new(isa) }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.order.places().is_empty()
    }

    /// The memory that it will have taken once it is sorted.
    #[inline(always)]
    pub(super) fn footprint(&self) -> usize {
        self.bytes.len() + self.order.places().len() * BYTES_PER_ENTRY
    }

    /// Keeps up to `capacity` bytes for the next entries, but not the room that a giant one took.
    pub(super) fn clear(&mut self, capacity: usize) {
        self.bytes.clear();
        self.bytes.shrink_to(capacity);
        self.order.clear();
    }

    /// Adds the body that `write` appends. That returns where in the buffer the key ends.
    #[inline(always)]
    pub(super) fn push(&mut self, write: impl FnOnce(&mut Vec<u8>) -> Result<usize>) -> Result<()> {
        self.bytes.extend_from_slice(&[0; SHORT_HEADER]);
        let start = self.bytes.len();
        let written =
            write(&mut self.bytes).and_then(|key_end| entry::complete_header(start, key_end - start, &mut self.bytes));
        self.order.push(written.inspect_err(|_| self.bytes.truncate(start - SHORT_HEADER))?);
        Ok(())
    }

    /// Finds the entries in bytes that were copied from runs.
    pub(super) fn index(&mut self) {
        let mut at = 0;
        while at < self.bytes.len() {
            let (key, end) = entry::read(&self.bytes, at);
            self.order.push(key.start);
            at = end;
        }
    }

    pub(super) fn sort(&mut self) {
        self.bytes.extend_from_slice(&[0; PADDING]);
        self.order.sort(&Entries { bytes: &self.bytes, layout: self.layout });
    }

    /// In key order.
    #[inline(always)]
    pub fn groups(&self) -> impl DoubleEndedIterator<Item = Group<'_>> {
        let places = self.order.places();
        let more_lines = ((self.bytes.len() / places.len().max(1) + CACHE_LINE / 2) / CACHE_LINE).min(4);
        Groups { entries: Entries { bytes: &self.bytes, layout: self.layout }, places, more_lines }
    }

    /// Appends the sorted entries as pages of a run, and returns the length of the longest page.
    pub(super) fn write_pages(&self, run: &mut Vec<u8>) -> usize {
        // A local vector's length can stay in a register.
        let (mut out, mut pager) = (std::mem::take(run), Pager::new());
        out.reserve(self.bytes.len() + self.bytes.len() / 32);
        for Group { entries, mut places } in self.groups() {
            while let Some(start) = places.split_off_first().map(|first| first.number()) {
                let Lengths { header, key, body } = entry::lengths(entries.bytes, start);
                if places.is_empty() || self.layout.keeps_only_first {
                    pager.admit(header + body, &mut out);
                    Piece { data: entries.bytes, start: start - header, end: start + body }.append_to(&mut out);
                    break;
                }
                let (mut len, mut joined) = (body, 0);
                for place in places {
                    let longer = len + entries.payload_at(place.number()).len();
                    if longer > LONGEST_JOINED + 2 * key {
                        break;
                    }
                    (len, joined) = (longer, joined + 1);
                }
                pager.admit(len, &mut out);
                entry::write_header(key, len, &mut out);
                Piece { data: entries.bytes, start, end: start + body }.append_to(&mut out);
                for place in places.split_off(..joined).unwrap_or_default() {
                    entries.payload_at(place.number()).append_to(&mut out);
                }
            }
        }
        pager.close(&mut out);
        *run = out;
        pager.longest
    }
}
