//! The options that say what a job does with its records. `job` hands them on to each task.

use std::ffi::OsString;

use clap::{Args, FromArgMatches, ValueEnum};

use super::{
    Bytes, ColumnArgs, KeyArgs, LineLimitArgs, OperationArgs, PlacingArgs, ReadingArgs, bytes, push_option, usage_error,
};
use crate::cli::context::Context;
use crate::error::show::path_name;
use crate::error::{Error, Result};
use crate::job::words::partitioner_words;
use crate::launch::description::{GivenOptions, shuffled_lines};
use crate::partition::{Choice, Scheme};
use crate::record::Key;
use crate::task::record_job::{MapOutput, Operations, RecordJob};

#[derive(Clone, Copy, Eq, PartialEq, ValueEnum)]
enum Combining {
    /// Each map combines its records, and sends one partial result for each key
    InMapper,
    /// Each map sends every record, and only the reducers combine them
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
    /// Whether a task has these options. `job` always gives it `-n`, and `boost` never does.
    pub fn are_given(&self) -> bool {
        self.placing.partitions.is_some()
    }

    /// What the options say about keys, for the conversion of `-D` settings.
    pub fn given_options(&self, context: &Context) -> Result<GivenOptions> {
        Ok(GivenOptions {
            rule: self.key.rule_for(&self.columns, context)?,
            has_leading_key: !self.columns.csv && self.columns.selection(&self.key)?.order_key == Key::Leading,
            has_partitioner: self.placing.partitioner.is_given() || !self.placing.selector.words().is_empty(),
            has_sort_keys: !self.placing.order.words().is_empty(),
            partitions: self.placing.partitions.unwrap_or(1),
        })
    }

    /// These options and `more`, written out and parsed again, as a task on a cluster parses them.
    pub fn as_a_task_reads_them(&self, more: Vec<String>) -> Result<Self> {
        let choice = self.placing.partitioner.choice(None)?;
        // A path may not be text, so it is put back after the words are made.
        let restore_path = |word: String| match &choice.file {
            Some(path) if word == path_name(path) => path.clone().into_os_string(),
            _ => word.into(),
        };
        let words = self.words(&choice).into_iter().map(restore_path).chain(more.into_iter().map(OsString::from));
        let command = Self::augment_args(clap::Command::new("task").no_binary_name(true));
        let parsed = command.try_get_matches_from(words).and_then(|matches| Self::from_arg_matches(&matches));
        parsed.map_err(usage_error)
    }

    /// The job without the user's commands. `context` must have no task, since the options mean the same inside one.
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
        let map_output = match self.combiner {
            // A partial is the line and its count, in which the whole line would no longer be the key.
            _ if reading.selection.order_key == Key::WholeLine => MapOutput::Lines,
            Some(Combining::None) => MapOutput::PartialPerRecord,
            Some(Combining::InMapper) | None => MapOutput::PartialPerKey,
        };
        let recipe = self.operations.combiner(self.rekey.as_deref())?.recipe;
        let Choice { scheme, file } = self.placing.partitioner.choice(None)?;
        let sends_partials = has_operations && map_output != MapOutput::Lines;
        Ok(RecordJob {
            mapper: None,
            reducer: None,
            shuffled: shuffled_lines(&reading, order, sends_partials, matches!(scheme, Scheme::Range(_)))?,
            reading,
            operations: has_operations.then_some(Operations { recipe, map_output }),
            placer,
            has_fixed_partitions: file.is_some(),
            first_header: None,
        })
    }

    /// These options as words. `choice` is their partitioner, with the path at which its file is to be found.
    pub fn words(&self, choice: &Choice) -> Vec<String> {
        let mut words = Vec::new();
        self.placing.partitions.iter().for_each(|count| push_option(&mut words, "-n", count.to_string()));
        if !matches!(choice.scheme, Scheme::Text) {
            words.extend(partitioner_words(choice));
        }
        if self.placing.partitioner.insists_on_tabs() {
            push_option(&mut words, "--key-field-separator", "\t");
        }
        words.extend(self.placing.selector.words());
        words.extend(self.placing.order.words());
        words.extend(self.key.words());
        words.extend(self.header.then(|| "--header".to_owned()));
        words.extend(self.columns.words());
        self.line_limit.max_line.iter().for_each(|bytes| push_option(&mut words, "--max-line", bytes.to_string()));
        words.extend(self.operations.words());
        self.rekey.iter().for_each(|rekey| push_option(&mut words, "--rekey", rekey));
        if self.combiner == Some(Combining::None) {
            push_option(&mut words, "--combiner", "none");
        }
        words
    }
}
