//! Finds the records that may differ, without sorting any.
//!
//! A record's hash is added to a bucket for the old side, and subtracted for the new. Records that both sides have
//! cancel, so only a bucket that is not zero at the end holds a difference.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::quality::RandomState;

use super::Side;
use crate::simd::prefetch;

/// So few buckets stay in a core's first cache. The other 52 bits of a hash must cancel by chance to hide a difference.
const COARSE_BITS: u32 = 12;
const COARSE_BUCKETS: usize = 1 << COARSE_BITS;

/// A record's part and its text.
pub(super) type Record<'a> = (u32, &'a [u8]);

#[inline(always)]
fn signed(hash: u64, side: Side) -> u64 {
    if side == Side::Old { hash } else { hash.wrapping_neg() }
}

/// The sums of the first pass. Each thread has its own.
#[derive(Clone)]
pub(super) struct CoarseSums {
    hasher: RandomState,
    sums: Vec<u64>,
    /// The same for one in [`COARSE_BUCKETS`] records. It tells how many differ when hardly any of `sums` is zero.
    sample: Vec<u64>,
}

impl CoarseSums {
    pub fn new() -> Self {
        Self { hasher: RandomState::default(), sums: vec![0; COARSE_BUCKETS], sample: vec![0; COARSE_BUCKETS] }
    }

    /// Empty sums for another thread.
    pub fn fork(&self) -> Self {
        Self { hasher: self.hasher.clone(), ..Self::new() }
    }

    #[inline(always)]
    pub fn add(&mut self, record: Record, side: Side) {
        let hash = self.hasher.hash_one(record);
        let bucket = (hash >> (u64::BITS - COARSE_BITS)) as usize;
        self.sums[bucket] = self.sums[bucket].wrapping_add(signed(hash, side));
        if hash.is_multiple_of(COARSE_BUCKETS as u64) {
            self.sample[bucket] = self.sample[bucket].wrapping_add(signed(hash, side));
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for (own, other) in self.sums.iter_mut().chain(&mut self.sample).zip(other.sums.iter().chain(&other.sample)) {
            *own = own.wrapping_add(*other);
        }
    }

    pub fn are_all_zero(&self) -> bool {
        self.sums.iter().all(|&sum| sum == 0)
    }

    pub fn suspects(&self) -> Suspects {
        Suspects::new(self.hasher.clone(), self.sums.iter().copied())
    }

    /// Empty sums for a second pass, if that would spare the sort most of the `records`.
    pub fn finer(&self, records: u64, memory: usize) -> Option<FineSums> {
        /// With so many buckets for each record that differs, few other records share a bucket with one.
        const BUCKETS_PER_DIFFERENCE: usize = 16;
        let used = |sums: &[u64]| sums.iter().filter(|&&sum| sum != 0).count();
        let differences = (used(&self.sample) + 1) * COARSE_BUCKETS;
        let most = 1 << (memory / 2 / size_of::<AtomicU64>()).max(1).ilog2();
        let buckets = (BUCKETS_PER_DIFFERENCE * differences).next_power_of_two().min(most);
        let pays =
            used(&self.sums) > COARSE_BUCKETS / 8 && 2 * differences < buckets && (4 * differences as u64) < records;
        pays.then(|| FineSums {
            sum_hasher: self.hasher.clone(),
            bucket_hasher: RandomState::default(),
            sums: (0..buckets).map(|_| AtomicU64::new(0)).collect(),
        })
    }
}

/// Sums in so many buckets that all threads share them. The bucket comes from a hash of its own, which leaves all
/// 64 bits of the other to show a difference.
pub(super) struct FineSums {
    sum_hasher: RandomState,
    bucket_hasher: RandomState,
    sums: Vec<AtomicU64>,
}

impl FineSums {
    /// A record's bucket, and what to add there. The bucket starts loading.
    #[inline(always)]
    pub fn entry(&self, record: Record, side: Side) -> (usize, u64) {
        let bucket = bucket_of(self.bucket_hasher.hash_one(record), self.sums.len());
        prefetch(&self.sums, bucket);
        (bucket, signed(self.sum_hasher.hash_one(record), side))
    }

    pub fn add_all(&self, entries: impl Iterator<Item = (usize, u64)>) {
        entries.for_each(|(bucket, hash)| _ = self.sums[bucket].fetch_add(hash, Ordering::Relaxed));
    }

    pub fn into_suspects(self) -> Suspects {
        Suspects::new(self.bucket_hasher, self.sums.into_iter().map(AtomicU64::into_inner))
    }
}

#[inline(always)]
fn bucket_of(hash: u64, buckets: usize) -> usize {
    ((u128::from(hash) * buckets as u128) >> 64) as usize
}

/// The buckets whose sums are not zero.
pub(super) struct Suspects {
    hasher: RandomState,
    /// A bit for each bucket.
    bits: Vec<u64>,
}

impl Suspects {
    /// The number of sums is a multiple of 64.
    fn new(hasher: RandomState, sums: impl ExactSizeIterator<Item = u64>) -> Self {
        let mut bits = vec![0; sums.len() / 64];
        sums.enumerate().for_each(|(bucket, sum)| bits[bucket / 64] |= u64::from(sum != 0) << (bucket % 64));
        Self { hasher, bits }
    }

    #[inline(always)]
    pub fn contains(&self, record: Record) -> bool {
        let bucket = bucket_of(self.hasher.hash_one(record), 64 * self.bits.len());
        self.bits[bucket / 64] >> (bucket % 64) & 1 == 1
    }
}
