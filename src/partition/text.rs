//! The 31-hash of a key's bytes.

use super::{Family, Scratch};
use crate::error::Result;
use crate::java::{TEXT_SEED, hash31};
use crate::simd::Isa;
use crate::simd::slices::Slices;

pub(super) const TEXT: Bytes = Bytes { seed: TEXT_SEED };
pub(super) const HIVE_V1: Bytes = Bytes { seed: 0 };

pub(super) struct Bytes {
    seed: i32,
}

impl Family for Bytes {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        Ok(hash31(self.seed, key) as u32)
    }

    fn hash_all(&self, isa: Isa, keys: Slices, _: &mut Scratch, hashes: &mut Vec<u32>) -> Result<()> {
        isa.hash31(self.seed, keys, hashes);
        Ok(())
    }
}
