//! Entries that are few enough to be sorted within a core's cache.

use super::entry::{self, Layout, PAGE_SIZE, Pager, SHORT_HEADER};
use super::order::{self, Order, Place};
use crate::error::Result;
use crate::simd::Isa;
use crate::simd::slices::{PADDING, Piece, Spans};

/// What a block holds for each entry, beside its bytes.
pub(super) const BYTES_PER_ENTRY: usize = 2 * size_of::<u32>() + order::BYTES_PER_KEY;
/// Payloads of one key are joined up to this length, so that a merge can still part them.
const LONGEST_JOINED: usize = 2 * PAGE_SIZE;

pub(crate) struct Block {
    layout: Layout,
    pub(super) bytes: Vec<u8>,
    keys: Spans,
    order: Order,
}

/// Entries with one key, in the order in which they came. More of them may be in the next block.
#[derive(Clone, Copy)]
pub(crate) struct Group<'a> {
    block: &'a Block,
    places: &'a [Place],
}

impl<'a> Group<'a> {
    #[inline(always)]
    pub fn key(self) -> Piece<'a> {
        self.block.key(self.places[0])
    }

    #[inline(always)]
    pub fn payloads(self) -> impl Iterator<Item = Piece<'a>> {
        let kept = if self.block.layout.keeps_only_first { &self.places[..1] } else { self.places };
        kept.iter().map(move |&place| self.block.payload(place))
    }
}

impl Block {
    pub(super) fn new(isa: Isa, layout: Layout) -> Self {
        Self { layout, bytes: Vec::new(), keys: Spans::default(), order: Order::new(isa) }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.keys.starts.is_empty()
    }

    /// The memory that it will have taken once it is sorted.
    #[inline(always)]
    pub(super) fn footprint(&self) -> usize {
        self.bytes.len() + self.keys.starts.len() * BYTES_PER_ENTRY
    }

    /// Keeps up to `capacity` bytes for the next entries, but not the room that a giant one took.
    pub(super) fn clear(&mut self, capacity: usize) {
        self.bytes.clear();
        self.bytes.shrink_to(capacity);
        self.keys.clear();
    }

    /// Adds the body that `write` appends. That returns where in the buffer the key ends.
    #[inline(always)]
    pub(super) fn push(&mut self, write: impl FnOnce(&mut Vec<u8>) -> Result<usize>) -> Result<()> {
        self.bytes.extend_from_slice(&[0; SHORT_HEADER]);
        let start = self.bytes.len();
        let key_len = write(&mut self.bytes).inspect_err(|_| self.bytes.truncate(start - SHORT_HEADER))? - start;
        let start = entry::complete_header(start, key_len, &mut self.bytes);
        self.keys.push(start, start + key_len);
        Ok(())
    }

    /// Finds the entries in bytes that were copied from runs.
    pub(super) fn index(&mut self) {
        let (bytes, mut keys, mut at) = (&self.bytes[..], std::mem::take(&mut self.keys), 0);
        while at < bytes.len() {
            let (key, end) = entry::read(bytes, at);
            keys.push(key.start, key.end);
            at = end;
        }
        self.keys = keys;
    }

    pub(super) fn sort(&mut self) {
        self.bytes.extend_from_slice(&[0; PADDING]);
        self.order.sort(self.keys.starts.len(), &self.keys.of(&self.bytes));
    }

    #[inline(always)]
    fn key(&self, place: Place) -> Piece<'_> {
        self.keys.of(&self.bytes).get(place.number())
    }

    #[inline(always)]
    fn payload(&self, place: Place) -> Piece<'_> {
        let key = self.key(place);
        let start = self.layout.payload_start.map_or(key.end, |offset| key.start + offset);
        Piece { start, end: entry::around(&self.bytes, key.start).end, ..key }
    }

    /// In key order.
    #[inline(always)]
    pub fn groups(&self) -> impl DoubleEndedIterator<Item = Group<'_>> {
        self.order.groups().map(|places| Group { block: self, places })
    }

    /// Appends the sorted entries as pages of a run, and returns the length of the longest page.
    pub(super) fn write_pages(&self, run: &mut Vec<u8>) -> usize {
        // A local vector's length can stay in a register.
        let (mut out, mut pager) = (std::mem::take(run), Pager::new());
        out.reserve(self.bytes.len() + self.bytes.len() / 32);
        for mut places in self.order.groups() {
            if places.len() == 1 || self.layout.keeps_only_first {
                let whole = entry::around(&self.bytes, self.keys.starts[places[0].number()] as usize);
                pager.admit(whole.len(), &mut out);
                Piece { data: &self.bytes, start: whole.start, end: whole.end }.append_to(&mut out);
                continue;
            }
            while let [first, others @ ..] = places {
                let key = self.key(*first);
                let body = Piece { end: self.payload(*first).end, ..key };
                let (mut len, mut joined) = (body.len(), 0);
                for &place in others {
                    let longer = len + self.payload(place).len();
                    if longer > LONGEST_JOINED + 2 * key.len() {
                        break;
                    }
                    (len, joined) = (longer, joined + 1);
                }
                pager.admit(len, &mut out);
                entry::write_header(key.len(), len, &mut out);
                body.append_to(&mut out);
                others[..joined].iter().for_each(|&place| self.payload(place).append_to(&mut out));
                places = &others[joined..];
            }
        }
        pager.close(&mut out);
        *run = out;
        pager.longest
    }
}
