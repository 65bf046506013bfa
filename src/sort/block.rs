//! A block: as many entries as one core can sort within its cache.

use super::entry::{self, EntryLayout, LONG_HEADER, Pager, Pages, Repeats, SHORT_HEADER};
use super::groups::{Entries, EntryGroups, PLACES_AHEAD};
use super::order::{self, KeySorter, Slot};
use crate::error::cause::OrderFault;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::simd::Isa;
use crate::simd::slices::{PADDING, Piece, Slices};

/// The memory that a block needs for each entry, besides the entry's own bytes.
pub(super) const BYTES_PER_ENTRY: usize = order::BYTES_PER_KEY;

/// A buffer of entries, with an index that holds their sorted order once [`Block::sort`] has run.
pub(crate) struct Block {
    isa: Isa,
    layout: EntryLayout,
    pub(super) bytes: Vec<u8>,
    order: KeySorter,
    /// For a block from a merge: roughly what fraction of the merge is done once this block is.
    pub progress: f32,
}

impl Block {
    pub(super) fn new(isa: Isa, layout: EntryLayout) -> Self {
        Self { isa, layout, bytes: Vec::new(), order: KeySorter::new(isa), progress: 0.0 }
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.order.places().len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.order.places().is_empty()
    }

    /// The memory that the block will take while it is sorted.
    #[inline(always)]
    pub(super) fn footprint(&self) -> usize {
        self.bytes.len() + self.order.places().len() * BYTES_PER_ENTRY
    }

    /// Empties the block. It keeps up to `capacity` bytes allocated, and frees any more that a huge entry took.
    pub(super) fn clear(&mut self, capacity: usize) {
        self.bytes.clear();
        self.bytes.shrink_to(capacity);
        self.order.clear();
    }

    /// Adds one entry. `write` appends its body to the buffer, and returns the position in the buffer where the key
    /// ends.
    #[inline(always)]
    pub(super) fn push(&mut self, write: impl FnOnce(&mut Vec<u8>) -> Result<usize>) -> Result<()> {
        self.bytes.extend_from_slice(&[0; SHORT_HEADER]);
        let start = self.bytes.len();
        let written =
            write(&mut self.bytes).and_then(|key_end| entry::complete_header(start, key_end - start, &mut self.bytes));
        self.order.push(written.inspect_err(|_| self.bytes.truncate(start - SHORT_HEADER))?);
        Ok(())
    }

    /// Adds one entry for each row. Its body is that row's slice from each of `parts`, and then the terminator.
    /// `key_len` says how much of the body is the key.
    #[inline(always)]
    pub(super) fn push_all<const N: usize>(
        &mut self,
        parts: [Slices; N],
        key_len: impl Fn(usize) -> usize,
        terminator: Option<u8>,
    ) -> Result<()> {
        // Positions have 32 bits, so those of a longer buffer would already be wrong.
        parts.iter().try_for_each(|part| entry::check_len(part.data.len()))?;
        let sum = |positions: &[u32]| positions.iter().map(|&at| at as usize).sum::<usize>();
        let rows = parts[0].len();
        let total = parts.iter().map(|part| sum(part.ends) - sum(part.starts)).sum();
        entry::check_len(total)?;
        let mut at = self.bytes.len();
        self.bytes.resize(at + total + rows * (SHORT_HEADER + 1) + total / 250 * LONG_HEADER + PADDING, 0);
        let out = &mut self.bytes[..];
        let parts = parts.map(|part| part.range(0..rows));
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

    /// Finds the entries in `bytes`, after a merge has copied them in from runs.
    pub(super) fn index(&mut self) {
        let bytes = &self.bytes[..];
        let mut at = 0;
        self.order.push_until(
            #[inline(always)]
            move || {
                let (key, end) = (at < bytes.len()).then(|| entry::read(bytes, at))?;
                at = end;
                Some(key.start)
            },
        );
    }

    /// Makes the entries readable in the order in which they were added.
    pub(super) fn pad(&mut self) {
        self.bytes.extend_from_slice(&[0; PADDING]);
    }

    /// Sorts the entries, and drops repeats if the layout says so. All keys must have the same first `shared` bytes,
    /// which are not compared.
    pub(super) fn sort(&mut self, shared: usize) {
        self.pad();
        self.order.sort(&Entries::new(&self.bytes, self.layout, self.len()), shared);
        let entries = Entries::new(&self.bytes, self.layout, self.len());
        match self.layout.repeats {
            Repeats::Keep => {}
            Repeats::Drop => self.order.drop_repeats(|_, _| true),
            Repeats::DropIdentical => {
                self.order.drop_repeats(|repeat, first| entries.payload_at(repeat).equals(entries.payload_at(first)));
            }
        }
    }

    /// Call this after sorting. Under [`Repeats::DropIdentical`], it is an error if two entries that differ have the
    /// same key.
    pub fn check_repeats(&self) -> Result<()> {
        let places = if self.layout.repeats == Repeats::DropIdentical { self.order.places() } else { &[] };
        let Some(at) = places.iter().position(|place| place.repeats()) else { return Ok(()) };
        let [first, repeat] = [at - 1, at].map(|at| self.entries().payload_at(places[at].number()).bytes());
        Err(ties_differ(first, repeat))
    }

    #[inline(always)]
    fn entries(&self) -> Entries<'_> {
        Entries::new(&self.bytes, self.layout, self.len())
    }

    #[inline(always)]
    pub fn groups(&self) -> EntryGroups<'_> {
        self.groups_from(0)
    }

    /// The groups that follow the first `entries` entries, which must be whole groups.
    #[inline(always)]
    pub fn groups_from(&self, entries: usize) -> EntryGroups<'_> {
        EntryGroups { entries: self.entries(), places: &self.order.places()[entries..] }
    }

    /// Copies the payloads, in sorted order, to the start of `out`. `part` gives each key a part number, which must
    /// never decrease along the sorted keys. `end_part` is called with each number and the end of its payloads.
    pub fn gather(&self, out: &mut Vec<u8>, part: impl Fn(Piece) -> usize, mut end_part: impl FnMut(usize, usize)) {
        let entries = self.entries();
        let mut places = self.order.places();
        let mut end = 0;
        let out = room(out, self.bytes.len());
        let part_of = |place: &Slot| part(entries.key_at(place.number()));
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

    /// The size of the buffer that [`Block::write_pages`] needs.
    pub(super) fn room_for_pages(&self) -> usize {
        Pager::room_for(self.bytes.len())
    }

    /// Writes the sorted entries as pages of a run.
    pub(super) fn write_pages(&self, out: &mut [u8]) -> Pages {
        self.isa.vectorize(
            #[inline(always)]
            || {
                let entries = self.entries();
                let places = self.order.places();
                let mut pager = Pager::new(out);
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

/// The error for two different lines with the same key, under [`Repeats::DropIdentical`].
#[cold]
pub(crate) fn ties_differ(first: &[u8], repeat: &[u8]) -> Error {
    let [first, repeat] = [first, repeat].map(|line| quote(line.strip_suffix(b"\n").unwrap_or(line)));
    Error::data(format!("{first} and {repeat} have the same key but differ, so it is unclear whether one is a repeat"))
        .because(OrderFault::TiesDiffer)
}

#[inline(always)]
fn copy_payloads(entries: Entries, places: &[Slot], out: &mut [u8], mut end: usize) -> usize {
    for (at, place) in places.iter().enumerate() {
        entries.fetch(places.get(at + PLACES_AHEAD));
        end = entries.payload_at(place.number()).copy_to(out, end);
    }
    end
}

/// Makes `buffer` at least `len` bytes long. It never shrinks, so a reused buffer is not zeroed again each time.
pub(super) fn room(buffer: &mut Vec<u8>, len: usize) -> &mut [u8] {
    buffer.resize(len.max(buffer.len()), 0);
    buffer
}
