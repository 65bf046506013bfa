//! Detects from the keys whether whole partitions are missing.
//!
//! Hive, Spark and Hadoop's lazy output write no file for an empty partition, so a missing file alone proves nothing.
//! But a hash spreads different keys evenly. With enough keys, it is very unlikely that a partition is really empty.

use std::collections::BTreeSet;

use foldhash::HashSet;

use crate::partition::{MAX_PARTITIONS, Placer, Scheme};
use crate::record::Batch;

/// A gap is reported only if the chance that it arose naturally is below 2 to the minus this power.
const SURE_BITS: f64 = 20.0;
/// No gap is reported for fewer keys, whatever the odds say, since they may be hand-picked.
const FEWEST_KEYS: usize = 8;
const MOST_KEYS: usize = 1 << 20;
const LARGEST_FACTOR: u32 = 2048;

/// What we know about which partitions the user has given us.
#[derive(Default)]
pub(crate) struct Coverage {
    /// The partitions that have a file. None if the lines are tagged, or the user picked only some files of a folder.
    pub present: Option<BTreeSet<u32>>,
    /// Whether the number of partitions was inferred from the files, so that the real number may be higher.
    pub may_be_more: bool,
}

/// A sign that some partitions of the data are missing.
#[derive(Clone, Copy)]
pub(crate) enum Gap {
    /// Every key also fits this higher number of partitions, so the later partitions are probably missing.
    MorePartitions(u32),
    /// `count` partitions have no file, and `first` is the lowest of them.
    NoFile { count: u32, first: u32 },
}

/// Collects the hashes of the keys, to decide at the end whether there is a [`Gap`].
#[derive(Clone)]
pub(super) struct GapFinder {
    /// A placer with two partitions, since one with a single partition would skip hashing.
    hasher: Placer,
    partitions: u32,
    /// The multiples of `partitions` under which every key so far would be in the same partition as now.
    multiples: Vec<u32>,
    /// The partitions that have no file, and how many different keys we must see before reporting them.
    no_file: Option<(Gap, usize)>,
    hashes: HashSet<u32>,
}

impl GapFinder {
    /// Returns None for a partitioner that does not spread keys evenly, such as a range or a table.
    pub fn new(placer: &Placer, scheme: &Scheme, coverage: &Coverage) -> Option<Self> {
        if matches!(scheme, Scheme::Range(_) | Scheme::Table(..) | Scheme::Length { .. }) {
            return None;
        }
        let mut hasher = placer.clone();
        let partitions = placer.partitioner.partitions();
        hasher.partitioner = placer.partitioner.among(2);
        // Flink gives each partition a range of key groups, so multiplying the partitions does not leave keys in place.
        let is_flink = matches!(scheme, Scheme::Flink { .. });
        // These partitioners use a number as its own hash. Multiples of ten would then look like partition 0 of ten.
        let may_be_round =
            partitions == 1 && matches!(scheme, Scheme::Int | Scheme::Long | Scheme::HiveV1 | Scheme::SparkRdd);
        let may_be_more = coverage.may_be_more && !is_flink && !may_be_round;
        let multiples = (2..=LARGEST_FACTOR).map_while(|factor| partitions.checked_mul(factor));
        let multiples = multiples.take_while(|&count| may_be_more && count <= MAX_PARTITIONS).collect();
        let present = coverage.present.as_ref().filter(|present| !may_be_patterned(scheme, partitions, present));
        let no_file = present.and_then(|present| no_file(partitions, present));
        Some(Self { hasher, partitions, multiples, no_file, hashes: HashSet::default() })
    }

    fn wants_keys(&self) -> bool {
        self.hashes.len() < self.no_file.map_or(0, |(_, needed)| needed)
    }

    /// Notes the hashes of a batch. If no partition is missing, the first few keys settle that, and later calls return
    /// at once.
    pub fn add(&mut self, batch: Batch) {
        if self.multiples.is_empty() && !self.wants_keys() {
            return;
        }
        let partitioner = self.hasher.partitioner.clone();
        let hashed = self.hasher.hash(batch);
        if hashed.fault.is_err() {
            return self.multiples.clear();
        }
        for hash in hashed.placed_rows().map(|row| hashed.hashes[row]) {
            if self.hashes.len() >= MOST_KEYS || self.hashes.insert(hash) {
                self.multiples.retain(|&count| partitioner.fold_among(hash, count) < self.partitions);
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.multiples.retain(|count| other.multiples.contains(count));
        self.hashes.extend(other.hashes);
    }

    pub fn gap(&self) -> Option<Gap> {
        let keys = self.hashes.len();
        let is_sure = |count: &&u32| keys as f64 * f64::from(**count / self.partitions).log2() >= SURE_BITS;
        let more = self.multiples.last().filter(is_sure).map(|&count| Gap::MorePartitions(count));
        more.or(self.no_file.filter(|_| !self.wants_keys()).map(|(gap, _)| gap)).filter(|_| keys >= FEWEST_KEYS)
    }
}

fn no_file(partitions: u32, present: &BTreeSet<u32>) -> Option<(Gap, usize)> {
    let first = (0..partitions).find(|partition| !present.contains(partition))?;
    let count = partitions - present.range(..partitions).count() as u32;
    // Find how many keys make it unlikely that all of them miss these partitions. Any k of the n partitions could be
    // the empty ones, and there are at most (e n / k)^k such choices.
    let all = f64::from(partitions);
    let fewer = f64::from(count.min(partitions - count).max(1));
    let ways = fewer * (std::f64::consts::E * all / fewer).log2();
    let needed = ((SURE_BITS + ways) / -(1.0 - f64::from(count) / all).log2()).ceil() as usize;
    (needed <= MOST_KEYS).then_some((Gap::NoFile { count, first }, needed.max(FEWEST_KEYS)))
}

/// Whether the empty buckets may come from Hive's version 1 hash, which hardly mixes. Even numbers fill only even
/// buckets, and with 31 buckets a short string's bucket depends only on its last byte. Such a table is complete, even
/// though files are missing.
fn may_be_patterned(scheme: &Scheme, partitions: u32, present: &BTreeSet<u32>) -> bool {
    let divisor = |mut a: u32, mut b: u32| {
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a
    };
    let lowest = present.first().copied().unwrap_or(0);
    let stride = present.iter().fold(partitions, |stride, partition| divisor(stride, partition - lowest));
    matches!(scheme, Scheme::HiveV1) && (stride > 1 || partitions.is_multiple_of(31))
}
