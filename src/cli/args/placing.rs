//! The options that place records: a selector and a partitioner.

use clap::Args;
use clap::builder::RangedI64ValueParser;

use super::{Bytes, ColumnArgs, KeyArgs, PartitionerArgs, SortKeyArgs, bytes, push_option, read_partitioners_file};
use crate::cli::context::Context;
use crate::error::{Error, Result};
use crate::job::Task;
use crate::partition::{MAX_PARTITIONS, Placer, Selector};
use crate::record::{Delimiter, KeyRule};

pub(in crate::cli) fn partition_count() -> RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..=i64::from(MAX_PARTITIONS))
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Partitioning")]
pub(in crate::cli) struct SelectorArgs {
    /// Partition by what comes before the first DELIM
    #[arg(long, value_name = "DELIM", value_parser = bytes(), allow_hyphen_values = true, hide_short_help = true)]
    pub prefix: Option<Bytes>,

    /// Take the brackets off the keys of lines such as (84,0.5) or ((a,1),0.5), which Spark's saveAsTextFile writes for
    /// pairs; needs -t ,
    #[arg(long, requires = "separator", hide_short_help = true)]
    pub brackets: bool,
}

impl SelectorArgs {
    pub fn selector(&self, columns: &ColumnArgs) -> Result<Selector> {
        Ok(Selector::new(&columns.selection(&KeyArgs::default())?, self.prefix()?, self.brackets))
    }

    pub fn prefix(&self) -> Result<Option<Delimiter>> {
        self.prefix.as_ref().map(|prefix| Delimiter::new(prefix, "--prefix")).transpose()
    }

    pub fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        self.prefix.iter().for_each(|prefix| push_option(&mut words, "--prefix", prefix));
        words.extend(self.brackets.then(|| "--brackets".to_owned()));
        words
    }
}

#[derive(Args)]
#[command(next_help_heading = "Partitioning")]
pub(in crate::cli) struct PlacingArgs {
    /// The number of partitions [default: 1, or the job's reducers in a task]
    #[arg(short = 'n', long, value_name = "N", value_parser = partition_count())]
    pub partitions: Option<u32>,

    #[command(flatten)]
    pub partitioner: PartitionerArgs,

    #[command(flatten)]
    pub selector: SelectorArgs,

    #[command(flatten)]
    pub order: SortKeyArgs,
}

impl PlacingArgs {
    /// The number of partitions: the one given, or the job's number of reducers inside a task, or else 1.
    pub fn count(given: Option<u32>, context: &Context) -> Result<u32> {
        match (given, context.task) {
            (Some(count), _) => Ok(count),
            (None, None) => Ok(1),
            (None, Some(task)) => Some(task.reducers()?)
                .filter(|&reducers| reducers > 0)
                .ok_or_else(|| Error::usage("this job is map-only, so it has no number of reducers to go by; pass -n")),
        }
    }

    /// Builds the placer for these options. The partitioner and its options default to those of `job`.
    pub fn placer(&self, context: &Context, job: Option<Task>, rule: &KeyRule, columns: &ColumnArgs) -> Result<Placer> {
        let count = Self::count(self.partitions, context)?;
        let order = self.order.range_order(context, rule, columns)?;
        let choice = read_partitioners_file(context, self.partitioner.choice(job)?, count, order)?;
        let key = (rule, self.selector.selector(columns)?);
        let placer = self.partitioner.placer(context, &choice, key, count, context.task.is_some())?;
        if self.partitions.is_none() && context.task.is_none() {
            choice.check_count_is_implied()?;
            if self.partitioner.is_given() || !self.selector.words().is_empty() || columns.field.is_some() {
                return Err(Error::usage("with the default of one partition, every key would go to 0; pass -n"));
            }
        }
        Ok(placer)
    }
}
