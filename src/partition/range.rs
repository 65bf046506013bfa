//! `TotalOrderPartitioner`: a key's partition is the number of split points at or below it.

use super::range_trie::Trie;
use super::{Family, Fold};
use crate::error::show::{counted, quote};
use crate::error::{Error, Result};
use crate::sort::order;

/// Keys in strictly increasing byte order, one fewer than there are partitions.
///
/// ```
/// use partcomb::{Partitioner, Scheme, SplitPoints};
///
/// let mut points = SplitPoints::default();
/// points.push(b"g")?;
/// points.push(b"p")?;
/// assert_eq!(Partitioner::new(Scheme::Range(points), 3)?.partition(b"g")?, 1);
/// # Ok::<(), partcomb::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct SplitPoints {
    pub(crate) keys: Vec<Box<[u8]>>,
    /// Whether the job has turned Hadoop's trie off.
    pub(crate) binary_search: bool,
}

impl SplitPoints {
    /// Adds the next split point.
    ///
    /// # Errors
    /// If it is not above the one before.
    pub fn push(&mut self, key: &[u8]) -> Result<()> {
        if let Some(last) = self.keys.last().filter(|last| key <= &last[..]) {
            return Err(Error::data(format!(
                "the split point {} is not above {}, on which Java throws IllegalArgumentException; \
                 sort the file with LC_ALL=C sort -u",
                quote(key),
                quote(last)
            )));
        }
        self.keys.push(key.into());
        Ok(())
    }

    pub(crate) fn check_count(&self, partitions: u32) -> Result<()> {
        let count = self.keys.len() as u64;
        if count + 1 == u64::from(partitions) {
            return Ok(());
        }
        Err(Error::data(format!(
            "{} would make {}, not {partitions} (Java throws IllegalArgumentException); use -n {}",
            counted(count, "split point"),
            counted(count + 1, "partition"),
            count + 1
        )))
    }

    /// Whether Hadoop's look-up gets some keys wrong with these points.
    pub(crate) fn trip_hadoops_bug(&self) -> bool {
        !self.binary_search && self.keys.iter().any(|key| key.contains(&0xff))
    }
}

pub(super) struct Range {
    points: Vec<Box<[u8]>>,
    /// The points' first bytes as numbers, which settle most comparisons.
    heads: Vec<u128>,
    trie: Option<Trie>,
}

impl Range {
    pub fn new(points: SplitPoints, partitions: u32) -> Result<Self> {
        if partitions > 1 {
            points.check_count(partitions)?;
        }
        let trie = points.trip_hadoops_bug().then(|| Trie::new(&points.keys)).transpose()?;
        Ok(Self { heads: points.keys.iter().map(|key| order::digit(key)).collect(), points: points.keys, trie })
    }
}

impl Family for Range {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        let candidates = self.trie.as_ref().map_or_else(
            || {
                let head = order::digit(key);
                let above = self.heads.partition_point(|&point| point <= head);
                let tied = above > 0 && self.heads[above - 1] == head;
                (if tied { self.heads.partition_point(|&point| point < head) } else { above })..above
            },
            |trie| trie.candidates(key),
        );
        Ok((candidates.start + self.points[candidates].partition_point(|point| **point <= *key)) as u32)
    }

    fn fold(&self) -> Fold {
        Fold::Direct
    }
}
