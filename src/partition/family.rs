//! The trait that each partitioner implements.

use std::borrow::Cow;

use super::typed::TypedHash;
use crate::error::Result;
use crate::java::Modulus;
use crate::simd::Isa;
use crate::simd::slices::{Slices, Spans};
use crate::sort::LineOrder;

/// One kind of partitioner, such as Kafka's or Hive's. Only `hash` is required. A hash never depends on the number of
/// partitions; `fold` says how it becomes a partition.
pub(super) trait Family: Send + Sync {
    fn hash(&self, key: &[u8]) -> Result<u32>;

    fn fold(&self) -> Fold {
        Fold::LowBits
    }

    /// Replaces `hashes` with the hash of each key. On an error, it holds the hashes of the keys before the bad one. A
    /// partitioner overrides this if it has a faster way than one key at a time.
    fn hash_all(&self, _isa: Isa, keys: Slices, _scratch: &mut HashBuffers, hashes: &mut Vec<u32>) -> Result<()> {
        hash_each(self, keys, hashes)
    }

    /// The hash for keys with types, several columns or nulls. None if the partitioner takes only text.
    fn typed(&self) -> Option<&dyn TypedHash> {
        None
    }

    /// Whether `hash` must be given the record's whole line, and not its key.
    fn reads_lines(&self) -> bool {
        false
    }

    /// Whether Java hashes the key's `toString`, and not its stored bytes. The two differ for binary keys.
    fn reads_printed_keys(&self) -> bool {
        false
    }

    /// Whether only a part of the key decides the partition, so that `hashed_bytes` can differ from the key.
    fn hashes_a_part(&self) -> bool {
        false
    }

    /// The part of the key that decides its partition.
    fn hashed_bytes<'a>(&self, key: &'a [u8]) -> Cow<'a, [u8]> {
        Cow::Borrowed(key)
    }
}

/// The default `hash_all`, which hashes one key at a time.
pub(super) fn hash_each(family: &(impl Family + ?Sized), keys: Slices, hashes: &mut Vec<u32>) -> Result<()> {
    hashes.clear();
    for key in keys.iter() {
        hashes.push(family.hash(key.bytes()).map_err(|error| error.at_record(hashes.len()))?);
    }
    Ok(())
}

/// Scratch space that `hash_all` may reuse from batch to batch.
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
    /// Flink's way: the hash modulo this number is a key group, and each partition owns a range of consecutive groups.
    Groups(Modulus),
    /// `hash` returns the partition itself, so there is no hash to show. The exception is a table's fallback hash for
    /// unlisted keys, which is folded like `LowBits`.
    Direct,
}

impl Fold {
    #[inline(always)]
    pub fn apply(self, hash: u32, partitions: Modulus) -> u32 {
        match self {
            // For a negative hash, floorMod(h, n) is n - 1 - (!h % n). So one multiplication serves both signs, and
            // there is no branch to mispredict.
            Self::Floor => {
                let is_negative = (hash as i32) < 0;
                let rest = partitions.of_low_bits(if is_negative { !hash } else { hash });
                if is_negative { partitions.get() - 1 - rest } else { rest }
            }
            Self::Unsigned => hash % partitions.get(),
            Self::Groups(groups) => groups.of_low_bits(hash) * partitions.get() / groups.get(),
            // A `Direct` value that is already a partition is below n, so the remainder leaves it unchanged.
            Self::LowBits | Self::Direct => partitions.of_low_bits(hash),
        }
    }
}
