//! Entries that are few enough to be sorted within a core's cache.

use super::entry::{self, EntryLayout, LONG_HEADER, Lengths, Pager, Pages, SHORT_HEADER};
use super::order::{self, Keys, Order, Place};
use crate::error::Result;
use crate::simd::slices::{PADDING, Piece, Slices};
use crate::simd::{Isa, prefetch};

/// What a block holds for each entry, beside its bytes.
pub(super) const BYTES_PER_ENTRY: usize = order::BYTES_PER_KEY;
/// In key order, entries lie all over the block. Each is fetched this many places before its use.
const PLACES_AHEAD: usize = 16;
const CACHE_LINE: usize = 64;

pub(crate) struct Block {
    isa: Isa,
    layout: EntryLayout,
    pub(super) bytes: Vec<u8>,
    order: Order,
}

/// Entries, numbered by where their bodies start.
#[derive(Clone, Copy)]
struct Entries<'a> {
    bytes: &'a [u8],
    layout: EntryLayout,
    /// Whether a usual one takes more than a cache line.
    are_long: bool,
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

    #[inline(always)]
    fn fetch(self, place: Option<&Place>) {
        let Some(start) = place.map(|place| place.number()) else { return };
        prefetch(self.bytes, start);
        if self.are_long {
            (1..4).for_each(|line| prefetch(self.bytes, start + line * CACHE_LINE));
        }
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

    #[inline(always)]
    fn are_equal(&self, left: usize, right: usize, depth: usize) -> bool {
        self.key_at(left).skip(depth).equals(self.key_at(right).skip(depth))
    }
}

/// Entries with one key, in the order in which they came. More of them may be in the next block.
#[derive(Clone, Copy)]
pub(crate) struct Group<'a> {
    entries: Entries<'a>,
    places: &'a [Place],
}

/// The groups of a block, in key order.
pub(crate) struct Groups<'a> {
    entries: Entries<'a>,
    places: &'a [Place],
}

impl<'a> Groups<'a> {
    /// Takes the next groups, with about so many entries, in a form that has no branch for each.
    /// A payload comes with the number of its key. False if no group is left.
    #[inline(always)]
    pub fn next_many(
        &mut self,
        entries: usize,
        keys: &mut Vec<Piece<'a>>,
        payloads: &mut Vec<(usize, &'a [u8])>,
    ) -> bool {
        let mut len = entries.min(self.places.len());
        len += self.places[len..].iter().take_while(|place| place.repeats()).count();
        let (all, places, mut count) = (self.entries, self.places, 0);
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

impl<'a> Iterator for Groups<'a> {
    type Item = Group<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Group<'a>> {
        let mut len = 0;
        while self.places.get(len).is_some_and(|place| len == 0 || place.repeats()) {
            self.entries.fetch(self.places.get(len + PLACES_AHEAD).filter(|_| len < PLACES_AHEAD));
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
        self.places.iter().map(
            #[inline(always)]
            move |place| self.entries.payload_at(place.number()),
        )
    }
}

impl Block {
    pub(super) fn new(isa: Isa, layout: EntryLayout) -> Self {
        Self { isa, layout, bytes: Vec::new(), order: Order::new(isa) }
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.order.places().len()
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

    /// Adds for each row its parts and the terminator, end to end.
    #[inline(always)]
    pub(super) fn push_all<const N: usize>(
        &mut self,
        parts: [Slices; N],
        key_len: impl Fn(usize) -> usize,
        terminator: Option<u8>,
    ) -> Result<()> {
        // Positions in a longer buffer would have wrapped around.
        parts.iter().try_for_each(|part| entry::check_len(part.data.len()))?;
        let sum = |positions: &[u32]| positions.iter().map(|&at| at as usize).sum::<usize>();
        let (rows, total) = (parts[0].len(), parts.iter().map(|part| sum(part.ends) - sum(part.starts)).sum());
        entry::check_len(total)?;
        let mut at = self.bytes.len();
        self.bytes.resize(at + total + rows * (SHORT_HEADER + 1) + total / 250 * LONG_HEADER + PADDING, 0);
        let (out, parts) = (&mut self.bytes[..], parts.map(|part| part.range(0..rows)));
        self.order.push_all(
            rows,
            #[inline(always)]
            move |row| {
                let pieces = parts.map(|part| part.get(row));
                let len = pieces.iter().map(|piece| piece.len()).sum::<usize>() + usize::from(terminator.is_some());
                let start = entry::put_header(key_len(row), len, out, at);
                let end = pieces.iter().fold(start, |at, piece| piece.copy_to(out, at));
                (out[end], at) = (terminator.unwrap_or(0), start + len);
                start
            },
        );
        if let Some(last) = self.order.places().last().map(|place| place.number()) {
            self.bytes.truncate(last + entry::lengths(&self.bytes, last).body);
        } else {
            self.bytes.clear();
        }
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

    /// All the keys must agree in their first `shared` bytes.
    pub(super) fn sort(&mut self, shared: usize) {
        self.bytes.extend_from_slice(&[0; PADDING]);
        self.order.sort(&Entries { bytes: &self.bytes, layout: self.layout, are_long: false }, shared);
        if self.layout.keeps_only_first {
            self.order.drop_repeats();
        }
    }

    #[inline(always)]
    fn entries(&self) -> Entries<'_> {
        Entries { bytes: &self.bytes, layout: self.layout, are_long: self.bytes.len() > self.len() * CACHE_LINE / 2 }
    }

    #[inline(always)]
    pub fn groups(&self) -> Groups<'_> {
        Groups { entries: self.entries(), places: self.order.places() }
    }

    /// Lays the sorted payloads side by side at the start of `out`. `part` numbers the keys, never
    /// downwards, and `end_part` is told where each part ends.
    pub fn gather(&self, out: &mut Vec<u8>, part: impl Fn(Piece) -> usize, mut end_part: impl FnMut(usize, usize)) {
        let (entries, mut places, mut end) = (self.entries(), self.order.places(), 0);
        let out = room(out, self.bytes.len());
        let part_of = |place: &Place| part(entries.key_at(place.number()));
        while let Some(number) = places.first().map(part_of) {
            let len = places.partition_point(|place| part_of(place) == number);
            end = self.isa.vectorize(
                #[inline(always)]
                || copy_payloads(entries, &places[..len], out, end),
            );
            end_part(number, end);
            places = &places[len..];
        }
    }

    /// What [`Block::write_pages`] needs.
    pub(super) fn room_for_pages(&self) -> usize {
        Pager::room_for(self.bytes.len())
    }

    /// Writes the sorted entries as pages of a run.
    pub(super) fn write_pages(&self, out: &mut [u8]) -> Pages {
        self.isa.vectorize(
            #[inline(always)]
            || {
                let (entries, places, mut pager) = (self.entries(), self.order.places(), Pager::new(out));
                for (at, place) in places.iter().enumerate() {
                    entries.fetch(places.get(at + PLACES_AHEAD));
                    if !(place.repeats() && pager.join(entries.payload_at(place.number()))) {
                        pager.push(entries.bytes, place.number());
                    }
                }
                pager.finish()
            },
        )
    }
}

#[inline(always)]
fn copy_payloads(entries: Entries, places: &[Place], out: &mut [u8], mut end: usize) -> usize {
    for (at, place) in places.iter().enumerate() {
        entries.fetch(places.get(at + PLACES_AHEAD));
        end = entries.payload_at(place.number()).copy_to(out, end);
    }
    end
}

/// A buffer that is written over again and again only grows, so that it is not zeroed each time.
pub(super) fn room(buffer: &mut Vec<u8>, len: usize) -> &mut [u8] {
    buffer.resize(len.max(buffer.len()), 0);
    buffer
}
