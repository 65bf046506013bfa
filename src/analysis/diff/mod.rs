//! Compares two collections of records, with their repeats and in any order.
//!
//! A first pass adds up the records' hashes in a few thousand buckets. Equal collections leave every bucket at
//! zero, and need nothing more. Otherwise a second pass sends the records of the other buckets to a [`Comparison`].

mod cells;
mod comparison;
mod tolerance;
mod waiting;

use std::hash::BuildHasher;

use foldhash::quality::RandomState;

pub(crate) use self::comparison::{Comparison, Difference, Example, Findings, Intake, Origin, PlacedText, Side};
pub(crate) use self::tolerance::Tolerance;
use crate::error::Result;
use crate::format::{Dialect, Format, Needs};
use crate::pipeline::{self, Kernel, Pipeline, Source};
use crate::record::{Batch, Key, KeyRule};
use crate::sort::Resources;

/// The sums stay in a core's first cache. The other 52 bits of a hash must cancel by chance to hide a difference.
const BUCKET_BITS: u32 = 12;

pub(crate) struct Diff<'a> {
    /// One for each input.
    pub origins: &'a [Origin],
    /// If not, there is one pass, and all records go through the shuffle.
    pub can_be_read_again: bool,
    /// The fraction by which numbers may differ.
    pub tolerance: Option<f64>,
    /// How many examples to keep of each kind.
    pub shown: usize,
    pub resources: Resources,
}

impl Diff<'_> {
    /// `open` starts a pass over the inputs of both sides. Gives each side's number of records too.
    pub fn run<'p>(&self, open: impl Fn() -> Result<Source<'p>>) -> Result<([u64; 2], Difference)> {
        let hasher = RandomState::default();
        let mut sums = Vec::new();
        if self.can_be_read_again {
            let mut pipeline = open()?.read(Needs::RECORDS);
            let passes = self.read(&mut pipeline, &hasher, Work::Sum(vec![0; 1 << BUCKET_BITS]))?;
            sums = vec![0u64; 1 << BUCKET_BITS];
            for pass in &passes {
                let Work::Sum(own) = &pass.work else { continue };
                sums.iter_mut().zip(own).for_each(|(sum, own)| *sum = sum.wrapping_add(*own));
            }
            if sums.iter().all(|&sum| sum == 0) {
                let missing_columns = self.missing_columns(&pipeline)?;
                return Ok((records(&passes), Difference { missing_columns, ..Difference::default() }));
            }
        }
        let mut pipeline = open()?.read(Needs::RECORDS);
        let resources = Resources { threads: pipeline.most_threads(), ..self.resources.clone() };
        let tolerance = self.tolerance.map(|fraction| Tolerance { fraction, dialect: dialect(&pipeline) });
        let comparison = Comparison::new(&resources, tolerance);
        pipeline.thread_limit = comparison.shuffle.threads();
        let mut passes = self.read(&mut pipeline, &hasher, Work::Compare(&sums, comparison.intake().into()))?;
        for pass in &mut passes {
            let Work::Compare(_, intake) = &mut pass.work else { continue };
            intake.flush()?;
        }
        let records = records(&passes);
        drop(passes);
        let difference = comparison.finish(self.shown, pipeline.monitor)?;
        Ok((records, Difference { missing_columns: self.missing_columns(&pipeline)?, ..difference }))
    }

    /// The reader fills a column that an input lacks with empty cells, so the records alone may not show the loss.
    fn missing_columns(&self, pipeline: &Pipeline) -> Result<Vec<Vec<u8>>> {
        let new_inputs = (0..self.origins.len()).filter(|&input| self.origins[input].side == Side::New);
        let mut absent = new_inputs.filter_map(|input| pipeline.absent_columns(input));
        let (Some(header), Some(first)) = (pipeline.header()?, absent.next()) else { return Ok(Vec::new()) };
        let is_absent_everywhere = |column: &&usize| absent.clone().all(|columns| columns.contains(column));
        Ok(first.iter().filter(is_absent_everywhere).map(|&column| header.names[column].clone()).collect())
    }

    fn read<'a>(&'a self, pipeline: &mut Pipeline, hasher: &'a RandomState, work: Work<'a>) -> Result<Vec<Pass<'a>>> {
        let options = pipeline.plan().options();
        let is_plain = matches!(options.format, Format::Lines) && options.selection.partition_key == Key::Leading;
        let dialect = dialect(pipeline);
        let rule = is_plain.then(|| options.rule.clone());
        let origins = self.origins;
        let origin = Origin { side: Side::Old, part: 0 };
        pipeline.unordered(Pass { origins, origin, hasher, dialect, rule, work, records: [0; 2], text: Vec::new() })
    }
}

/// In CSV, `""` is an empty text and an empty cell is a missing one, so the two differ.
fn dialect(pipeline: &Pipeline) -> Dialect {
    let mut dialect = pipeline.plan().options().dialect();
    dialect.nulls.push(Vec::new());
    dialect
}

fn records(passes: &[Pass]) -> [u64; 2] {
    [0, 1].map(|side| passes.iter().map(|pass| pass.records[side]).sum())
}

enum Work<'a> {
    /// For each bucket, the old side's hashes less the new side's.
    Sum(Vec<u64>),
    /// With the first pass's sums, or none if there was no such pass.
    Compare(&'a [u64], Box<Intake>),
}

/// One thread's share of a pass.
struct Pass<'a> {
    origins: &'a [Origin],
    /// Of the chunk at hand.
    origin: Origin,
    hasher: &'a RandomState,
    dialect: Dialect,
    /// For plain lines, whose key must not depend on where a SequenceFile had it end.
    rule: Option<KeyRule>,
    work: Work<'a>,
    records: [u64; 2],
    text: Vec<u8>,
}

impl Kernel for Pass<'_> {
    fn start_chunk(&mut self, order: u64) {
        self.origin = self.origins[pipeline::input_of(order)];
    }

    fn process(&mut self, batch: Batch) -> Result<()> {
        let Origin { side, part } = self.origin;
        self.records[side as usize] += batch.len() as u64;
        let has_quotes = self.dialect.is_csv && memchr::memchr(b'"', batch.lines.extent()).is_some();
        for (row, line) in batch.lines.iter().enumerate() {
            let text = if has_quotes {
                cells::requoted(&self.dialect, line.bytes(), &mut self.text)
            } else {
                self.dialect.without_padding(line.bytes(), &mut self.text)
            };
            let hash = self.hasher.hash_one((part, text));
            let bucket = (hash >> (u64::BITS - BUCKET_BITS)) as usize;
            match &mut self.work {
                Work::Sum(sums) => {
                    sums[bucket] =
                        sums[bucket].wrapping_add(if side == Side::Old { hash } else { hash.wrapping_neg() });
                }
                Work::Compare(sums, _) if sums.get(bucket) == Some(&0) => {}
                Work::Compare(_, intake) => {
                    let key =
                        self.rule.as_ref().map_or_else(|| batch.keys().get(row).bytes(), |rule| rule.split(text).0);
                    intake.push(self.origin, key, text)?;
                }
            }
        }
        Ok(())
    }

    fn fork(&self) -> Option<Self> {
        let work = match &self.work {
            Work::Sum(sums) => Work::Sum(vec![0; sums.len()]),
            Work::Compare(sums, intake) => Work::Compare(sums, intake.fork().into()),
        };
        let dialect = self.dialect.clone();
        let rule = self.rule.clone();
        Some(Self { dialect, rule, work, records: [0; 2], text: Vec::new(), ..*self })
    }
}
