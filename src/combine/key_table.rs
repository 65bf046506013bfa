//! A hash table that numbers keys in the order in which they first come.
//!
//! Frequent keys come early, so their entries and states end up side by side in the cache. A batch
//! is looked up in passes, so that its cache misses overlap. The hash has a random seed: Java's is
//! trivial to collide.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;

use super::groups::Grouping;
use crate::memory::release;
use crate::order;
use crate::simd::{Isa, prefetch};
use crate::slices::{Piece, Slices};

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
    /// The batch at hand.
    wanted: Vec<Entry>,
    hashes: Vec<u32>,
}

impl KeyTable {
    pub fn clear(&mut self) {
        release(&mut self.slots);
        release(&mut self.entries);
        release(&mut self.arena);
    }

    /// Frees the index, which the next look-up rebuilds.
    pub(super) fn release_slots(&mut self) {
        release(&mut self.slots);
    }

    #[inline(always)]
    fn hash_of(&self, entry: Entry) -> u32 {
        if entry.is_long() { entry.number() as u32 } else { self.hasher.hash_one(entry.number()) as u32 }
    }

    /// A long key's entry still lacks its position.
    #[inline(always)]
    fn entry_of(&self, key: Piece) -> Entry {
        let number = if key.len() <= LONGEST_INLINE {
            key.word() | (key.len() as u128) << 120
        } else {
            let mut hasher = self.hasher.build_hasher();
            hasher.write(key.bytes());
            u128::from(hasher.finish() as u32) | (key.len() as u128) << 32 | u128::from(LONG) << 120
        };
        Entry(number.to_le_bytes())
    }

    #[inline(always)]
    fn long_key(&self, entry: Entry) -> &[u8] {
        let (len, start) = ((entry.number() >> 32) as u32, (entry.number() << 8 >> 72) as usize);
        &self.arena[start..start + len as usize]
    }

    #[inline(always)]
    fn holds(&self, entry: Entry, wanted: Entry, key: Piece) -> bool {
        if wanted.is_long() {
            entry.is_long() && entry.number() as u64 == wanted.number() as u64 && self.long_key(entry) == key.bytes()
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

    #[inline(never)]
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
                prefetch(&self.slots[self.hash_of(ahead) as usize & mask]);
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
        let (mut wanted, mut hashes) = (std::mem::take(&mut self.wanted), std::mem::take(&mut self.hashes));
        wanted.resize(keys.len(), Entry::default());
        hashes.resize(keys.len(), 0);
        groups.resize(keys.len(), 0);
        isa.vectorize(
            #[inline(always)]
            || {
                for ((key, wanted), hash) in keys.iter().zip(&mut wanted).zip(&mut hashes) {
                    *wanted = self.entry_of(key);
                    *hash = self.hash_of(*wanted);
                    prefetch(&self.slots[*hash as usize & (self.slots.len() - 1)]);
                }
                for (&hash, group) in hashes.iter().zip(&mut *groups) {
                    *group = self.probe(hash, hash as usize).1.unwrap_or(u32::MAX);
                    self.entries.get(*group as usize).map(prefetch);
                }
                for (((key, &wanted), &hash), group) in keys.iter().zip(&wanted).zip(&hashes).zip(groups) {
                    if !self.entries.get(*group as usize).is_some_and(|&entry| self.holds(entry, wanted, key)) {
                        *group = self.find_or_insert(wanted, hash, key);
                    }
                }
            },
        );
        (self.wanted, self.hashes) = (wanted, hashes);
    }

    fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    fn key(&self, group: u32) -> &[u8] {
        let entry = &self.entries[group as usize];
        if entry.is_long() { self.long_key(*entry) } else { &entry.0[..usize::from(entry.0[15])] }
    }

    fn memory(&self) -> usize {
        self.len() * Self::PER_KEY + self.arena.len()
    }
}
