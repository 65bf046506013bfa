//! The tasks of a record job, which is what `job` and `run` describe.
//!
//! They read, combine, partition and sort with the stages of `reduce`, `split` and `sort`, so the job's options mean
//! what they mean in those commands.
//!
//! ```text
//! map      reader → mapper → combine → partition and sort → exchange
//! reduce   exchange → reduce → sort → reducer
//! ```
//!
//! A stage is there only if the job needs it. The exchange carries whole lines, many to a value.

mod map;
mod reduce;

use std::io::Read;
use std::sync::Arc;

use super::counter::{Counter, StageName};
use super::exchange::{Exchange, Ordering, Outbox};
use super::host::{Call, Host, Syntax};
use super::inbox::Inbox;
use super::kind::{JobKind, MapInput, Splitting, Steps};
use super::role::Role;
use super::stream::RecordSink;
use crate::combine::{Op, Recipe};
use crate::error::{Error, Result};
use crate::format::{Format, Input, Needs, SourceOptions};
use crate::io::Silent;
use crate::job::settings::Settings;
use crate::partition::Placer;
use crate::pipeline::Source;
use crate::record::{Key, KeyRule, Selection, ValueCells};
use crate::sort::{Resources, SortKeys};
use crate::stage::{Combiner, Group, Totals};

#[derive(Clone)]
pub(crate) struct RecordJob {
    /// The user's shell commands.
    pub mapper: Option<String>,
    pub reducer: Option<String>,
    /// How to read what the mapper prints, or the input if there is no mapper.
    /// `header` and `skip_lines` always describe the input.
    pub reading: SourceOptions,
    pub operations: Option<Operations>,
    pub shuffled: ShuffledLines,
    pub placer: Placer,
    /// Whether the partitioner is a table or a range, which fits only its own number of partitions.
    pub has_fixed_partitions: bool,
    /// The header of the job's first input, if it is known. The columns of every other input are then put in its order.
    pub first_header: Option<Vec<u8>>,
}

#[derive(Clone)]
pub(crate) struct Operations {
    pub recipe: Recipe,
    pub map_output: MapOutput,
}

/// What the maps of a job with operations send to the reducers.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum MapOutput {
    PartialPerKey,
    PartialPerRecord,
    /// The lines as they were read.
    Lines,
}

/// The layout of the lines that go from the maps to the reducers. Partials have the key's columns first.
#[derive(Clone)]
pub(crate) struct ShuffledLines {
    pub key_fields: usize,
    pub selection: Selection,
    pub order: Option<SortKeys>,
}

/// The keys under which a map puts things into the exchange. They reach a reducer in this order.
#[derive(Clone, Copy)]
enum Message {
    /// A map has dropped all of its records as invalid. It goes only to partition 0.
    AllDropped,
    /// A map had records to send. It goes only to partition 0.
    HadRecords,
    /// The header of the input that a mapper got. It goes only to partition 0.
    InputHeader,
    /// The header of a map's lines. It goes to partition 0, and to each partition that gets lines.
    Header,
    Lines,
}

impl Message {
    fn key(self) -> [u8; 1] {
        [self as u8]
    }
}

impl JobKind for RecordJob {
    fn splitting(&self) -> Splitting {
        match self.mapper {
            None => Splitting::NeverAndOneMap,
            Some(_) if self.needs_whole_files() => Splitting::Never,
            Some(_) => Splitting::OnlyPlainText,
        }
    }

    fn exchange(&self, steps: Steps, resources: &Resources, readers: usize) -> Result<Exchange> {
        let half = Resources { memory: resources.memory / 2, ..resources.clone() };
        Exchange::new(&half, steps.reduction.partitions(), readers, Ordering::default())
    }

    fn map(
        &self,
        host: &dyn Host,
        steps: Steps,
        input: &mut dyn MapInput,
        outbox: &mut Outbox,
    ) -> Result<Option<Error>> {
        self.run_map(host, steps, input, outbox).map(|()| None)
    }

    fn reduce(
        &self,
        host: &dyn Host,
        steps: Steps,
        inbox: &mut Inbox,
        partition: u32,
        sink: &mut dyn RecordSink,
    ) -> Result<()> {
        self.run_reduce(host, steps.reduction, inbox, partition, sink)
    }

    fn reducer_key_rule(&self, _: Steps, _: &Settings) -> Option<KeyRule> {
        let key_leads = self.shuffled.selection.key_columns().is_empty();
        key_leads.then(|| KeyRule { fields: 1, ..self.reading.rule.clone() })
    }

    fn with_reducers(&self, reducers: u32) -> Option<Arc<dyn JobKind>> {
        if self.has_fixed_partitions {
            return None;
        }
        let placer = Placer::new(self.placer.selector.clone(), self.placer.partitioner.among(reducers));
        Some(Arc::new(Self { placer, ..self.clone() }))
    }

    fn options_to_partition_by_first_field(&self) -> String {
        "-p key-field -k 1,1".to_owned()
    }
}

impl RecordJob {
    /// Whether each file must be read from its start, by one map.
    pub fn needs_whole_files(&self) -> bool {
        self.reading.header || self.reading.skip_lines > 0 || matches!(self.reading.format, Format::Csv)
    }

    /// Whether an operation, such as `last`, gives another result if the records come in another order.
    pub fn depends_on_input_order(&self) -> bool {
        self.operations.iter().flat_map(|operations| &operations.recipe.ops).any(|op| op.depends_on_order())
    }

    /// The header line of these files, as the job's reader finds it.
    pub fn first_header_of(&self, files: Vec<Input>) -> Result<Option<Vec<u8>>> {
        let pipeline = if self.mapper.is_some() {
            Source::new(files, self.reading_for_mapper(), &Silent).read(Needs::RECORDS)
        } else {
            let columns = self.operations.iter().flat_map(|operations| operations.recipe.read.clone());
            let needs = Needs { values: ValueCells::Columns(columns.collect()), ..Needs::RECORDS };
            Source::new(files, self.reading.clone(), &Silent).read(needs)
        };
        Ok(pipeline.header()?.map(|header| header.line.clone()))
    }

    fn call(&self, role: Role) -> Option<Call<'_>> {
        let command = if role == Role::Mapper { &self.mapper } else { &self.reducer };
        Some(Call { role, command: command.as_ref()?, syntax: Syntax::Shell, is_idle: false })
    }

    /// How to read the input of a mapper. Without a header it is plain lines, since only the mapper knows its format.
    fn reading_for_mapper(&self) -> SourceOptions {
        let mut options = SourceOptions { selection: Selection::default(), ..self.reading.clone() };
        options.selection.set_key(Key::WholeLine);
        if !options.header {
            options.format = Format::Lines;
            options.separator_is_open = false;
            options.refuses_open_quotes = false;
        }
        options
    }

    /// How to read lines that a stage of this job has written.
    fn reading_back(&self, selection: &Selection, has_header: bool) -> SourceOptions {
        let SourceOptions { isa, format, needs_single_lines, chunk_size, .. } = self.reading;
        // Every field is named, so that whoever adds a reading option must decide whether it holds for these lines.
        SourceOptions {
            isa,
            format,
            rule: KeyRule { fields: self.shuffled.key_fields, ..self.reading.rule.clone() },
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

    /// Adjusts reading options for a stage that combines. In a job with `--header`, an empty cell is a missing value,
    /// also in lines that no longer have the header.
    fn for_operations(&self, mut options: SourceOptions, recipe: &Recipe) -> SourceOptions {
        options.selection = by_order_key(&options.selection);
        if self.reading.header && !options.header && recipe.ops != [Op::Aggregate] {
            options.selection.nulls.push(Vec::new());
        }
        options
    }
}

/// The same selection, with the order key as the partition key too.
fn by_order_key(selection: &Selection) -> Selection {
    Selection { partition_key: selection.order_key.clone(), ..selection.clone() }
}

/// What one stage may use. The exchange has half of the memory, and two stages run side by side.
fn stage_resources(host: &dyn Host) -> Resources {
    let task = host.resources();
    Resources { memory: task.memory / 4, ..task }
}

fn source<'a>(host: &'a dyn Host, inputs: Vec<Input<'a>>, options: SourceOptions) -> Source<'a> {
    Source { threads: Some(host.resources().threads), ..Source::new(inputs, options, host) }
}

fn combiner(host: &dyn Host, recipe: Recipe, group: Group) -> Combiner {
    let Resources { memory, temp_dir, .. } = stage_resources(host);
    Combiner { recipe, ..Combiner::new(&[]).group(group).memory(memory).temp_dir(temp_dir) }
}

fn count_stage(host: &dyn Host, stage: StageName, totals: Totals) {
    host.count(Counter::StageInput(stage), totals.read);
    host.count(Counter::StageOutput(stage), totals.written);
    host.count(Counter::StageSkipped(stage), totals.skipped);
}

/// An input that is not the start of a file, so no byte-order mark is stripped from it.
fn stream<'a>(name: &str, reader: impl Read + Send + 'a) -> Input<'a> {
    Input { raw: true, ..Input::from_reader(name, reader) }
}
