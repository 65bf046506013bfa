//! Records together with the partitions in which they were found.

use bstr::ByteSlice;

use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::partition::MAX_PARTITIONS;
use crate::pipeline::{Pipeline, Position};
use crate::record::{Batch, KeyRule};
use crate::simd::Isa;
use crate::simd::slices::Slices;

/// What says which partition a record is in.
pub(crate) enum Layout {
    /// Its input does; these are their partitions.
    Parts(Vec<u32>),
    /// The first field of its line does.
    Tagged,
}

/// Consecutive lines of one input.
#[derive(Clone, Copy)]
pub(crate) struct Found<'a> {
    pub isa: Isa,
    /// Without their tags.
    pub lines: Slices<'a>,
    pub partitions: &'a [u32],
    pub input: usize,
    pub name: &'a str,
    pub first_line: u64,
}

impl Layout {
    pub fn read(&self, pipeline: &mut Pipeline, mut each: impl FnMut(Found) -> Result<()>) -> Result<()> {
        let rule = pipeline.source.options.rule.clone();
        let (mut partitions, mut starts) = (Vec::new(), Vec::new());
        pipeline.serial(|batch, position, _| {
            let mut first = 0;
            while first < batch.len() {
                partitions.clear();
                starts.clear();
                let mut lines = batch.lines.range(first..batch.len());
                match self {
                    Self::Parts(parts) => partitions.resize(lines.len(), parts[position.input]),
                    Self::Tagged => {
                        read_tags(&rule, lines, &mut partitions, &mut starts)
                            .map_err(|error| error.after_records(first))?;
                        lines = Slices { starts: &starts, ..lines.range(0..starts.len()) };
                    }
                }
                each(found(batch, position, first, lines, &partitions)).map_err(|error| error.after_records(first))?;
                // Tags stop at a blank line.
                first += lines.len() + 1;
            }
            Ok(())
        })
    }
}

fn found<'a>(
    batch: Batch,
    position: &'a Position,
    first: usize,
    lines: Slices<'a>,
    partitions: &'a [u32],
) -> Found<'a> {
    Found {
        isa: batch.isa,
        lines,
        partitions,
        input: position.input,
        name: &position.name,
        first_line: position.line + first as u64,
    }
}

/// Reads the tags up to the first blank line, and notes where each record starts.
fn read_tags(rule: &KeyRule, lines: Slices, partitions: &mut Vec<u32>, starts: &mut Vec<u32>) -> Result<()> {
    for line in lines.iter() {
        let tagged = rule.separator.split_once(line.bytes()).and_then(|(tag, record)| Some((parse_tag(tag)?, record)));
        match tagged {
            Some((partition, record)) => {
                partitions.push(partition);
                starts.push((line.end - record.len()) as u32);
            }
            None if rule.is_blank(line.bytes()) => break,
            None => {
                let (line, separator) = (quote(line.bytes()), quote(rule.separator.bytes()));
                let message = format!(
                    "{line} is not a partition, {separator} and a key; check --separator, or use --header if it names the columns"
                );
                return Err(Error::data(message).at_record(starts.len()));
            }
        }
    }
    Ok(())
}

/// Kafka's console consumer prints `Partition:3`.
fn parse_tag(tag: &[u8]) -> Option<u32> {
    let digits = tag.strip_prefix(b"Partition:").unwrap_or(tag).trim_ascii();
    digits.to_str().ok()?.parse().ok().filter(|&partition| partition < MAX_PARTITIONS)
}
