//! A hash table that numbers keys in the order in which they first come.
//!
//! Frequent keys come early, so their entries and states end up side by side in the cache. A batch
//! is looked up in passes, so that its cache misses overlap. The hash has a random seed: Java's is
//! trivial to collide.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;

use super::Grouping;
use crate::combine::storage::{Arena, Mapping};
use crate::simd::slices::{Piece, Slices, at_most, same_bytes, select};
use crate::simd::{Isa, prefetch};
use crate::sort::order;

const LONGEST_INLINE: usize = 15;
/// Stands where an entry's length would, and means that the key is in the arena.
const LONG: u8 = 0xff;
/// The position given to a long key that is being looked up, so that its entry equals none in the table.
const NOWHERE: u64 = (1 << 56) - 1;
/// A search starts with this many neighbouring slots, which are compared at once.
const BUCKET: usize = 4;
/// A long key is fetched this many long keys before it is compared.
const LONG_KEYS_AHEAD: usize = 16;
const FEWEST_SLOTS: usize = 1 << 10;

/// Zero if empty. Otherwise the low bits hold the key's number plus one, and the high bits are those of its hash.
type Slot = [u8; 4];

/// A short key is stored as its bytes, zeros, and its length. A long key is stored, from the lowest bits on, as its
/// hash (32 bits), its length (32), its position in the arena (56), and [`LONG`].
type Entry = [u8; 16];

#[inline(always)]
fn is_long(entry: &Entry) -> bool {
    entry[15] == LONG
}

/// A long key's hash and length.
#[inline(always)]
fn summary(entry: &Entry) -> u64 {
    u128::from_le_bytes(*entry) as u64
}

#[inline(always)]
fn long_entry(summary: u64, position: u64) -> Entry {
    (u128::from(summary) | u128::from(position | u64::from(LONG) << 56) << 64).to_le_bytes()
}

#[inline(always)]
fn long_key<'a>(entry: &Entry, arena: &'a Arena) -> &'a [u8] {
    arena.get((u128::from_le_bytes(*entry) >> 64) as u64 & NOWHERE, (summary(entry) >> 32) as usize)
}

#[inline(always)]
fn holds(entry: &Entry, wanted: &Entry, key: Piece, arena: &Arena) -> bool {
    if is_long(wanted) {
        is_long(entry) && summary(entry) == summary(wanted) && same_bytes(long_key(entry, arena), key.bytes())
    } else {
        entry == wanted
    }
}

/// Starts loading a long key, and returns it. A short one gives no bytes.
#[inline(always)]
fn fetch_long_key<'a>(entry: &Entry, arena: &'a Arena) -> &'a [u8] {
    if !is_long(entry) {
        return &[];
    }
    let key = long_key(entry, arena);
    [0, key.len() / 2, key.len() - 1].into_iter().for_each(|at| prefetch(key, at));
    key
}

#[derive(Default)]
pub(crate) struct KeyTable {
    hasher: RandomState,
    /// At most half are in use.
    slots: Mapping,
    /// It has room for half as many as there are slots.
    entries: Mapping,
    len: usize,
    arena: Arena,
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
        (self.slots, self.entries, self.len, self.arena) = Default::default();
    }

    /// Starts loading the keys of these groups.
    pub fn prefetch(&self, groups: &[u32]) {
        let entries = self.entries();
        groups.iter().for_each(|&group| prefetch(entries, group as usize));
        groups.iter().for_each(|&group| _ = fetch_long_key(&entries[group as usize], &self.arena));
    }

    /// Frees the index, which the next look-up rebuilds.
    pub fn release_slots(&mut self) {
        self.slots = Mapping::default();
    }

    #[inline(always)]
    fn slots(&self) -> &[Slot] {
        self.slots.as_chunks().0
    }

    #[inline(always)]
    fn entries(&self) -> &[Entry] {
        &self.entries.as_chunks().0[..self.len]
    }

    /// Sets each key's entry and hash, and starts loading its slots.
    #[inline(always)]
    fn hash_all(&self, keys: Slices, Lookups { wanted, hashes, rows }: &mut Lookups) {
        let slots = self.slots();
        let hasher = self.hasher.clone();
        let wanted = &mut wanted[..];
        let hashes = &mut hashes[..];
        if keys.iter().all(|key| key.len() > LONGEST_INLINE) {
            rows.clear();
            rows.extend(0..keys.len() as u32);
        } else {
            let all = keys.iter().zip(&mut *wanted).zip(&mut *hashes);
            select(
                rows,
                all.map(|((key, wanted), hash)| {
                    let number = inline_number(key);
                    *wanted = number.to_le_bytes();
                    *hash = hasher.hash_one(number) as u32;
                    prefetch(slots, home(*hash, slots));
                    key.len() > LONGEST_INLINE
                }),
            );
        }
        for row in rows.iter().map(|&row| row as usize) {
            let key = keys.get(row).bytes();
            let mut hasher = hasher.build_hasher();
            hasher.write(key);
            let hash = hasher.finish() as u32;
            wanted[row] = long_entry(u64::from(hash) | (key.len() as u64) << 32, NOWHERE);
            hashes[row] = hash;
            prefetch(slots, home(hash, slots));
        }
    }

    /// Guesses each key's group from its first bucket, and leaves the rows where that is wrong: new keys, and the few
    /// that have overflowed. For short keys it has no branch to mispredict.
    #[inline(always)]
    fn guess_all(&self, keys: Slices, Lookups { wanted, hashes, rows }: &mut Lookups, groups: &mut [u32]) {
        let Some(last) = self.len.checked_sub(1) else { return select(rows, groups.iter().map(|_| true)) };
        let slots = self.slots();
        let entries = self.entries();
        let buckets = slots.as_chunks::<BUCKET>().0;
        let mask = slots.len() as u32 - 1;
        for (&hash, group) in hashes.iter().zip(&mut *groups) {
            // XOR with the hash clears the high bits of the matching slot, which makes that slot the smallest.
            let bucket = buckets[home(hash, slots) / BUCKET];
            let least = bucket.iter().fold(u32::MAX, |least, &slot| least.min(u32::from_ne_bytes(slot) ^ hash & !mask));
            *group = least.wrapping_sub(1).min(last as u32);
            prefetch(entries, *group as usize);
        }
        if rows.len() < groups.len() {
            select(rows, wanted.iter().zip(&*groups).map(|(wanted, group)| entries[*group as usize] != *wanted));
        }
        self.confirm_long_keys(keys, rows, groups);
    }

    /// Removes the rows whose guess is right from `rows`. A guess that is a short key compares as empty, and so stays.
    #[inline(always)]
    fn confirm_long_keys(&self, keys: Slices, rows: &mut Vec<u32>, groups: &[u32]) {
        let entries = self.entries();
        let mut left = 0;
        let mut fetched = [&[][..]; LONG_KEYS_AHEAD];
        for at in 0..rows.len() + LONG_KEYS_AHEAD {
            let guess = &mut fetched[at % LONG_KEYS_AHEAD];
            if let Some(&row) = rows.get(at.wrapping_sub(LONG_KEYS_AHEAD))
                && (guess.is_empty() || !same_bytes(guess, keys.get(row as usize).bytes()))
            {
                rows[left] = row;
                left += 1;
            }
            if let Some(&row) = rows.get(at) {
                *guess = fetch_long_key(&entries[groups[row as usize] as usize], &self.arena);
            }
        }
        rows.truncate(left);
    }

    #[inline(always)]
    fn find_the_rest(&mut self, keys: Slices, Lookups { wanted, hashes, rows }: &Lookups, groups: &mut [u32]) {
        let slots = self.slots.as_chunks_mut().0;
        let entries = self.entries.as_chunks_mut().0;
        let arena = &mut self.arena;
        let mask = slots.len() - 1;
        for row in rows.iter().map(|&row| row as usize) {
            let wanted = &wanted[row];
            let hash = hashes[row];
            let key = keys.get(row);
            let mut at = home(hash, slots);
            groups[row] = loop {
                let slot = u32::from_ne_bytes(slots[at]);
                if slot == 0 {
                    slots[at] = slot_of(hash, self.len, mask);
                    entries[self.len] =
                        if is_long(wanted) { long_entry(summary(wanted), arena.push(key.bytes())) } else { *wanted };
                    self.len += 1;
                    break self.len as u32 - 1;
                }
                let number = (slot & mask as u32) - 1;
                if (slot ^ hash) as usize <= mask && holds(&entries[number as usize], wanted, key, arena) {
                    break number;
                }
                at = (at + 1) & mask;
            };
        }
    }

    /// Makes room for `more` keys. The slots are freed before the entries are copied, and then rebuilt, so that growing
    /// stays within [`Grouping::PER_KEY`].
    fn reserve(&mut self, more: usize) {
        let count = (2 * (self.len + more)).next_power_of_two().max(FEWEST_SLOTS);
        if count <= self.slots().len() {
            return;
        }
        self.release_slots();
        let used = size_of_val(self.entries());
        let room = count / 2 * size_of::<Entry>();
        if room > self.entries.len() {
            let mut grown = Mapping::new(room, (self.len + more) * size_of::<Entry>());
            grown[..used].copy_from_slice(&self.entries[..used]);
            self.entries = grown;
        }
        let mut mapping = Mapping::new(count * size_of::<Slot>(), count * size_of::<Slot>());
        // Reading a fresh page and then writing it would take two faults.
        mapping.fill(0);
        let slots = mapping.as_chunks_mut().0;
        let entries = self.entries();
        let mask = count - 1;
        let hash_of = |entry: &Entry| match is_long(entry) {
            true => summary(entry) as u32,
            false => self.hasher.hash_one(u128::from_le_bytes(*entry)) as u32,
        };
        for (number, entry) in entries.iter().enumerate() {
            if let Some(ahead) = entries.get(number + 16) {
                prefetch(slots, home(hash_of(ahead), slots));
            }
            let hash = hash_of(entry);
            let mut at = home(hash, slots);
            while slots[at] != [0; 4] {
                at = (at + 1) & mask;
            }
            slots[at] = slot_of(hash, number, mask);
        }
        self.slots = mapping;
    }
}

impl Grouping for KeyTable {
    /// An entry, and up to four slots or the sort's own entry.
    const PER_KEY: usize = size_of::<Entry>() + order::BYTES_PER_KEY;

    fn assign(&mut self, isa: Isa, keys: Slices, groups: &mut Vec<u32>) {
        // Without a key, all rows belong to the group of the first.
        if keys.len() > 1 && keys.get(0).len() == 0 && keys.starts == keys.ends {
            self.assign(isa, keys.range(0..1), groups);
            return groups.resize(keys.len(), groups[0]);
        }
        self.reserve(keys.len());
        let mut lookups = std::mem::take(&mut self.lookups);
        lookups.wanted.resize(keys.len(), Entry::default());
        lookups.hashes.resize(keys.len(), 0);
        groups.resize(keys.len(), 0);
        isa.vectorize(
            #[inline(always)]
            || {
                self.hash_all(keys, &mut lookups);
                self.guess_all(keys, &mut lookups, groups);
                self.find_the_rest(keys, &lookups, groups);
            },
        );
        self.lookups = lookups;
    }

    fn set_budget(&mut self, budget: usize) {
        self.arena.budget = budget;
    }

    fn len(&self) -> usize {
        self.len
    }

    #[inline]
    fn key(&self, group: u32) -> &[u8] {
        let entry = &self.entries()[group as usize];
        if is_long(entry) { long_key(entry, &self.arena) } else { &entry[..usize::from(entry[15])] }
    }

    fn memory(&self) -> usize {
        self.len * Self::PER_KEY + self.arena.len
    }
}

#[inline(always)]
fn slot_of(hash: u32, number: usize, mask: usize) -> Slot {
    (hash & !(mask as u32) | (number as u32 + 1)).to_ne_bytes()
}

/// Where the search for a hash starts.
#[inline(always)]
fn home(hash: u32, slots: &[Slot]) -> usize {
    hash as usize & (slots.len() - BUCKET)
}

/// The [`Entry`] of a short key, as a number. All long keys give the same number, so they do not prefetch useless
/// slots.
#[inline(always)]
fn inline_number(key: Piece) -> u128 {
    const MASKS: [u128; LONGEST_INLINE + 2] = {
        let mut masks = [0; _];
        let mut len = 0;
        while len <= LONGEST_INLINE {
            masks[len] = (1 << (8 * len)) - 1;
            len += 1;
        }
        masks
    };
    let len = at_most(key.len(), LONGEST_INLINE + 1);
    u128::from_le_bytes(*key.head()) & MASKS[len] | (len as u128) << 120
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
            let mut table = KeyTable::default();
            let mut model = HashMap::new();
            let mut groups = Vec::new();
            for round in 0..200 {
                // The keys are made of the bytes that have a meaning in an entry: zero, and the mark of a long key.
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
