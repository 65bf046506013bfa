//! Finds the different members of a list with a hash table.

use std::hash::BuildHasher;
use std::hint::select_unpredictable;

use foldhash::fast::RandomState;

use super::members::{self, Members};
use super::storage::Buffer;
use crate::simd::prefetch;
use crate::simd::slices::{same_bytes, zero_padded};

/// Zero, or a member of up to seven bytes below its length plus one, or a longer member's start below 23 bits of its
/// hash and [`LONG`].
type Slot = [u8; 8];
const LONG: u64 = 1 << 63;
const START_BITS: u32 = 40;
/// The first table has room for at most so many members, in case most are repeats.
const FIRST_TRY: usize = 1 << 15;

/// Returns the number of different members. If there is a list for them, they are appended to it as they first came.
#[inline]
pub(super) fn remove(members: Members, scratch: &mut Buffer, mut list: Option<&mut Vec<u8>>) -> usize {
    // Counting a long list would take a good part of the time, so its start stands for it.
    let start = Members(&members.0[..members.prefix_len(16 << 10)]);
    let mut count = start.iter().count();
    if start.0.len() < members.0.len() {
        count = count * members.0.len() / start.0.len() + count;
    } else if count <= 1 && list.is_none() {
        return count;
    }
    let list_len = list.as_ref().map_or(0, |list| list.len());
    let mut room = count.min(FIRST_TRY);
    loop {
        // Sparse tables are quicker, and large ones must be thrifty.
        let len = (2 * room).max(4 * room.min(FIRST_TRY)) + 2 * AT_ONCE;
        scratch.truncate(0);
        let slots = scratch.extend(len * size_of::<Slot>());
        slots.fill(0);
        let Overflow { seen, found } = match insert_all(members, slots.as_chunks_mut().0, list.as_deref_mut()) {
            Ok(found) => return found,
            Err(overflow) => overflow,
        };
        list.iter_mut().for_each(|list| list.truncate(list_len));
        // As with birthdays, drawing `seen` times from so many would give these repeats.
        let estimate = (seen / (2 * (seen - found) + 1)).saturating_mul(seen);
        room = estimate.max(4 * found).min(count).max(found + found / 2);
    }
}

/// How far a table got before it was full.
struct Overflow {
    seen: usize,
    found: usize,
}

/// So many members are hashed before any is looked up, so that their cache misses overlap.
const AT_ONCE: usize = 16;

#[inline(never)]
fn insert_all(members: Members, slots: &mut [Slot], mut list: Option<&mut Vec<u8>>) -> Result<usize, Overflow> {
    let hasher = MemberHasher::default();
    let mut rest = members.0;
    let mut hashed = [(&[][..], 0, 0); AT_ONCE];
    let mut seen = 0;
    let mut found = 0;
    while !rest.is_empty() {
        if 2 * found > slots.len() {
            return Err(Overflow { seen, found });
        }
        let mut len = 0;
        while len < AT_ONCE && !rest.is_empty() {
            let start = (members.0.len() - rest.len()) as u64;
            let (member, hash, word) = hasher.read(&mut rest);
            let long = LONG | hash << START_BITS | start;
            let wanted = select_unpredictable(member.len() < 8, word | (member.len() as u64 + 1) << 56, long);
            let home = ((u128::from(hash) * slots.len() as u128) >> 64) as usize;
            prefetch(slots, home);
            hashed[len] = (member, wanted, home);
            len += 1;
        }
        for &(member, wanted, mut at) in &hashed[..len] {
            // The bits in which a slot for the same member may differ.
            let ignored = (wanted >> 63).wrapping_neg() >> (64 - START_BITS);
            let is_new = loop {
                let slot = u64::from_le_bytes(slots[at]);
                let other = || members::read(&mut &members.0[(slot & ignored) as usize..]).0;
                if slot == 0 || (slot ^ wanted) & !ignored == 0 && (ignored == 0 || same_bytes(other(), member)) {
                    break slot == 0;
                }
                at = if at + 1 < slots.len() { at + 1 } else { 0 };
            };
            slots[at] = wanted.to_le_bytes();
            found += usize::from(is_new);
            // Whether a member is new is hard to predict, so each is written, and a repeat is taken back.
            if let Some(list) = &mut list {
                let before = list.len();
                members::write(member, 1, list);
                list.truncate(select_unpredictable(is_new, list.len(), before));
            }
        }
        seen += len;
    }
    Ok(found)
}

/// Whether the first members repeat so often that at least a third of all would be repeats, were they drawn at random.
pub(super) fn are_likely(members: Members, scratch: &mut Buffer) -> bool {
    const SMALLEST_SAMPLE: usize = 4 << 10;
    let len = members.0.len();
    let sample = Members(&members.0[..members.prefix_len((32 * len.isqrt()).max(SMALLEST_SAMPLE))]);
    let count = sample.iter().count();
    let repeats = count - remove(sample, scratch, None);
    // The share of repeats grows in step with the sample.
    3 * repeats * len > count * sample.0.len()
}

/// Hashes members of up to 32 bytes with no branch on their length. Each hasher has its own random seed.
#[derive(Default)]
pub(super) struct MemberHasher(RandomState);

impl MemberHasher {
    /// Takes a member off the front of a list. Also gives its hash, and its first eight bytes padded with zeros.
    #[inline(always)]
    pub fn read<'a>(&self, list: &mut &'a [u8]) -> (&'a [u8], u64, u64) {
        let after_length = &list[1..];
        let (member, _) = members::read(list);
        if member.len() > 32 {
            return (member, self.0.hash_one(member), 0);
        }
        let [low, high] = zero_padded(after_length, member.len());
        (member, self.0.hash_one((low, high, member.len() as u8)), low as u64)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn distinct_members_are_those_of_a_set() {
        let mut rng = fastrand::Rng::with_seed(12);
        let mut scratch = Buffer::default();
        for count in [0, 1, 2, 16, 64, 65, 1000, 200_000] {
            for longest in [1, 4, 12, 40, 80] {
                let member = |_| (0..rng.usize(..longest)).map(|_| rng.u8(..3)).collect::<Vec<_>>();
                let members: Vec<_> = (0..count).map(member).collect();
                let mut list = Vec::new();
                members.iter().for_each(|member| members::write(member, 1, &mut list));
                let mut seen = HashSet::new();
                let mut expected = b"=".to_vec();
                members
                    .iter()
                    .filter(|member| seen.insert(*member))
                    .for_each(|member| members::write(member, 1, &mut expected));

                let mut found = b"=".to_vec();
                assert_eq!(remove(Members(&list), &mut scratch, Some(&mut found)), seen.len());
                assert!(
                    found == expected && remove(Members(&list), &mut scratch, None) == seen.len(),
                    "{count} {longest}"
                );
            }
        }
    }
}
