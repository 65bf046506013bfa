//! The options that place records: a selector and a partitioner.

use clap::Args;
use clap::builder::RangedI64ValueParser;

use super::{Bytes, Chosen, PartitionerArgs, SortKeyArgs, bytes, push_option};
use crate::cli::context::Context;
use crate::error::{Error, Result};
use crate::job::task::Task;
use crate::partition::{MAX_PARTITIONS, Placer, Selector, range_order};
use crate::record::{Delimiter, KeyRule};

pub(in crate::cli) fn partition_count() -> RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..=i64::from(MAX_PARTITIONS))
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Partitioning")]
pub(in crate::cli) struct SelectorArgs {
    /// Partition by this field of the line, from 1, instead of the key
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub field: Option<u16>,

    /// Partition by what comes before the first DELIM
    #[arg(long, value_name = "DELIM", value_parser = bytes(), allow_hyphen_values = true)]
    pub prefix: Option<Bytes>,
}

impl SelectorArgs {
    pub fn selector(&self, rule: &KeyRule) -> Result<Selector> {
        Ok(Selector {
            field: self.field.map(|field| (usize::from(field) - 1, rule.separator.clone())),
            prefix: self.prefix.as_ref().map(|prefix| Delimiter::new(prefix, "--prefix")).transpose()?,
        })
    }

    pub fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        self.field.iter().for_each(|field| push_option(&mut words, "--field", field.to_string()));
        self.prefix.iter().for_each(|prefix| push_option(&mut words, "--prefix", prefix));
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
    /// The number given, or else the job's.
    pub fn count(given: Option<u32>, context: &Context) -> Result<u32> {
        match (given, context.task) {
            (Some(count), _) => Ok(count),
            (None, None) => Ok(1),
            (None, Some(task)) => Some(task.reducers()?)
                .filter(|&reducers| reducers > 0)
                .ok_or_else(|| Error::usage("this job is map-only, so it has no number of reducers to go by; pass -n")),
        }
    }

    /// The partitioner and its options default to those of `job`.
    pub fn choose(&self, context: &Context, job: Option<Task>, rule: &KeyRule) -> Result<Chosen> {
        let order = self.order.sort_keys(rule)?.map(|order| range_order(order, rule.fields));
        Chosen::read(context, self.partitioner.choice(), job, Self::count(self.partitions, context)?, order)
    }

    pub fn placer(&self, context: &Context, job: Option<Task>, rule: &KeyRule) -> Result<Placer> {
        let (count, choice) = (Self::count(self.partitions, context)?, self.choose(context, job, rule)?);
        if self.partitions.is_none() && context.task.is_none() {
            choice.check_count_is_implied()?;
            if self.partitioner.is_given() || !self.selector.words().is_empty() {
                context.console.caution("with one partition every key goes to 0; pass -n");
            }
        }
        choice.placer(context, rule, &self.selector, count)
    }
}
