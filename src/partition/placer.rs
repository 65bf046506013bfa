//! Chooses the bytes of each record that a partitioner sees, and places whole batches.

use super::family::Scratch;
use super::partitioner::Partitioner;
use crate::error::show::{counted, quote};
use crate::error::{Error, Result};
use crate::record::{Batch, Delimiter};
use crate::simd::slices::{Slices, Spans};

/// `--field` and `--prefix`. The default selects the key.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selector {
    /// A field of the line, from 0, and what separates the fields.
    pub field: Option<(usize, Delimiter)>,
    pub prefix: Option<Delimiter>,
}

impl Selector {
    pub fn select<'a>(&self, key: &'a [u8], line: &'a [u8]) -> Result<&'a [u8]> {
        let bytes = self.field(line)?.unwrap_or(key);
        Ok(self.prefix.as_ref().and_then(|prefix| prefix.find(bytes)).map_or(bytes, |end| &bytes[..end]))
    }

    /// An empty line has an empty key whichever field that is, as in Hadoop.
    fn field<'a>(&self, line: &'a [u8]) -> Result<Option<&'a [u8]>> {
        let Some((index, separator)) = self.field.as_ref().filter(|_| !line.is_empty()) else { return Ok(None) };
        separator.split(line).nth(*index).map(Some).ok_or_else(|| {
            let fields = counted(separator.split(line).count() as u64, "field");
            Error::data(format!("{} has {fields}, too few for --field {}; check --separator", quote(line), index + 1))
        })
    }
}

/// A selector and a partitioner, with the buffers to run them over batches.
#[derive(Clone)]
pub(crate) struct Placer {
    pub selector: Selector,
    pub partitioner: Partitioner,
    fields: Spans,
    prefix_ends: Vec<u32>,
    scratch: Scratch,
    partitions: Vec<u32>,
}

/// The records of a batch up to the first one at fault, with their partitions.
pub(crate) struct Placed<'a> {
    pub lines: Slices<'a>,
    pub selected: Slices<'a>,
    pub partitions: &'a [u32],
    pub fault: Result<()>,
}

impl Placer {
    pub fn new(selector: Selector, partitioner: Partitioner) -> Self {
        let (fields, prefix_ends, scratch, partitions) = Default::default();
        Self { selector, partitioner, fields, prefix_ends, scratch, partitions }
    }

    pub fn place<'a>(&'a mut self, batch: Batch<'a>) -> Placed<'a> {
        let (mut selected, mut fault) = (batch.partition_keys(), Ok(()));
        if let Some((index, separator)) = &self.selector.field {
            separator.select(batch.isa, batch.lines, *index, &mut self.fields);
            selected = self.fields.of(batch.lines.data);
            let mut empty = (0..selected.len()).filter(|&at| selected.starts[at] == selected.ends[at]);
            let missing = empty.find_map(|at| Some((at, self.selector.field(batch.lines.get(at).bytes()).err()?)));
            if let Some((at, error)) = missing {
                (selected, fault) = (selected.range(0..at), Err(error.at_record(at)));
            }
        }
        if let Some(prefix) = &self.selector.prefix {
            prefix.find_all(batch.isa, selected, &mut self.prefix_ends);
            selected.ends = &self.prefix_ends;
        }
        if self.partitioner.reads_lines() {
            selected = batch.lines;
        }
        let fault = self.partitioner.hash_all(batch.isa, selected, &mut self.scratch, &mut self.partitions).and(fault);
        self.partitioner.fold_all(batch.isa, &mut self.partitions);
        let placed = 0..self.partitions.len();
        Placed {
            lines: batch.lines.range(placed.clone()),
            selected: selected.range(placed),
            partitions: &self.partitions,
            fault,
        }
    }
}
