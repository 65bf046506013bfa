//! Finds the partitions of whole batches of records.

use super::family::HashBuffers;
use super::partitioner::Partitioner;
use super::selector::{Buffers, PartitionKeys, Selector};
use super::typed::{NullKey, TypedCells};
use crate::error::{Error, Result};
use crate::format::Format;
use crate::record::Batch;
use crate::simd::Isa;
use crate::simd::slices::Slices;

/// A marker in place of a partition: the engine may put this key in any partition, as Kafka does with a null key.
pub(crate) const ANYWHERE: u32 = u32::MAX;
/// A marker in place of a partition: the key is null, and Iceberg keeps it in a bucket with no number.
pub(crate) const NULL_BUCKET: u32 = u32::MAX - 1;

/// A selector and a partitioner, with the buffers to run them over batches.
pub(crate) struct Placer {
    pub selector: Selector,
    pub partitioner: Partitioner,
    /// Whether a null key that has no numbered partition gets [`ANYWHERE`] or [`NULL_BUCKET`]. If false, it is an
    /// error.
    pub admits_nulls: bool,
    buffers: Vec<Buffers>,
    scratch: HashBuffers,
    hashes: Vec<u32>,
}

/// A batch's records with their partitions. If a record cannot be placed, `lines` and `partitions` stop before it, and
/// `fault` is its error.
pub(crate) struct Placed<'a> {
    pub lines: Slices<'a>,
    pub keys: PartitionKeys<'a>,
    pub partitions: &'a [u32],
    pub fault: Result<()>,
}

/// Like [`Placed`], but with hashes in place of partitions, so the result serves for any number of partitions.
pub(crate) struct Hashed<'a> {
    pub keys: PartitionKeys<'a>,
    pub hashes: &'a mut [u32],
    /// Set if null keys have no numbered partition. It holds a flag for each row whose key is null, and the marker that
    /// such a row gets. The hashes of those rows are meaningless.
    pub unplaced: Option<(&'a [bool], u32)>,
    pub fault: Result<()>,
    partitioner: &'a Partitioner,
}

impl<'a> Hashed<'a> {
    /// The rows whose hashes decide their partitions. That is all of them, except the null keys in `unplaced`.
    pub fn placed_rows(&self) -> impl Iterator<Item = usize> + Clone + use<'a> {
        let nulls = self.unplaced.map_or(&[][..], |(nulls, _)| nulls);
        (0..self.hashes.len()).filter(move |&row| nulls.get(row) != Some(&true))
    }
}

impl Placer {
    pub fn new(selector: Selector, partitioner: Partitioner) -> Self {
        let (buffers, scratch, hashes) = Default::default();
        Self { selector, partitioner, admits_nulls: false, buffers, scratch, hashes }
    }

    /// Refuses binary records if the partitioner hashes a key's printed form. Hadoop would call `toString` on the key,
    /// and a batch does not hold that text.
    pub fn check_format(&self, format: Format) -> Result<()> {
        let Some(frames) = format.frames().filter(|_| self.partitioner.reads_printed_keys()) else { return Ok(()) };
        let partitioner = self.partitioner.name();
        let frames = frames.name();
        Err(Error::usage(format!("the partitioner {partitioner} is for text; use text or binary on {frames} keys")))
    }

    /// Finds the partition of each record. A record that cannot be placed ends the result, and is its `fault`.
    pub fn place<'a>(&'a mut self, batch: Batch<'a>) -> Placed<'a> {
        let Hashed { keys, hashes, unplaced, fault, partitioner } = self.hash(batch);
        partitioner.fold_all(batch.isa, hashes);
        if let Some((nulls, mark)) = unplaced {
            hashes.iter_mut().zip(nulls).filter(|(_, is_null)| **is_null).for_each(|(hash, _)| *hash = mark);
        }
        Placed { lines: batch.lines.range(0..hashes.len()), keys, partitions: hashes, fault }
    }

    /// Like [`Placer::place`], but stops at the hashes.
    pub fn hash<'a>(&'a mut self, batch: Batch<'a>) -> Hashed<'a> {
        let Self { selector, partitioner, admits_nulls, buffers, scratch, hashes } = self;
        let keys = match partitioner.reads_lines() {
            true => PartitionKeys::Bytes(batch.lines),
            false => selector.select(batch, partitioner, buffers),
        };
        let mut unplaced = None;
        let fault = match &keys {
            PartitionKeys::Bytes(keys) => partitioner.hash_all(batch.isa, *keys, scratch, hashes),
            PartitionKeys::Typed(columns) => {
                let mark = match partitioner.typed().map(|typed| typed.null_key()) {
                    Some(NullKey::Anywhere) => Some(ANYWHERE),
                    Some(NullKey::Apart) => Some(NULL_BUCKET),
                    _ => None,
                };
                unplaced = mark.filter(|_| *admits_nulls).map(|mark| (columns[0].cells.nulls, mark));
                hash_columns(batch.isa, partitioner, columns, unplaced.is_some(), &mut scratch.numbers, hashes)
            }
        };
        Hashed { keys, hashes, unplaced, fault, partitioner }
    }
}

/// A clone has the same settings and empty buffers.
impl Clone for Placer {
    fn clone(&self) -> Self {
        Self { admits_nulls: self.admits_nulls, ..Self::new(self.selector.clone(), self.partitioner.clone()) }
    }
}

/// Replaces `hashes` with the hash of each row's typed key, working through one column at a time. On an error, it holds
/// the hashes of the rows before the first bad one.
fn hash_columns(
    isa: Isa,
    partitioner: &Partitioner,
    columns: &[TypedCells],
    skips_nulls: bool,
    numbers: &mut Vec<i64>,
    hashes: &mut Vec<u32>,
) -> Result<()> {
    hashes.clear();
    let typed = partitioner.typed_for(columns.len())?;
    let width = columns.len();
    let mut fault = Ok(());
    hashes.resize(columns[0].cells.slices.len(), typed.start(width));
    for &column in columns {
        if column.read_integers(numbers) {
            typed.add_integers(isa, column.kind, numbers, width, hashes);
            continue;
        }
        for (row, hash) in hashes.iter_mut().enumerate() {
            let added = match column.value(row) {
                Ok(_) if skips_nulls && column.cells.is_null(row) => continue,
                Ok(value) => partitioner.add(typed, *hash, value, width),
                Err(error) => Err(error),
            };
            match added {
                Ok(added) => *hash = added,
                Err(error) => {
                    fault = Err(error.at_record(row));
                    hashes.truncate(row);
                    break;
                }
            }
        }
    }
    typed.finish_all(width, hashes);
    fault
}
