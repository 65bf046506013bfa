//! The load on each partition, and the keys that cause it.

use super::census::{Census, KeyCuts};
use super::hot_keys::Known;
use super::load::Load;
use crate::error::Result;
use crate::partition::{Partitioner, Placer};
use crate::pipeline::Source;

pub(crate) struct Skew {
    /// One for each number of partitions.
    pub spreads: Vec<PartitionLoads>,
    /// The hottest first.
    pub hot: Vec<HotKey>,
    /// Known only if no key was forgotten.
    pub distinct_keys: Option<u64>,
    /// Records that are in no load, since their key is null and has no numbered partition.
    pub unplaced: u64,
    /// Whether no line had the default separator, so that lines which seem to have fields were keys as a whole.
    pub took_whole_lines: bool,
}

/// How the records fall on one number of partitions.
pub(crate) struct PartitionLoads {
    pub records: Load,
    pub bytes: Load,
    /// Where each hot key goes.
    pub hot_partitions: Vec<u32>,
    /// The key that is most of what is wrong with the fullest partition, if there is one.
    pub dominant_key: Option<HotKey>,
}

/// A key that has from `records` to `records + margin` records.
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
    /// `partitioners` are the placer's scheme, each with a number of partitions.
    pub fn measure(
        source: Source,
        mut placer: Placer,
        partitioners: &[Partitioner],
        top: usize,
        memory: usize,
    ) -> Result<Self> {
        // One hash serves for any number of partitions, but with only one nothing is hashed.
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

/// Whether a key of the fullest partition stands out from the others, is too much for any, and is most of its own.
fn dominates(records: u64, load: &Load, distinct_keys: Option<u64>) -> bool {
    let stands_out = distinct_keys.is_none_or(|keys| records as f64 * keys as f64 >= 1.5 * load.total() as f64);
    let overfills = load.over_mean(records) > 1.1 && 2 * records >= load.most();
    records > 1 && (stands_out && overfills || 2 * records > load.total())
}
