//! The tasks of a job that `job` or `run` describes. They read, combine, place and order its records with
//! the stages of `reduce`, `split` and `sort`, and so mean what those commands mean.
//!
//! ```text
//! map      reader → mapper → combine → place and sort → exchange
//! reduce   exchange → reduce → sort → reducer
//! ```
//!
//! Each stage is there only if the job needs it. What crosses the exchange is stretches of whole lines.

mod map;
mod reduce;
mod unchanged;

use std::io::Read;

pub(crate) use self::map::MapInput;
use super::host::{Call, Host};
use super::step::Step;
use crate::combine::{Op, Recipe};
use crate::error::{Error, Result};
use crate::format::{Input, Needs, SourceOptions};
use crate::io::{Monitor, Silent};
use crate::partition::Placer;
use crate::pipeline::Source;
use crate::record::{KeyRule, Selection, ValueCells};
use crate::sort::{Resources, SortKeys};
use crate::stage::{Combiner, Group, Totals};

/// The command of a step that the user has left out.
pub(crate) const NO_COMMAND: &str = "cat";

#[derive(Clone)]
pub(crate) struct RecordJob {
    /// How the input, or what the mapper prints, is read.
    pub reading: SourceOptions,
    pub operations: Option<Operations>,
    /// The lines that go from the maps to the reducers.
    pub crossing: Crossing,
    pub placer: Placer,
    /// Whether the partitioner is a table or a range, which fits only its own number of partitions.
    pub has_fixed_partitions: bool,
    /// The header of the job's first input, if it is known. Every other input is then read to fit it.
    pub first_header: Option<Vec<u8>>,
}

#[derive(Clone)]
pub(crate) struct Operations {
    pub recipe: Recipe,
    /// Which records a map collapses. None where the lines cross as they are.
    pub in_map: Option<Group>,
}

/// Where combining selects columns, the lines that cross have the key's columns first, and then the partials.
#[derive(Clone)]
pub(crate) struct Crossing {
    pub key_fields: usize,
    pub selection: Selection,
    pub order: Option<SortKeys>,
}

/// The same columns, with the order key placing the records too.
fn by_order_key(selection: &Selection) -> Selection {
    Selection { partition_key: selection.order_key.clone(), ..selection.clone() }
}

/// The keys under which a map sends what it has. They sort in this order.
#[derive(Clone, Copy)]
enum Message {
    /// A map has dropped all of its records. It goes to partition 0 alone.
    AllDropped,
    /// A map has had records. It goes to partition 0 alone.
    HadRecords,
    /// The header of a map's lines. It goes to partition 0, and to each that gets lines.
    Header,
    Lines,
}

impl Message {
    fn key(self) -> [u8; 1] {
        [self as u8]
    }
}

/// What the stages of one task work with.
#[derive(Clone, Copy)]
pub(crate) struct StageContext<'a> {
    pub host: &'a dyn Host,
    pub monitor: &'a dyn Monitor,
    /// For each stage.
    pub resources: &'a Resources,
    /// Whether other maps have more of the records.
    pub has_many_maps: bool,
}

impl<'a> StageContext<'a> {
    fn source(self, inputs: Vec<Input<'a>>, options: SourceOptions) -> Source<'a> {
        Source { threads: Some(self.resources.threads), ..Source::new(inputs, options, self.monitor) }
    }

    /// Counts as the command of this name does in a task.
    fn count(self, command: &str, Totals { read, written, skipped }: Totals) {
        for (what, amount) in [("in", read), ("out", written), ("skipped", skipped)] {
            self.host.count(&format!("{command} records {what}"), amount);
        }
    }

    fn combiner(self, recipe: Recipe, group: Group) -> Combiner {
        let Resources { memory, temp_dir, .. } = self.resources;
        Combiner { recipe, ..Combiner::new(&[]).group(group).memory(*memory).temp_dir(temp_dir) }
    }
}

impl RecordJob {
    /// The same job with another number of partitions.
    pub fn among(&self, partitions: u32) -> Result<Self> {
        if self.has_fixed_partitions {
            return Err(Error::usage("the partitioner's file fixes the number of partitions"));
        }
        let placer = Placer::new(self.placer.selector.clone(), self.placer.partitioner.among(partitions));
        Ok(Self { placer, ..self.clone() })
    }

    /// How to read lines that a stage of this job has written.
    fn reading_back(&self, selection: &Selection, has_header: bool) -> SourceOptions {
        let SourceOptions { isa, format, needs_single_lines, chunk_size, .. } = self.reading;
        // Every field is named, since what a new option says of the input seldom holds for these lines.
        SourceOptions {
            isa,
            format,
            rule: KeyRule { fields: self.crossing.key_fields, ..self.reading.rule.clone() },
            selection: selection.clone(),
            skip_lines: 0,
            header: has_header,
            passes_header_on: true,
            raw_output: true,
            separator_is_open: false,
            refuses_open_quotes: false,
            needs_single_lines,
            keeps_empty_rows: false,
            replaced_input: None,
            // Results may be longer than any line of the input.
            max_line: SourceOptions::LARGEST_MAX_LINE,
            chunk_size,
        }
    }

    /// How a stage that combines reads lines. In a job with a header, an empty cell is missing also where
    /// the lines have none.
    fn for_operations(&self, mut options: SourceOptions, recipe: &Recipe) -> SourceOptions {
        options.selection = by_order_key(&options.selection);
        if self.reading.header && !options.header && recipe.ops != [Op::Aggregate] {
            options.selection.nulls.push(Vec::new());
        }
        options
    }

    /// The header line of these files, as the job's reader finds it.
    pub fn first_header_of(&self, files: Vec<Input>) -> Result<Option<Vec<u8>>> {
        let values = ValueCells::Columns(self.operations.iter().flat_map(|own| own.recipe.read.clone()).collect());
        let pipeline = Source::new(files, self.reading.clone(), &Silent).read(Needs { values, ..Needs::RECORDS });
        Ok(pipeline.header()?.map(|header| header.line.clone()))
    }
}

/// A stream that no file's start precedes, so that its bytes are taken as they are.
fn stream<'a>(name: &str, reader: impl Read + Send + 'a) -> Input<'a> {
    Input { raw: true, ..Input::from_reader(name, reader) }
}

fn users_command(step: &Step) -> Option<Call<'_>> {
    step.call().filter(|call| call.command != NO_COMMAND)
}

fn not_passed_on(error: std::io::Error) -> Error {
    Error::io("pass records on", error)
}
