//! Places whole batches.

use super::family::HashBuffers;
use super::partitioner::Partitioner;
use super::selector::{Buffers, PartitionKeys, Selector};
use super::typed::{NullKey, TypedCells};
use crate::error::{Error, Result};
use crate::format::Format;
use crate::record::Batch;
use crate::simd::Isa;
use crate::simd::slices::Slices;

/// In place of a partition: the engine may put this key anywhere, as Kafka does a null.
pub(crate) const ANYWHERE: u32 = u32::MAX;
/// In place of a partition: the bucket that Iceberg keeps for null keys.
pub(crate) const NULL_BUCKET: u32 = u32::MAX - 1;

/// A selector and a partitioner, with the buffers to run them over batches.
pub(crate) struct Placer {
    pub selector: Selector,
    pub partitioner: Partitioner,
    /// Whether a null key with no numbered partition gets [`ANYWHERE`] or [`NULL_BUCKET`], and not an error.
    pub admits_nulls: bool,
    buffers: Vec<Buffers>,
    scratch: HashBuffers,
    hashes: Vec<u32>,
}

/// The records of a batch up to the first one at fault, with their partitions.
pub(crate) struct Placed<'a> {
    pub lines: Slices<'a>,
    pub keys: PartitionKeys<'a>,
    pub partitions: &'a [u32],
    pub fault: Result<()>,
}

/// As [`Placed`], but for any number of partitions.
pub(crate) struct Hashed<'a> {
    pub keys: PartitionKeys<'a>,
    pub hashes: &'a mut [u32],
    /// If the hashes of some null keys mean nothing: which those are, and what stands for their partition.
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

    /// Hadoop would give such a partitioner the printed form of a binary key, which a batch does not have.
    pub fn check_format(&self, format: Format) -> Result<()> {
        let Some(frames) = format.frames().filter(|_| self.partitioner.reads_printed_keys()) else { return Ok(()) };
        let partitioner = self.partitioner.name();
        let frames = frames.name();
        Err(Error::usage(format!("the partitioner {partitioner} is for text; use text or binary on {frames} keys")))
    }

    pub fn place<'a>(&'a mut self, batch: Batch<'a>) -> Placed<'a> {
        let Hashed { keys, hashes, unplaced, fault, partitioner } = self.hash(batch);
        partitioner.fold_all(batch.isa, hashes);
        if let Some((nulls, mark)) = unplaced {
            hashes.iter_mut().zip(nulls).filter(|(_, is_null)| **is_null).for_each(|(hash, _)| *hash = mark);
        }
        Placed { lines: batch.lines.range(0..hashes.len()), keys, partitions: hashes, fault }
    }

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

/// The copy has buffers of its own.
impl Clone for Placer {
    fn clone(&self) -> Self {
        Self { admits_nulls: self.admits_nulls, ..Self::new(self.selector.clone(), self.partitioner.clone()) }
    }
}

/// Sets `hashes`, a column at a time. On an error they reach up to the first key at fault.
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
