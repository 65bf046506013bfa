//! Finds the records that may differ, without sorting any.
//!
//! A record's hash is added to a bucket for the old side, and subtracted for the new. Records that both sides have
//! cancel, so only a bucket that is not zero at the end holds a difference.

use std::hash::{BuildHasher, Hasher};

use foldhash::quality::RandomState;

use super::Side;
use crate::combine::Mapping;
use crate::simd::prefetch;
use crate::simd::slices::zero_padded;

/// So few buckets stay in a core's first cache. The other 52 bits of a hash must cancel by chance to hide a difference.
const COARSE_BITS: u32 = 12;
const COARSE_BUCKETS: usize = 1 << COARSE_BITS;

#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub part: u32,
    /// Starts with the record's text. What follows that spares a copy, and changes no hash.
    pub data: &'a [u8],
    pub len: usize,
}

impl Record<'_> {
    /// Short records are hashed with no branch on their length.
    #[inline(always)]
    fn hash(self, hasher: &RandomState) -> u64 {
        let mut hasher = hasher.build_hasher();
        if self.len <= 32 {
            zero_padded(self.data, self.len).into_iter().for_each(|half| hasher.write_u128(half));
        } else {
            hasher.write(&self.data[..self.len]);
        }
        hasher.write_u64(u64::from(self.part) << 32 | self.len as u64);
        hasher.finish()
    }
}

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
        let hash = record.hash(&self.hasher);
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
        let most = 1 << (memory / 4 / size_of::<u64>()).max(1).ilog2();
        let buckets = (BUCKETS_PER_DIFFERENCE * differences).next_power_of_two().min(most);
        let pays =
            used(&self.sums) > COARSE_BUCKETS / 8 && 2 * differences < buckets && (4 * differences as u64) < records;
        pays.then(|| FineSums::new(self.hasher.clone(), RandomState::default(), buckets))
    }
}

/// Sums in far more buckets than a cache holds. Each thread has its own. The bucket comes from a second hash, which
/// leaves all 64 bits of the first to show a difference.
pub(super) struct FineSums {
    sum_hasher: RandomState,
    bucket_hasher: RandomState,
    sums: Mapping,
    /// Buckets that are being loaded, each with what is to be added there.
    pending: Vec<(usize, u64)>,
}

impl FineSums {
    fn new(sum_hasher: RandomState, bucket_hasher: RandomState, buckets: usize) -> Self {
        let size = buckets * size_of::<u64>();
        Self { sum_hasher, bucket_hasher, sums: Mapping::new(size, size), pending: Vec::new() }
    }

    /// Empty sums for another thread.
    pub fn fork(&self) -> Self {
        Self::new(self.sum_hasher.clone(), self.bucket_hasher.clone(), self.memory() / size_of::<u64>())
    }

    pub fn memory(&self) -> usize {
        self.sums.len()
    }

    /// The record counts only after [`FineSums::flush`].
    #[inline(always)]
    pub fn add(&mut self, record: Record, side: Side) {
        let sums = self.sums.as_chunks::<8>().0;
        let bucket = bucket_of(record.hash(&self.bucket_hasher), sums.len());
        prefetch(sums, bucket);
        self.pending.push((bucket, signed(record.hash(&self.sum_hasher), side)));
    }

    pub fn flush(&mut self) {
        let sums = self.sums.as_chunks_mut().0;
        for (bucket, hash) in self.pending.drain(..) {
            sums[bucket] = u64::from_ne_bytes(sums[bucket]).wrapping_add(hash).to_ne_bytes();
        }
    }

    /// Of all threads' sums together. There is at least one thread.
    pub fn suspects(all: &[&Self]) -> Suspects {
        let sums: Vec<&[[u8; 8]]> = all.iter().map(|own| own.sums.as_chunks().0).collect();
        let total =
            |bucket: usize| sums.iter().fold(0u64, |sum, own| sum.wrapping_add(u64::from_ne_bytes(own[bucket])));
        Suspects::new(all[0].bucket_hasher.clone(), (0..sums[0].len()).map(total))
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
        let bucket = bucket_of(record.hash(&self.hasher), 64 * self.bits.len());
        self.bits[bucket / 64] >> (bucket % 64) & 1 == 1
    }
}
