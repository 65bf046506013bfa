//! What each partitioner provides.

use std::borrow::Cow;

use super::typed::TypedHash;
use crate::error::Result;
use crate::java::Modulus;
use crate::simd::Isa;
use crate::simd::slices::{Slices, Spans};
use crate::sort::LineOrder;

/// One kind of partitioner. Only `hash` is needed, and it never depends on the number of partitions.
pub(super) trait Family: Send + Sync {
    fn hash(&self, key: &[u8]) -> Result<u32>;

    fn fold(&self) -> Fold {
        Fold::LowBits
    }

    /// Sets `hashes`. On an error they reach up to the key at fault. Override it to be faster.
    fn hash_all(&self, _isa: Isa, keys: Slices, _scratch: &mut HashBuffers, hashes: &mut Vec<u32>) -> Result<()> {
        hash_each(self, keys, hashes)
    }

    /// How it hashes keys that have types, several columns or nulls, if it knows of such things.
    fn typed(&self) -> Option<&dyn TypedHash> {
        None
    }

    /// Whether it is given each whole line in place of the key.
    fn reads_lines(&self) -> bool {
        false
    }

    /// Whether it hashes a key as its class prints it, and not the bytes that the key holds.
    fn reads_printed_keys(&self) -> bool {
        false
    }

    /// Whether keys that differ can be the same to it, so that `hashed_bytes` is worth asking.
    fn hashes_a_part(&self) -> bool {
        false
    }

    /// The part of the key that decides its partition.
    fn hashed_bytes<'a>(&self, key: &'a [u8]) -> Cow<'a, [u8]> {
        Cow::Borrowed(key)
    }
}

pub(super) fn hash_each(family: &(impl Family + ?Sized), keys: Slices, hashes: &mut Vec<u32>) -> Result<()> {
    hashes.clear();
    for key in keys.iter() {
        hashes.push(family.hash(key.bytes()).map_err(|error| error.at_record(hashes.len()))?);
    }
    Ok(())
}

/// Buffers that a family may use for one batch.
#[derive(Clone, Default)]
pub(super) struct HashBuffers {
    pub spans: Spans,
    pub more_spans: Spans,
    pub rows: Vec<u32>,
    pub order: Option<Box<LineOrder>>,
    pub numbers: Vec<i64>,
}

/// How a hash becomes a partition.
#[derive(Clone, Copy)]
pub(super) enum Fold {
    /// `(hash & Integer.MAX_VALUE) % n`.
    LowBits,
    /// The non-negative remainder of the signed hash.
    Floor,
    /// The remainder of the unsigned hash.
    Unsigned,
    /// The remainder is one of this many groups, and each partition takes a run of them.
    Groups(Modulus),
    /// The family mostly gives the partition itself, so there is no hash to show.
    Direct,
}

impl Fold {
    #[inline(always)]
    pub fn apply(self, hash: u32, partitions: Modulus) -> u32 {
        match self {
            // Both remainders come from one multiplication, so that there is no branch to mispredict.
            Self::Floor => {
                let is_negative = (hash as i32) < 0;
                let rest = partitions.of_low_bits(if is_negative { !hash } else { hash });
                if is_negative { partitions.get() - 1 - rest } else { rest }
            }
            Self::Unsigned => hash % partitions.get(),
            Self::Groups(groups) => groups.of_low_bits(hash) * partitions.get() / groups.get(),
            // A partition is below the number of them, so its remainder is itself.
            Self::LowBits | Self::Direct => partitions.of_low_bits(hash),
        }
    }
}
