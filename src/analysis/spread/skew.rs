//! The load on each partition, and the keys that cause it.

use super::census::{Census, KeyCuts};
use super::hot_keys::Known;
use super::load::Load;
use crate::error::Result;
use crate::partition::{Partitioner, Placer};
use crate::pipeline::Source;

/// Everything that `skew` reports.
pub(crate) struct Skew {
    /// One entry for each number of partitions that was asked for.
    pub spreads: Vec<PartitionLoads>,
    /// The most frequent keys, in descending order.
    pub hot: Vec<HotKey>,
    /// The number of different keys. None if memory ran short and some were forgotten.
    pub distinct_keys: Option<u64>,
    /// Records that count towards no partition, since their key is null and has no numbered partition.
    pub unplaced: u64,
    /// Whether no line had the default separator, so that lines which seem to have fields were keys as a whole.
    pub took_whole_lines: bool,
}

/// The loads for one number of partitions.
pub(crate) struct PartitionLoads {
    pub records: Load,
    pub bytes: Load,
    /// The partition of each key in `Skew::hot`.
    pub hot_partitions: Vec<u32>,
    /// The key that mostly explains why the fullest partition is overloaded, if there is one.
    pub dominant_key: Option<HotKey>,
}

/// A frequent key. Its true count is between `records` and `records + margin`.
pub(crate) struct HotKey {
    pub key: Vec<u8>,
    pub records: u64,
    pub margin: u64,
}

impl PartitionLoads {
    pub fn partitions(&self) -> u64 {
        self.records.0.len() as u64
    }

    pub fn fullest_over_mean(&self) -> f64 {
        self.records.over_mean(self.records.most())
    }
}

impl From<Known<'_>> for HotKey {
    fn from(Known { key, records, margin, .. }: Known) -> Self {
        Self { key: key.to_vec(), records, margin }
    }
}

impl Skew {
    /// Measures the load under each of `partitioners`, which must be the placer's scheme with different numbers of
    /// partitions.
    pub fn measure(
        source: Source,
        mut placer: Placer,
        partitioners: &[Partitioner],
        top: usize,
        memory: usize,
    ) -> Result<Self> {
        // One hash serves every number of partitions. Hash with the highest, since a partitioner with one partition
        // skips hashing.
        if let Some(widest) = partitioners.iter().max_by_key(|partitioner| partitioner.partitions()) {
            placer.partitioner = widest.clone();
        }
        placer.admits_nulls = true;
        let Census { loads, keys, unplaced, key_cuts } = Census::take(source, placer, partitioners, true, memory)?;

        let ranks = keys.ranks();
        let distinct_keys = keys.is_exact().then(|| keys.len() as u64);
        let ranked = || ranks.iter().map(|&number| keys.get(number));
        let spread = |(mut loads, partitioner): (Vec<Load>, &Partitioner)| {
            let bytes = loads.remove(1);
            let records = loads.remove(0);
            let most = records.most();
            let hottest_there = ranked().find(|key| records.0[partitioner.fold(key.hash) as usize] == most);
            PartitionLoads {
                dominant_key: hottest_there
                    .filter(|key| dominates(key.records, &records, distinct_keys))
                    .map(Into::into),
                hot_partitions: ranked().take(top).map(|key| partitioner.fold(key.hash)).collect(),
                records,
                bytes,
            }
        };
        let spreads = loads.into_iter().zip(partitioners).map(spread).collect();
        let hot = ranked().take(top).map(Into::into).collect();
        Ok(Self { spreads, hot, distinct_keys, unplaced, took_whole_lines: key_cuts == KeyCuts::WholeRows })
    }
}

/// Whether a key with this many records is to blame for the fullest partition. It is if it has over half of all
/// records. It also is if it is well above the average key, exceeds a partition's fair share, and fills at least half
/// of its partition.
fn dominates(records: u64, load: &Load, distinct_keys: Option<u64>) -> bool {
    let stands_out = distinct_keys.is_none_or(|keys| records as f64 * keys as f64 >= 1.5 * load.total() as f64);
    let overfills = load.over_mean(records) > 1.1 && 2 * records >= load.most();
    records > 1 && (stands_out && overfills || 2 * records > load.total())
}
