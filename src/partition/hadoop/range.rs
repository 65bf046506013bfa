//! `TotalOrderPartitioner`: a key's partition is the number of split points at or below it.

use std::borrow::Cow;

use super::range_trie::Trie;
use crate::error::cause::PlaceFault;
use crate::error::show::{counted, quote};
use crate::error::{Error, Result};
use crate::partition::family::{Family, Fold, HashBuffers};
use crate::simd::Isa;
use crate::simd::slices::Slices;
use crate::sort::{LineOrder, SortKeys};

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
    /// Whether the job has turned Hadoop's trie off, so that Hadoop finds a key's range by binary search.
    pub(crate) binary_search: bool,
    /// The sort keys that order the points, if not their bytes. Each point is then the start of a line, and a record is
    /// placed by comparing its whole line with the points.
    pub(crate) order: Option<Box<LineOrder>>,
}

impl SplitPoints {
    /// Adds the next split point.
    ///
    /// # Errors
    /// If it is not above the one before.
    pub fn push(&mut self, key: &[u8]) -> Result<()> {
        if let Some(order) = &mut self.order {
            check_in_order(order, self.keys.last().map(|last| &**last), key)?;
        } else if let Some(last) = self.keys.last().filter(|last| key <= &last[..]) {
            let key = quote(key);
            let last = quote(last);
            let message =
                format!("the split point {key} is not above {last}, on which Java throws IllegalArgumentException");
            return Err(Error::data(message).because(PlaceFault::UnsortedPoints));
        }
        self.keys.push(key.into());
        Ok(())
    }

    /// Refuses a number of partitions that is not one more than the number of points.
    pub(crate) fn check_count(&self, partitions: u32) -> Result<()> {
        let count = self.keys.len() as u64;
        if count + 1 == u64::from(partitions) {
            return Ok(());
        }
        Err(Error::data(format!(
            "{} would make {}, not {partitions} (Java throws IllegalArgumentException)",
            counted(count, "split point"),
            counted(count + 1, "partition")
        ))
        .because(PlaceFault::NeedsPartitions(count + 1)))
    }

    /// Whether these points trigger the bug in Hadoop's trie, which misplaces some keys. See `range_trie`.
    pub(crate) fn triggers_trie_bug(&self) -> bool {
        !self.binary_search && self.order.is_none() && self.keys.iter().any(|key| key.contains(&0xff))
    }
}

/// Keeps the leading sort keys that lie within the record's key, and always the first. Ranges are cut by those alone.
///
/// A sort key outside the record's key could send the records of one key to different partitions. Dropping trailing
/// sort keys still leaves the partitions in order.
pub(crate) fn range_order(mut order: SortKeys, key_fields: usize) -> SortKeys {
    let within = |field: i32| (1..=key_fields).contains(&(field as usize));
    let count = order.specs.iter().take_while(|spec| within(spec.first_field) && within(spec.last_field)).count();
    order.specs.truncate(count.max(1));
    order
}

fn check_in_order(order: &mut LineOrder, last: Option<&[u8]>, point: &[u8]) -> Result<()> {
    if let Some(spec) = order.keys.specs.iter().find(|spec| spec.cut(point, &order.keys.separator).is_none()) {
        return Err(Error::data(format!(
            "the split point {} has nothing for the sort key {spec}; write it as a line starts, with every field up to that one",
            quote(point)
        )));
    }
    let bytes = order.encode_one(point)?;
    match last {
        Some(last) if bytes <= order.encode_one(last)? => Err(Error::data(format!(
            "the split point {} does not come after {} under {}; put the points in that order, each once",
            quote(point),
            quote(last),
            order.keys
        ))),
        _ => Ok(()),
    }
}

pub(in crate::partition) struct Range {
    order: Option<Box<LineOrder>>,
    /// The split points. With an `order`, they are encoded as bytes that compare in that order.
    points: Vec<Box<[u8]>>,
    /// The first 16 bytes of each point as a number. Comparing these settles most of a search.
    heads: Vec<u128>,
    trie: Option<Trie>,
}

impl Range {
    pub fn new(points: SplitPoints, partitions: u32) -> Result<Self> {
        if partitions > 1 {
            points.check_count(partitions)?;
        }
        let trie = points.triggers_trie_bug().then(|| Trie::new(&points.keys)).transpose()?;
        let SplitPoints { mut keys, mut order, .. } = points;
        if let Some(order) = &mut order {
            keys = keys.iter().map(|point| Ok(order.encode_one(point)?.into())).collect::<Result<_>>()?;
        }
        Ok(Self { order, heads: keys.iter().map(|key| head(key)).collect(), points: keys, trie })
    }

    fn search(&self, key: &[u8]) -> u32 {
        let candidates = self.trie.as_ref().map_or_else(
            || {
                let head = head(key);
                let above = self.heads.partition_point(|&point| point <= head);
                let tied = above > 0 && self.heads[above - 1] == head;
                (if tied { self.heads.partition_point(|&point| point < head) } else { above })..above
            },
            |trie| trie.candidates(key),
        );
        (candidates.start + self.points[candidates].partition_point(|point| **point <= *key)) as u32
    }
}

/// The key's first 16 bytes, padded with zeros. If two keys' heads differ, the keys are in the order of their heads.
#[inline]
fn head(key: &[u8]) -> u128 {
    let mut bytes = [0; 16];
    match key.first_chunk() {
        Some(head) => bytes = *head,
        None => bytes[..key.len()].copy_from_slice(key),
    }
    u128::from_be_bytes(bytes)
}

impl Family for Range {
    fn hash(&self, key: &[u8]) -> Result<u32> {
        Ok(match &self.order {
            Some(order) => self.search(&order.clone().encode_one(key)?),
            None => self.search(key),
        })
    }

    fn hash_all(&self, _: Isa, keys: Slices, scratch: &mut HashBuffers, hashes: &mut Vec<u32>) -> Result<()> {
        hashes.clear();
        let (keys, fault) = match &self.order {
            Some(order) => scratch.order.get_or_insert_with(|| order.clone()).encode(keys),
            None => (keys, Ok(())),
        };
        hashes.extend(keys.iter().map(|key| self.search(key.bytes())));
        fault
    }

    fn reads_lines(&self) -> bool {
        self.order.is_some()
    }

    fn hashes_a_part(&self) -> bool {
        self.order.is_some()
    }

    fn hashed_bytes<'a>(&self, key: &'a [u8]) -> Cow<'a, [u8]> {
        let Some(order) = self.order.as_ref().map(|order| &order.keys) else { return Cow::Borrowed(key) };
        let parts: Vec<_> = order.specs.iter().filter_map(|spec| spec.cut(key, &order.separator)).collect();
        Cow::Owned(parts.join(order.separator.bytes()))
    }

    fn fold(&self) -> Fold {
        Fold::Direct
    }
}
