//! Compares two collections of records, with their repeats and in any order.
//!
//! A first pass adds up the records' hashes in a few thousand buckets. Equal collections leave every bucket at zero,
//! and need nothing more. If many buckets differ but few records do, another pass adds them up in far more buckets. The
//! last pass sends the records of the buckets that differ to a [`Comparison`].

mod cells;
mod comparison;
mod sums;
mod tolerance;
mod waiting;

pub(crate) use self::comparison::{Comparison, Difference, Example, Findings, Intake, Origin, PlacedText, Side};
use self::sums::{CoarseSums, FineSums, Record, Suspects};
pub(crate) use self::tolerance::Tolerance;
use crate::error::Result;
use crate::format::{Dialect, Format, Needs};
use crate::pipeline::{self, Kernel, Pipeline, Source};
use crate::record::{Batch, Key, KeyRule};
use crate::sort::Resources;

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
        let mut suspects = None;
        if self.can_be_read_again {
            let mut pipeline = open()?.read(Needs::RECORDS);
            let mut sums = CoarseSums::new();
            let passes = self.read(&mut pipeline, Work::Sum(sums.fork()))?;
            for pass in &passes {
                let Work::Sum(own) = &pass.work else { continue };
                sums.merge(own);
            }
            let records = records(&passes);
            if sums.are_all_zero() {
                let missing_columns = self.missing_columns(&pipeline)?;
                return Ok((records, Difference { missing_columns, ..Difference::default() }));
            }
            suspects = Some(match sums.finer(records.iter().sum(), self.resources.memory) {
                None => sums.suspects(),
                Some(fine) => self.narrow_down(open()?.read(Needs::RECORDS), fine)?,
            });
        }
        let mut pipeline = open()?.read(Needs::RECORDS);
        let resources = Resources { threads: pipeline.most_threads(), ..self.resources.clone() };
        let tolerance = self.tolerance.map(|fraction| Tolerance { fraction, dialect: dialect(&pipeline) });
        let comparison = Comparison::new(&resources, tolerance);
        pipeline.thread_limit = comparison.shuffle.threads();
        let mut passes = self.read(&mut pipeline, Work::Compare(suspects.as_ref(), comparison.intake().into()))?;
        for pass in &mut passes {
            let Work::Compare(_, intake) = &mut pass.work else { continue };
            intake.flush()?;
        }
        let records = records(&passes);
        drop(passes);
        let difference = comparison.finish(self.shown, pipeline.monitor)?;
        Ok((records, Difference { missing_columns: self.missing_columns(&pipeline)?, ..difference }))
    }

    fn narrow_down(&self, mut pipeline: Pipeline, sums: FineSums) -> Result<Suspects> {
        pipeline.thread_limit = self.resources.memory / 4 * 3 / sums.memory();
        let passes = self.read(&mut pipeline, Work::SumFinely(sums))?;
        let sums =
            passes.iter().filter_map(|pass| if let Work::SumFinely(own) = &pass.work { Some(own) } else { None });
        Ok(FineSums::suspects(&sums.collect::<Vec<_>>()))
    }

    /// The reader fills a column that an input lacks with empty cells, so the records alone may not show the loss.
    fn missing_columns(&self, pipeline: &Pipeline) -> Result<Vec<Vec<u8>>> {
        let new_inputs = (0..self.origins.len()).filter(|&input| self.origins[input].side == Side::New);
        let mut absent = new_inputs.filter_map(|input| pipeline.absent_columns(input));
        let (Some(header), Some(first)) = (pipeline.header()?, absent.next()) else { return Ok(Vec::new()) };
        let is_absent_everywhere = |column: &&usize| absent.clone().all(|columns| columns.contains(column));
        Ok(first.iter().filter(is_absent_everywhere).map(|&column| header.names[column].clone()).collect())
    }

    fn read<'a>(&'a self, pipeline: &mut Pipeline, work: Work<'a>) -> Result<Vec<Pass<'a>>> {
        let options = pipeline.plan().options();
        let is_plain = matches!(options.format, Format::Lines) && options.selection.partition_key == Key::Leading;
        let dialect = dialect(pipeline);
        let rule = is_plain.then(|| options.rule.clone());
        let origins = self.origins;
        let origin = Origin { side: Side::Old, part: 0 };
        pipeline.unordered(Pass { origins, origin, dialect, rule, work, records: [0; 2], text: Vec::new() })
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
    Sum(CoarseSums),
    SumFinely(FineSums),
    /// Without suspects, every record is compared.
    Compare(Option<&'a Suspects>, Box<Intake>),
}

/// One thread's share of a pass.
struct Pass<'a> {
    origins: &'a [Origin],
    /// Of the chunk at hand.
    origin: Origin,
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
            let (data, len) = if has_quotes {
                let text = cells::requoted(&self.dialect, line.bytes(), &mut self.text);
                (text, text.len())
            } else if self.dialect.has_blanks {
                let text = self.dialect.without_padding(line.bytes(), &mut self.text);
                (text, text.len())
            } else {
                (&line.data[line.start..], line.len())
            };
            let record = Record { part, data, len };
            match &mut self.work {
                Work::Sum(sums) => sums.add(record, side),
                Work::SumFinely(sums) => sums.add(record, side),
                Work::Compare(Some(suspects), _) if !suspects.contains(record) => {}
                Work::Compare(_, intake) => {
                    let text = &data[..len];
                    let key =
                        self.rule.as_ref().map_or_else(|| batch.keys().get(row).bytes(), |rule| rule.split(text).0);
                    intake.push(self.origin, key, text)?;
                }
            }
        }
        if let Work::SumFinely(sums) = &mut self.work {
            sums.flush();
        }
        Ok(())
    }

    fn fork(&self) -> Option<Self> {
        let work = match &self.work {
            Work::Sum(sums) => Work::Sum(sums.fork()),
            Work::SumFinely(sums) => Work::SumFinely(sums.fork()),
            Work::Compare(suspects, intake) => Work::Compare(*suspects, intake.fork().into()),
        };
        let dialect = self.dialect.clone();
        let rule = self.rule.clone();
        Some(Self { dialect, rule, work, records: [0; 2], text: Vec::new(), ..*self })
    }
}
