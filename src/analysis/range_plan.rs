//! Chooses split points from a sample of keys.

use super::{Load, Sample};
use crate::error::show::counted;
use crate::error::{Error, Result};
use crate::sort::order;

/// Neighbouring keys of the sample that no split point can part.
struct Block {
    first: u32,
    records: u32,
}

/// The split points, and the sample's load under them.
pub(crate) fn plan_ranges(sample: &Sample, partitions: u32) -> Result<(Vec<&[u8]>, Load)> {
    let (blocks, parts) = (blocks(sample), partitions as usize);
    if blocks.len() < parts {
        let (found, hint) = (counted(blocks.len() as u64, "key"), sample.len() as u64 != sample.seen());
        let more_memory = if hint { ", or raise --memory" } else { "" };
        return Err(Error::data(format!(
            "there is only room to cut between {found}, too few for {partitions} ranges; lower -n{more_memory}"
        )));
    }
    // The least capacity with which the ranges reach the last key.
    let (mut low, mut high) = (0, sample.len() as u64);
    while low < high {
        let middle = low.midpoint(high);
        if cut(&blocks, middle, parts).len() <= parts { high = middle } else { low = middle + 1 }
    }
    let ranges = cut(&blocks, low, parts);
    let points = ranges[1..].iter().map(|&(first, _)| sample.get(first).0).collect();
    Ok((points, Load(ranges.iter().map(|&(_, records)| records).collect())))
}

fn blocks(sample: &Sample) -> Vec<Block> {
    let (key, mut blocks) = (|index| sample.get(index).0, Vec::<Block>::new());
    for index in order::sorted(sample.len(), key) {
        match blocks.last_mut() {
            // Hadoop misplaces keys near a split point that holds the byte FF.
            Some(block) if key(block.first) == key(index) || key(index).contains(&0xff) => block.records += 1,
            _ => blocks.push(Block { first: index, records: 1 }),
        }
    }
    blocks
}

/// Each range's first key and records: at least `parts` ranges, and one more if those are too few.
/// Only a range of one block is over the capacity.
fn cut(blocks: &[Block], capacity: u64, parts: usize) -> Vec<(u32, u64)> {
    let mut ranges: Vec<(u32, u64)> = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let can_be_spared = ranges.len() + (blocks.len() - index) > parts;
        match ranges.last_mut() {
            Some((_, records)) if can_be_spared && *records + u64::from(block.records) <= capacity => {
                *records += u64::from(block.records)
            }
            _ => ranges.push((block.first, block.records.into())),
        }
        if ranges.len() > parts {
            break;
        }
    }
    ranges
}
