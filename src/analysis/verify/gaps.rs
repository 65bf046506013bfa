//! Tells from the keys whether whole partitions have been lost.
//!
//! Hive, Spark and a lazy output write no file for an empty partition, so a missing file proves nothing
//! by itself. But a hash spreads different keys evenly, and past some number of them none stays empty.

use std::collections::BTreeSet;

use foldhash::HashSet;

use crate::partition::{MAX_PARTITIONS, Placer, Scheme};
use crate::record::Batch;

/// A loss is reported if chance would look like it less than once in two to this power.
const SURE_BITS: f64 = 20.0;
/// Fewer keys may be patterned by hand, whatever the odds say.
const FEWEST_KEYS: usize = 8;
const MOST_KEYS: usize = 1 << 20;
const LARGEST_FACTOR: u32 = 2048;

/// What is known of the partitions that were handed over.
#[derive(Default)]
pub(crate) struct Coverage {
    /// Those that have a file, unless files do not stand for partitions or were picked from a folder.
    pub present: Option<BTreeSet<u32>>,
    /// Whether the number of partitions was only inferred, from what should be all of them.
    pub may_be_more: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Gap {
    /// Every key is also where this many partitions put it, so all the later ones are missing.
    MorePartitions(u32),
    /// So many partitions have no file, of which this is the first.
    NoFile { count: u32, first: u32 },
}

#[derive(Clone)]
pub(super) struct GapFinder {
    /// It hashes even where there is only one partition.
    hasher: Placer,
    partitions: u32,
    /// The multiples of `partitions` under which every key so far stays in its place.
    multiples: Vec<u32>,
    /// The partitions without a file, and how many different keys would make that a loss.
    no_file: Option<(Gap, usize)>,
    hashes: HashSet<u32>,
}

impl GapFinder {
    /// None for a partitioner that does not spread keys.
    pub fn new(placer: &Placer, scheme: &Scheme, coverage: &Coverage) -> Option<Self> {
        if matches!(scheme, Scheme::Range(_) | Scheme::Table(..) | Scheme::Length { .. }) {
            return None;
        }
        let mut hasher = placer.clone();
        let partitions = placer.partitioner.partitions();
        hasher.partitioner = placer.partitioner.among(2);
        // Flink's partitions are runs of groups, so no other number of them leaves keys in place.
        let is_flink = matches!(scheme, Scheme::Flink { .. });
        // Where a number is its own hash, round numbers all look like the first partition of ten.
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

    /// A whole folder's first few keys settle everything, and then this costs nothing.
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
    // Each key misses these partitions by chance, and there are at most (e n / k)^k ways to choose k of n.
    let all = f64::from(partitions);
    let fewer = f64::from(count.min(partitions - count).max(1));
    let ways = fewer * (std::f64::consts::E * all / fewer).log2();
    let needed = ((SURE_BITS + ways) / -(1.0 - f64::from(count) / all).log2()).ceil() as usize;
    (needed <= MOST_KEYS).then_some((Gap::NoFile { count, first }, needed.max(FEWEST_KEYS)))
}

/// Hive's first version hardly mixes. Even numbers fill only even buckets, and among 31 buckets a short
/// string goes by its last byte. Since Hive may write no file for the others, such a table is whole.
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
