//! A hash table that numbers keys in the order in which they first come.
//!
//! Frequent keys come early, so their entries and states end up side by side in the cache. A batch
//! is looked up in passes, so that its cache misses overlap. The hash has a random seed: Java's is
//! trivial to collide.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use foldhash::fast::RandomState;

use super::Grouping;
use crate::simd::slices::{Piece, Slices, low_bytes, same_bytes, select};
use crate::simd::{Isa, prefetch};
use crate::sort::budget::release;
use crate::sort::order;

const LONGEST_INLINE: usize = 15;
/// In place of an entry's length: the key is in the arena.
const LONG: u8 = 0xff;
const FEWEST_SLOTS: usize = 1 << 10;

/// A short key, zeros, and its length. Or else, from the lowest bits: the key's hash (32), length
/// (32) and position in the arena (56), and [`LONG`].
#[derive(Clone, Copy, Default, Eq, PartialEq)]
#[repr(align(16))]
struct Entry([u8; 16]);

impl Entry {
    fn is_long(self) -> bool {
        self.0[15] == LONG
    }

    /// Where a long key is in the arena.
    fn range(self) -> Range<usize> {
        let (len, start) = ((self.number() >> 32) as u32, (self.number() << 8 >> 72) as usize);
        start..start + len as usize
    }

    fn number(self) -> u128 {
        u128::from_le_bytes(self.0)
    }
}

#[derive(Default)]
pub(crate) struct KeyTable {
    hasher: RandomState,
    /// Zero, or a key's number plus one, under the bits of its hash that the slot's index lacks.
    /// At most half are in use.
    slots: Vec<u32>,
    entries: Vec<Entry>,
    arena: Vec<u8>,
    lookups: Lookups,
}

/// The batch at hand.
#[derive(Default)]
struct Lookups {
    wanted: Vec<Entry>,
    hashes: Vec<u32>,
    /// The rows that the next pass is for.
    rows: Vec<u32>,
}

impl KeyTable {
    pub fn clear(&mut self) {
        release(&mut self.slots);
        release(&mut self.entries);
        release(&mut self.arena);
    }

    /// Starts loading the keys of these groups.
    pub fn prefetch(&self, groups: &[u32]) {
        groups.iter().for_each(|&group| prefetch(&self.entries, group as usize));
        self.prefetch_long_keys(groups.iter().copied());
    }

    #[inline(always)]
    fn prefetch_long_keys(&self, groups: impl Iterator<Item = u32>) {
        for entry in groups.filter_map(|group| self.entries.get(group as usize)) {
            let range = if entry.is_long() { entry.range() } else { 0..0 };
            prefetch(&self.arena, range.start);
            prefetch(&self.arena, range.start + range.len() / 2);
            prefetch(&self.arena, range.end);
        }
    }

    /// Frees the index, which the next look-up rebuilds.
    pub fn release_slots(&mut self) {
        release(&mut self.slots);
    }

    #[inline(always)]
    fn hash_of(&self, entry: Entry) -> u32 {
        if entry.is_long() { entry.number() as u32 } else { self.hasher.hash_one(entry.number()) as u32 }
    }

    /// It still lacks the key's position.
    #[inline(always)]
    fn long_entry(&self, key: &[u8]) -> Entry {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(key);
        Entry((u128::from(hasher.finish() as u32) | (key.len() as u128) << 32 | u128::from(LONG) << 120).to_le_bytes())
    }

    #[inline(always)]
    fn holds(&self, entry: Entry, wanted: Entry, key: Piece) -> bool {
        if wanted.is_long() {
            entry.is_long()
                && entry.number() as u64 == wanted.number() as u64
                && same_bytes(&self.arena[entry.range()], key.bytes())
        } else {
            entry == wanted
        }
    }

    /// The first slot from `at` on that is empty or may hold `hash`, and the number in it.
    #[inline(always)]
    fn probe(&self, hash: u32, mut at: usize) -> (usize, Option<u32>) {
        let mask = self.slots.len() - 1;
        loop {
            let slot = self.slots[at & mask];
            if slot == 0 || (slot ^ hash) as usize <= mask {
                return (at & mask, (slot & mask as u32).checked_sub(1));
            }
            at += 1;
        }
    }

    fn occupy(&mut self, at: usize, hash: u32, number: usize) {
        self.slots[at] = hash & !(self.slots.len() as u32 - 1) | (number as u32 + 1);
    }

    /// Sets each key's entry and hash, and starts loading its slot.
    #[inline(always)]
    fn hash_all(&self, keys: Slices, Lookups { wanted, hashes, rows }: &mut Lookups) {
        let (slots, hasher) = (&self.slots[..], self.hasher.clone());
        let all = keys.iter().zip(&mut *wanted).zip(&mut *hashes);
        select(
            rows,
            all.map(|((key, wanted), hash)| {
                let number = inline_number(key);
                (*wanted, *hash) = (Entry(number.to_le_bytes()), hasher.hash_one(number) as u32);
                prefetch(slots, *hash as usize & (slots.len() - 1));
                key.len() > LONGEST_INLINE
            }),
        );
        for row in rows.iter().map(|&row| row as usize) {
            wanted[row] = self.long_entry(keys.get(row).bytes());
            hashes[row] = self.hash_of(wanted[row]);
            prefetch(slots, hashes[row] as usize & (slots.len() - 1));
        }
    }

    /// Finds the short keys that are in their first slot, which the frequent ones are, with no
    /// branch to mispredict. The other rows are left.
    #[inline(always)]
    fn find_at_home(&self, Lookups { wanted, hashes, rows }: &mut Lookups, groups: &mut [u32]) {
        let (slots, entries) = (&self.slots[..], &self.entries[..]);
        let Some(last) = entries.len().checked_sub(1) else { return select(rows, groups.iter().map(|_| true)) };
        let mask = slots.len() - 1;
        for (&hash, group) in hashes.iter().zip(&mut *groups) {
            *group = (slots[hash as usize & mask] & mask as u32).saturating_sub(1);
            prefetch(entries, *group as usize);
        }
        select(
            rows,
            wanted
                .iter()
                .zip(groups)
                .map(|(&wanted, group)| (entries[last.min(*group as usize)] != wanted) | wanted.is_long()),
        );
    }

    #[inline(always)]
    fn find_the_rest(&mut self, keys: Slices, Lookups { wanted, hashes, rows }: &Lookups, groups: &mut [u32]) {
        let rows = rows.iter().map(|&row| row as usize);
        for row in rows.clone() {
            groups[row] = self.probe(hashes[row], hashes[row] as usize).1.unwrap_or(u32::MAX);
            prefetch(&self.entries, groups[row] as usize);
        }
        self.prefetch_long_keys(rows.clone().map(|row| groups[row]));
        for row in rows {
            let (guess, key) = (self.entries.get(groups[row] as usize), keys.get(row));
            if !guess.is_some_and(|&entry| self.holds(entry, wanted[row], key)) {
                groups[row] = self.find_or_insert(wanted[row], hashes[row], key);
            }
        }
    }

    #[inline(always)]
    fn find_or_insert(&mut self, wanted: Entry, hash: u32, key: Piece) -> u32 {
        let mut found = self.probe(hash, hash as usize);
        while let (at, Some(number)) = found {
            if self.holds(self.entries[number as usize], wanted, key) {
                return number;
            }
            found = self.probe(hash, at + 1);
        }
        self.occupy(found.0, hash, self.entries.len());
        if wanted.is_long() {
            self.entries.push(Entry((wanted.number() | (self.arena.len() as u128) << 64).to_le_bytes()));
            self.arena.extend_from_slice(key.bytes());
        } else {
            self.entries.push(wanted);
        }
        self.entries.len() as u32 - 1
    }

    /// Rebuilds from the entries, so that the old slots and the new are never held together.
    fn reserve(&mut self, more: usize) {
        let needed = 2 * (self.len() + more);
        if needed <= self.slots.len() {
            return;
        }
        self.slots.clear();
        self.slots.resize(needed.next_power_of_two().max(FEWEST_SLOTS), 0);
        let mask = self.slots.len() - 1;
        for number in 0..self.len() {
            if let Some(&ahead) = self.entries.get(number + 16) {
                prefetch(&self.slots, self.hash_of(ahead) as usize & mask);
            }
            let hash = self.hash_of(self.entries[number]);
            let mut at = hash as usize & mask;
            while self.slots[at] != 0 {
                at = (at + 1) & mask;
            }
            self.occupy(at, hash, number);
        }
    }
}

impl Grouping for KeyTable {
    /// An entry, and up to four slots or the sort's own entry.
    const PER_KEY: usize = size_of::<Entry>() + order::BYTES_PER_KEY;

    fn assign(&mut self, isa: Isa, keys: Slices, groups: &mut Vec<u32>) {
        self.reserve(keys.len());
        let mut lookups = std::mem::take(&mut self.lookups);
        lookups.wanted.resize(keys.len(), Entry::default());
        lookups.hashes.resize(keys.len(), 0);
        groups.resize(keys.len(), 0);
        isa.vectorize(
            #[inline(always)]
            || {
                self.hash_all(keys, &mut lookups);
                self.find_at_home(&mut lookups, groups);
                self.find_the_rest(keys, &lookups, groups);
            },
        );
        self.lookups = lookups;
    }

    fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    fn key(&self, group: u32) -> &[u8] {
        let entry = &self.entries[group as usize];
        if entry.is_long() { &self.arena[entry.range()] } else { &entry.0[..usize::from(entry.0[15])] }
    }

    fn memory(&self) -> usize {
        self.len() * Self::PER_KEY + self.arena.len()
    }
}

/// The [`Entry`] of a short key, and rubbish for a long one.
#[inline(always)]
fn inline_number(key: Piece) -> u128 {
    u128::from_le_bytes(*key.head()) & low_bytes(key.len()) | (key.len() as u128) << 120
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::simd::slices::SliceList;

    #[test]
    fn numbers_keys_as_they_first_come_whatever_their_length() {
        let mut rng = fastrand::Rng::with_seed(15);
        for isa in Isa::available() {
            let (mut table, mut model, mut groups) = (KeyTable::default(), HashMap::new(), Vec::new());
            for round in 0..200 {
                // Zeros and the byte for a long key are what an entry could take for its own.
                let key = |_| (0..rng.usize(..20)).map(|_| [0, 0, 1, LONG][rng.usize(..4)]).collect::<Vec<u8>>();
                let keys: Vec<_> = (0..round).map(key).collect();
                table.assign(isa, keys.iter().collect::<SliceList>().slices(), &mut groups);
                for (key, &group) in keys.iter().zip(&groups) {
                    let next = model.len() as u32;
                    assert_eq!((group, table.key(group)), (*model.entry(key.clone()).or_insert(next), &key[..]));
                }
                if round % 50 == 0 {
                    table.release_slots();
                }
            }
            assert!(table.len() == model.len() && table.len() > 4 * FEWEST_SLOTS);
        }
    }
}
