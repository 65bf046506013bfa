//! Lists of byte strings, each with a count: how they are written, sorted and freed of repeats.
//!
//! A member is its length above a bit that says whether a count follows, then its bytes, and then that count.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use crate::number::varint;
use crate::simd::slices::Piece;
use crate::simd::{Isa, prefetch};
use crate::sort::budget::release_if_large;
use crate::sort::order::{self, KeySorter, NumberedKeys};

#[inline(always)]
pub(super) fn write(member: &[u8], count: u128, list: &mut Vec<u8>) {
    varint::write((member.len() as u128) << 1 | u128::from(count != 1), list);
    list.extend_from_slice(member);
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

    /// The number of different members. If there is a list for them, they are appended to it as they first came.
    #[inline]
    pub fn distinct(self, mut list: Option<&mut Vec<u8>>) -> usize {
        const FEW: usize = 64;
        /// The first table holds at most so many, in case the members are mostly repeats.
        const FIRST_TRY: usize = 1 << 15;
        let count = self.iter().count();
        if count <= 1 && list.is_none() {
            return count;
        } else if count <= FEW {
            return self.insert_all(&mut [0; 4 * FEW], list).expect("there is room for all");
        }
        let start = list.as_ref().map_or(0, |list| list.len());
        let mut room = count.min(FIRST_TRY);
        loop {
            // Sparse tables are quicker, and large ones must be thrifty.
            let mut slots = vec![0; (2 * room).max(4 * room.min(FIRST_TRY))];
            let found = self.insert_all(&mut slots, list.as_deref_mut());
            release_if_large(&mut slots);
            match found {
                Some(found) => return found,
                None => list.iter_mut().for_each(|list| list.truncate(start)),
            }
            room = count.min(8 * room);
        }
    }

    /// [`Members::distinct`] with a given hash table. None if that gets more than half full.
    #[inline(never)]
    fn insert_all(self, slots: &mut [u64], mut list: Option<&mut Vec<u8>>) -> Option<usize> {
        // A slot is zero, a short member's word, or a long one's start above some of its hash and the last byte of its word.
        const USED: u64 = 0x80;
        /// So many members are hashed before any is looked up, so that their cache misses overlap.
        const AT_ONCE: usize = 16;
        let hasher = RandomState::default();
        let mut members = self.iter();
        let mut hashed = [(&[][..], 0, 0); AT_ONCE];
        let mut found = 0;
        loop {
            let mut len = 0;
            for (entry, (start, member, _)) in hashed.iter_mut().zip(&mut members) {
                let word = self.word_of(start, member) | USED;
                let is_long = order::goes_on(word);
                let hash = if is_long { hasher.hash_one(member) } else { hasher.hash_one(word) };
                let wanted = if is_long { (start as u64) << 24 | hash & 0xff_ff00 | word & 0xff } else { word };
                let home = ((u128::from(hash) * slots.len() as u128) >> 64) as usize;
                prefetch(slots, home);
                *entry = (member, wanted, home);
                len += 1;
            }
            for &(member, wanted, mut at) in &hashed[..len] {
                let is_same = |slot: u64| match order::goes_on(wanted) {
                    true => (slot ^ wanted) & 0xff_ffff == 0 && self.key((slot >> 24) as usize) == member,
                    false => slot == wanted,
                };
                while slots[at] != 0 && !is_same(slots[at]) {
                    at = if at + 1 < slots.len() { at + 1 } else { 0 };
                }
                let is_new = slots[at] == 0;
                slots[at] = wanted;
                found += usize::from(is_new);
                if let Some(list) = list.as_mut().filter(|_| is_new) {
                    write(member, 1, list);
                }
            }
            if 2 * found > slots.len() {
                return None;
            } else if len < AT_ONCE {
                return Some(found);
            }
        }
    }

    /// The sort's word for the member at `start`.
    #[inline(always)]
    fn word_of(self, start: usize, member: &[u8]) -> u64 {
        match self.0[start + 1..].first_chunk() {
            Some(&head) if member.len() < 0x40 => order::padded_word(head, member.len()),
            _ => order::word(member),
        }
    }

    /// Whether the first members repeat so often that at least a third of all would be repeats, were they drawn at random.
    pub fn seem_to_repeat(self) -> bool {
        const SMALLEST_SAMPLE: usize = 4 << 10;
        let sample = Self(&self.0[..self.prefix_len((32 * self.0.len().isqrt()).max(SMALLEST_SAMPLE))]);
        let count = sample.iter().count();
        let repeats = count - sample.distinct(None);
        // As with birthdays, the share of repeats grows in step with the sample.
        3 * repeats * self.0.len() > count * sample.0.len()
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

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn distinct_members_are_those_of_a_set() {
        let mut rng = fastrand::Rng::with_seed(12);
        for count in [0, 1, 2, 16, 64, 65, 1000, 200_000] {
            for longest in [1, 4, 12, 80] {
                let member = |_| (0..rng.usize(..longest)).map(|_| rng.u8(..3)).collect::<Vec<_>>();
                let members: Vec<_> = (0..count).map(member).collect();
                let mut list = Vec::new();
                members.iter().for_each(|member| write(member, 1, &mut list));
                let mut seen = HashSet::new();
                let mut expected = b"=".to_vec();
                members.iter().filter(|member| seen.insert(*member)).for_each(|member| write(member, 1, &mut expected));

                let mut found = b"=".to_vec();
                assert_eq!(Members(&list).distinct(Some(&mut found)), seen.len());
                assert!(found == expected && Members(&list).distinct(None) == seen.len(), "{count} {longest}");
            }
        }
    }
}
