//! `--partitioner` and the options of each, as typed.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::{Bytes, bytes};
use crate::partition::{Choice, PARTITIONERS, Unlisted};

#[derive(Args)]
#[command(next_help_heading = "Partitioning")]
pub(in crate::cli) struct PartitionerArgs {
    /// How keys become partitions [default: text, or the job's in a task]
    #[arg(short = 'p', long = "partitioner", value_name = "NAME", value_parser = name())]
    name: Option<&'static str>,

    /// For key-field: the fields to hash, as in -k 2,2; repeatable
    #[arg(short = 'k', long = "key", value_name = "SPEC")]
    key_specs: Vec<String>,

    /// For key-field: what separates the key's fields [default: a tab]
    #[arg(long, value_name = "SEP", value_parser = bytes(), allow_hyphen_values = true)]
    key_field_separator: Option<Bytes>,

    /// For binary: the first byte to hash; -1 is the last [default: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    left_offset: Option<i32>,

    /// For binary: the last byte to hash [default: -1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    right_offset: Option<i32>,

    /// For range: one key a line, or Hadoop's own SequenceFile
    #[arg(long, value_name = "FILE")]
    split_points: Option<PathBuf>,

    /// For length: longer keys go to partition 0
    #[arg(long, value_name = "M")]
    max_length: Option<u32>,

    /// For table: lines of a key, a tab and a partition
    #[arg(long, value_name = "FILE")]
    table: Option<PathBuf>,

    /// For table: where other keys go: error, hash or a partition [default: error]
    #[arg(long, value_name = "WHERE", value_parser = unlisted)]
    unlisted: Option<Unlisted>,

    /// For flink: the number of key groups [default: as Flink derives it from -n]
    #[arg(long, value_name = "N")]
    max_parallelism: Option<u32>,
}

fn name() -> impl TypedValueParser<Value = &'static str> {
    let names = PARTITIONERS.iter().map(|&(name, about, _)| PossibleValue::new(name).help(about));
    PossibleValuesParser::new(names)
        .map(|given| PARTITIONERS.iter().map(|&(name, ..)| name).find(|name| *name == given).unwrap_or_default())
}

fn unlisted(text: &str) -> Result<Unlisted, &'static str> {
    match text {
        "error" => Ok(Unlisted::Error),
        "hash" => Ok(Unlisted::Hash),
        _ => text.parse().map(Unlisted::Partition).map_err(|_| "write error, hash, or the number of a partition"),
    }
}

impl PartitionerArgs {
    pub fn choice(&self) -> Choice {
        Choice {
            name: self.name,
            key_specs: self.key_specs.clone(),
            key_field_separator: self.key_field_separator.clone(),
            left_offset: self.left_offset,
            right_offset: self.right_offset,
            split_points: self.split_points.clone(),
            max_length: self.max_length,
            table: self.table.clone(),
            unlisted: self.unlisted,
            max_parallelism: self.max_parallelism,
        }
    }

    pub fn is_given(&self) -> bool {
        self.name.is_some() || !self.choice().options().is_empty()
    }
}
