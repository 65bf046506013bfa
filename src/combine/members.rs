//! Lists of byte strings, each with a count: how they are written and sorted.
//!
//! A member is its length above a bit that says whether a count follows, then its bytes, and then that count.

use crate::number::varint;
use crate::simd::Isa;
use crate::simd::slices::{Piece, append_short};
use crate::sort::order::{self, KeySorter, NumberedKeys};

#[inline(always)]
pub(super) fn write(member: &[u8], count: u128, list: &mut Vec<u8>) {
    varint::write((member.len() as u128) << 1 | u128::from(count != 1), list);
    append_short(member, list);
    if count != 1 {
        varint::write(count, list);
    }
}

/// [`write()`] with a count of one.
#[inline(always)]
pub(super) fn write_piece(member: Piece, list: &mut Vec<u8>) {
    if member.len() >= 0x40 {
        return write(member.bytes(), 1, list);
    }
    list.push((member.len() as u8) << 1);
    member.append_to(list);
}

/// Writes the member that `write_member` appends.
#[inline(always)]
pub(super) fn write_with(count: u128, list: &mut Vec<u8>, write_member: impl FnOnce(&mut Vec<u8>)) {
    let start = list.len();
    list.push(0);
    write_member(list);
    match list.len() - start - 1 {
        short @ ..0x40 if count == 1 => list[start] = (short << 1) as u8,
        _ => write(&list.split_off(start)[1..], count, list),
    }
}

/// Takes a member and its count off the front.
#[inline(always)]
pub(super) fn read<'a>(list: &mut &'a [u8]) -> (&'a [u8], u128) {
    // A branch for the usual member keeps the chain from one length to the next short.
    if list[0] & 0x81 == 0 {
        let (member, rest) = list[1..].split_at(usize::from(list[0] >> 1));
        *list = rest;
        return (member, 1);
    }
    let head = varint::read(list) as usize;
    let member = list.split_off(..head >> 1).unwrap_or_default();
    (member, if head & 1 == 1 { varint::read(list) } else { 1 })
}

/// A list of members. For sorting, they are numbered by where they start.
#[derive(Clone, Copy)]
pub(super) struct Members<'a>(pub &'a [u8]);

impl<'a> Members<'a> {
    /// Each member's start, bytes and count.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = (usize, &'a [u8], u128)> {
        let mut rest = self.0;
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let start = self.0.len() - rest.len();
                (!rest.is_empty()).then(|| read(&mut rest)).map(|(member, count)| (start, member, count))
            },
        )
    }

    /// The length of the fewest first members that have `size` bytes, or else of all.
    #[inline(always)]
    pub fn prefix_len(self, size: usize) -> usize {
        if self.0.len() <= size {
            return self.0.len();
        }
        self.iter().map(|(start, ..)| start).find(|&start| start >= size).unwrap_or(self.0.len())
    }

    /// Cuts the list into lists of about `size` bytes.
    pub fn chunks(mut self, size: usize) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            self.0.split_off(..self.prefix_len(size)).filter(|chunk| !chunk.is_empty()).map(Self)
        })
    }

    /// Hands over each different member, from the lowest on, with its count.
    pub fn each_sorted(self, mut each: impl FnMut(&[u8], u128)) {
        let count = self.iter().count();
        if count <= 1 {
            return self.iter().for_each(|(_, member, count)| each(member, count));
        }
        let mut order = KeySorter::new(Isa::Portable);
        order.reserve(count);
        self.iter().for_each(|(start, ..)| order.push(start));
        order.sort(&self, 0);
        for places in order.groups() {
            let count = places.iter().map(|place| read(&mut &self.0[place.number()..]).1).sum();
            each(self.key(places[0].number()), count);
        }
    }
}

impl NumberedKeys for Members<'_> {
    #[inline(always)]
    fn key(&self, start: usize) -> &[u8] {
        read(&mut &self.0[start..]).0
    }

    /// Later members serve as padding for all but the last few.
    #[inline(always)]
    fn word(&self, start: usize, depth: usize) -> u64 {
        let mut rest = &self.0[start..];
        let len = varint::read(&mut rest) as usize >> 1;
        rest[depth..]
            .first_chunk()
            .map_or_else(|| order::word(&rest[depth..len]), |&head| order::padded_word(head, len - depth))
    }
}
