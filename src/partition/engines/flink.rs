//! Flink's `keyBy`. A key hashes to one of a fixed number of key groups, and each subtask owns a range of consecutive
//! groups.

use std::borrow::Cow;

use super::objects::{has_one_class, hash_code};
use crate::error::cause::{PlaceFault, Thrown};
use crate::error::{Error, Result};
use crate::java::{Modulus, murmur3, step31, unicode};
use crate::partition::family::{Family, Fold, HashBuffers};
use crate::partition::reason::java_throws;
use crate::partition::typed::{CompositeKey, TypedHash};
use crate::record::{ColumnType, TypedValue};
use crate::simd::Isa;
use crate::simd::slices::Slices;

const FEWEST_DEFAULT_GROUPS: u32 = 128;
const MOST_GROUPS: u32 = 1 << 15;
const LARGEST_TUPLE: usize = 25;

pub(in crate::partition) struct Flink {
    groups: Modulus,
}

impl Flink {
    pub fn new(max_parallelism: Option<u32>, partitions: u32) -> Result<Self> {
        if partitions > MOST_GROUPS || max_parallelism.is_some_and(|groups| !(1..=MOST_GROUPS).contains(&groups)) {
            return Err(Error::usage(format!("Flink's parallelism and its maximum must be from 1 to {MOST_GROUPS}")));
        }
        let default = (partitions + partitions / 2).next_power_of_two().clamp(FEWEST_DEFAULT_GROUPS, MOST_GROUPS);
        let groups = max_parallelism.unwrap_or(default);
        if groups < partitions {
            let message = format!("Flink cannot run {partitions} subtasks under a maximum parallelism of {groups}");
            return Err(Error::usage(message).because(PlaceFault::TooFewKeyGroups));
        }
        Ok(Self { groups: Modulus::new(groups) })
    }
}

/// Flink's `MathUtils.murmurHash`: the absolute value of Murmur3. Flink returns 0 for `Integer.MIN_VALUE`, which has no
/// absolute value, and the mask does the same here.
#[inline(always)]
fn spread(hash_code: u32) -> u32 {
    (murmur3::standard(&hash_code.to_le_bytes()) as i32).unsigned_abs() & 0x7fff_ffff
}

impl Family for Flink {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        Ok(spread(unicode::string_hash(key) as u32))
    }

    fn fold(&self) -> Fold {
        Fold::Groups(self.groups)
    }

    fn hash_all(&self, isa: Isa, keys: Slices, scratch: &mut HashBuffers, hashes: &mut Vec<u32>) -> Result<()> {
        isa.string_hash(keys, &mut scratch.rows, hashes);
        self.finish_all(1, hashes);
        Ok(())
    }

    fn typed(&self) -> Option<&dyn TypedHash> {
        Some(self)
    }

    fn hashed_bytes<'a>(&self, key: &'a [u8]) -> Cow<'a, [u8]> {
        unicode::reencode(key)
    }
}

impl TypedHash for Flink {
    fn has(&self, kind: ColumnType) -> bool {
        has_one_class(kind)
    }

    fn columns(&self) -> CompositeKey {
        CompositeKey::UpTo(LARGEST_TUPLE)
    }

    #[inline(always)]
    fn add(&self, hash: u32, value: TypedValue, width: usize) -> Result<u32> {
        if width == 1 && matches!(value, TypedValue::Null) {
            return Err(java_throws(&[], Thrown::NullKey));
        }
        Ok(step31(hash as i32, hash_code(value) as i32) as u32)
    }

    fn finish(&self, hash: u32, _: usize) -> u32 {
        spread(hash)
    }
}
