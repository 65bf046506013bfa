//! Chooses split points from a sample of keys.

use super::load::Load;
use super::{Balance, BalancePlan, fits_a_line};
use crate::analysis::sample::Sample;
use crate::error::cause::CheckFault;
use crate::error::show::counted;
use crate::error::{Error, Result};
use crate::format::Needs;
use crate::partition::{Partitioner, Placer, Selector};
use crate::pipeline::{Kernel, Source};
use crate::record::{Batch, Delimiter};
use crate::simd::slices::SliceList;
use crate::sort::{LineOrder, order};
use crate::stage::side_files;

/// The memory that each thread needs, besides its load counters.
const HELD_PER_THREAD: usize = 1 << 20;

/// Adjacent keys of the sorted sample that no split point can separate. `first` is the sample's index of the lowest.
struct KeyGroup {
    first: u32,
    records: u32,
}

/// Chooses split points for as many ranges as `hash` has partitions. `hash` also gives the load to compare with. With
/// an `order`, whole lines are compared by its sort keys, and not keys by their bytes.
pub(crate) fn plan_ranges(
    source: Source,
    selector: Selector,
    hash: Partitioner,
    order: Option<LineOrder>,
    memory: usize,
) -> Result<BalancePlan> {
    let mut pipeline = source.read(Needs { whole_records: order.is_some(), ..Needs::KEYS });
    let partitions = hash.partitions();
    let options = pipeline.plan().options();
    let load_size = partitions as usize * size_of::<u64>();
    let placer = Placer::new(Selector { is_untyped: true, ..selector }, hash);
    let lister = Lister::new(placer, order, options.rule.separator.clone());
    pipeline.thread_limit = (memory / 8).max(4 << 20) / (load_size + HELD_PER_THREAD);

    let mut sample = Sample::new(memory.saturating_sub(load_size).max(memory / 4));
    let mut seen = 0;
    let mut listers = pipeline.parallel(lister, |lister| {
        lister.move_to(&mut sample, &mut seen);
        Ok(())
    })?;
    let Lister { mut load, order, .. } = listers.swap_remove(0);
    listers.into_iter().for_each(|other| load.merge(&other.load));
    let before = Balance::of(&load)?;

    let point = |index: u32| {
        let (bytes, key_len) = sample.get(index);
        match &order {
            Some(order) => order.split_point(&bytes[key_len as usize..]),
            // Hadoop misplaces keys near a split point that holds the byte FF.
            None => Some(bytes).filter(|key| !key.contains(&0xff)),
        }
        .filter(|point| fits_a_line(point))
    };
    let blocks = blocks(&sample, |index| point(index).is_some());
    let is_sampled = sample.len() as u64 != seen;
    if blocks.len() < partitions as usize {
        let found = counted(blocks.len() as u64, "key");
        let message = format!("there is only room to cut between {found}, too few for {partitions} ranges");
        return Err(Error::data(message).because(CheckFault::TooFewKeys { is_sampled }));
    }
    let ranges = even_ranges(&blocks, sample.len() as u64, partitions as usize);
    let scale = seen as f64 / sample.len() as f64;
    load.0.iter_mut().zip(&ranges).for_each(|(amount, &(_, records))| *amount = (records as f64 * scale) as u64);
    let file = side_files::to_file(ranges[1..].iter().filter_map(|&(first, _)| point(first)).map(Vec::from))?;
    Ok(BalancePlan { file, before, after: Balance::of(&load)?, is_exact: !is_sampled, table: None })
}

/// Collects the keys of one chunk. The sample picks by a record's index in the input, which is known only in the commit
/// step.
struct Lister {
    placer: Placer,
    order: Option<LineOrder>,
    separator: Delimiter,
    load: Load,
    /// The keys, encoded so that their bytes compare in the right order.
    keys: SliceList,
    /// The whole lines. They are kept only if there is an `order`.
    lines: SliceList,
}

impl Lister {
    fn new(placer: Placer, order: Option<LineOrder>, separator: Delimiter) -> Self {
        let load = Load::new(placer.partitioner.partitions());
        let (keys, lines) = Default::default();
        Self { placer, order, separator, load, keys, lines }
    }

    /// Offers the collected keys to the sample. An item is the key, followed by its line if there is an `order`. Its
    /// label is the key's length.
    fn move_to(&mut self, sample: &mut Sample, seen: &mut u64) {
        for (row, key) in self.keys.slices().iter().enumerate() {
            sample.offer(*seen + row as u64, |out| {
                out.extend_from_slice(key.bytes());
                if self.order.is_some() {
                    out.extend_from_slice(self.lines.slices().get(row).bytes());
                }
                key.len() as u32
            });
        }
        *seen += self.keys.slices().len() as u64;
        self.keys.clear();
        self.lines.clear();
    }
}

impl Kernel for Lister {
    fn process(&mut self, batch: Batch) -> Result<()> {
        let placed = self.placer.place(batch);
        self.load.add_records(placed.partitions);
        let Some(order) = &mut self.order else {
            self.keys.extend_with(0..placed.lines.len(), |row, out| placed.keys.write(row, &self.separator, out));
            return placed.fault;
        };
        let (encoded, fault) = order.encode(placed.lines);
        self.keys.extend_with(encoded.iter(), |key, out| out.extend_from_slice(key.bytes()));
        self.lines.extend_with(placed.lines.iter(), |line, out| out.extend_from_slice(line.bytes()));
        fault.and(placed.fault)
    }

    fn fork(&self) -> Option<Self> {
        Some(Self::new(self.placer.clone(), self.order.clone(), self.separator.clone()))
    }
}

/// Divides the key groups into `parts` ranges, so that the fullest range is as small as possible. Returns each range's
/// first key and its number of records.
fn even_ranges(blocks: &[KeyGroup], records: u64, parts: usize) -> Vec<(u32, u64)> {
    // Binary-search for the smallest capacity with which `parts` ranges cover all the keys.
    let mut low = 0;
    let mut high = records;
    while low < high {
        let middle = low.midpoint(high);
        if cut(blocks, middle, parts).len() <= parts { high = middle } else { low = middle + 1 }
    }
    cut(blocks, low, parts)
}

fn blocks(sample: &Sample, can_be_point: impl Fn(u32) -> bool) -> Vec<KeyGroup> {
    let key = |index| {
        let (bytes, len) = sample.get(index);
        &bytes[..len as usize]
    };
    let mut blocks = Vec::<KeyGroup>::new();
    for index in order::sorted(sample.len(), key) {
        match blocks.last_mut() {
            Some(block) if key(block.first) == key(index) || !can_be_point(index) => block.records += 1,
            _ => blocks.push(KeyGroup { first: index, records: 1 }),
        }
    }
    blocks
}

/// Fills ranges greedily up to `capacity`, and returns each one's first key and its number of records. There are
/// `parts` ranges, or one more if the capacity is too small. A range exceeds the capacity only if it is a single key
/// group.
fn cut(blocks: &[KeyGroup], capacity: u64, parts: usize) -> Vec<(u32, u64)> {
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
