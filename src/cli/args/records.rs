//! The options that say what a job does with its records. `job` hands them on to each task.

use clap::{Args, ValueEnum};

use super::{Bytes, ColumnArgs, KeyArgs, LineLimitArgs, OperationArgs, PlacingArgs, ReadingArgs, bytes, push_option};
use crate::cli::context::Context;
use crate::error::{Error, Result};
use crate::job::words::partitioner_words;
use crate::launch::description::crossing;
use crate::partition::{Choice, Scheme};
use crate::record::Key;
use crate::stage::Group;
use crate::task::record_job::{Operations, RecordJob};

#[derive(Clone, Copy, Eq, PartialEq, ValueEnum)]
enum Combining {
    /// In the mapper, before Hadoop sorts: by far the fastest
    InMapper,
    /// As Hadoop's -combiner
    Hadoop,
    /// In both places
    Both,
    /// Only in the reducer
    None,
}

#[derive(Args)]
pub(in crate::cli) struct RecordArgs {
    /// Where --op combines; a command of your own goes after --, as -combiner COMMAND [default: in-mapper]
    #[arg(long, value_name = "WHERE", requires = "ops")]
    combiner: Option<Combining>,

    /// As for reduce: cut each key at DELIM, and move the rest to the front of the result
    #[arg(long, value_name = "DELIM", value_parser = bytes(), allow_hyphen_values = true, requires = "ops")]
    rekey: Option<Bytes>,

    #[command(flatten)]
    pub placing: PlacingArgs,

    #[command(flatten)]
    operations: OperationArgs,

    #[command(flatten)]
    key: KeyArgs,

    /// Each input file has a header, which names its columns; the mapper gets only the records
    #[arg(long, help_heading = "Columns")]
    header: bool,

    #[command(flatten)]
    line_limit: LineLimitArgs,

    #[command(flatten)]
    columns: ColumnArgs,
}

impl RecordArgs {
    /// Without `-n`, a task is one of a job that `boost` has rewritten.
    pub fn are_given(&self) -> bool {
        self.placing.partitions.is_some()
    }

    pub fn combines_in_hadoop(&self) -> bool {
        matches!(self.combiner, Some(Combining::Hadoop | Combining::Both))
    }

    /// The options mean the same inside a task as outside, so `context` must have none.
    pub fn record_job(&self, context: &Context) -> Result<RecordJob> {
        let has_operations = !self.operations.ops.is_empty();
        if self.operations.skip_invalid && !has_operations {
            return Err(Error::usage("--skip-invalid needs --op"));
        }
        let rule = self.key.rule_for(&self.columns, context)?;
        self.placing.partitioner.check_orders_nothing()?;
        let placer = self.placing.placer(context, None, &rule, &self.columns)?;
        let order = self.placing.order.sort_keys(&rule)?;
        let reading = ReadingArgs::of_text(self.key.clone(), self.header, self.columns.clone(), self.line_limit);
        let mut reading = reading.source(context, &[], rule)?.options;
        reading.raw_output = true;
        let in_map = match self.combiner {
            // A whole line is no key once it has a count.
            _ if reading.selection.order_key == Key::WholeLine => None,
            Some(Combining::Hadoop | Combining::None) => Some(Group::Adjacent),
            _ => Some(Group::All),
        };
        let recipe = self.operations.combiner(self.rekey.as_deref())?.recipe;
        let operations = has_operations.then_some(Operations { recipe, in_map });
        let Choice { scheme, file } = self.placing.partitioner.choice(None)?;
        let cuts_ranges = matches!(scheme, Scheme::Range(_));
        let crossing = crossing(&reading, order, has_operations && in_map.is_some(), cuts_ranges)?;
        Ok(RecordJob {
            reading,
            operations,
            crossing,
            placer,
            has_fixed_partitions: file.is_some(),
            first_header: None,
        })
    }

    /// These options for a task, which has the partitioner's file where `choice` says.
    pub fn words(&self, choice: &Choice, job: &RecordJob) -> Vec<String> {
        let mut words = vec!["-n".to_owned(), job.placer.partitioner.partitions().to_string()];
        if !matches!(choice.scheme, Scheme::Text) {
            words.extend(partitioner_words(choice));
        }
        words.extend(self.placing.selector.words());
        words.extend(self.placing.order.words());
        if self.placing.order.words().is_empty() {
            // A comparator of the job's has become its order. Its fields are those of the lines that cross.
            let specs = job.crossing.order.iter().flat_map(|order| &order.specs);
            specs.for_each(|spec| push_option(&mut words, "--sort-key", spec.to_string()));
        }
        words.extend(self.key.words());
        words.extend(self.header.then(|| "--header".to_owned()));
        words.extend(self.columns.words());
        self.line_limit.max_line.iter().for_each(|bytes| push_option(&mut words, "--max-line", bytes.to_string()));
        words.extend(self.operations.words());
        self.rekey.iter().for_each(|rekey| push_option(&mut words, "--rekey", rekey));
        if matches!(self.combiner, Some(Combining::Hadoop | Combining::None)) {
            push_option(&mut words, "--combiner", "none");
        }
        words
    }
}
