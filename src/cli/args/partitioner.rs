//! `--partitioner` and the options of each, as typed.

use std::fmt;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::{Bytes, bytes, push_option};
use crate::error::show::escape;
use crate::partition::Unlisted;

#[derive(Clone, Copy, Eq, PartialEq, ValueEnum)]
pub(in crate::cli) enum Name {
    /// Hadoop Streaming's default: HashPartitioner on Text
    Text,
    /// HashPartitioner on String.hashCode
    String,
    /// HashPartitioner on IntWritable
    Int,
    /// HashPartitioner on LongWritable
    Long,
    /// BinaryPartitioner
    Binary,
    /// KeyFieldBasedPartitioner
    KeyField,
    /// TotalOrderPartitioner; needs --split-points
    Range,
    /// The key's length in UTF-16 units
    Length,
    /// A look-up; needs --table
    Table,
    /// Kafka's Java producer
    Kafka,
    /// librdkafka's CRC-32 default
    Librdkafka,
    /// Spark's HashPartitioner on a JVM string
    SparkRdd,
    /// Spark SQL's pmod(hash(column), n)
    SparkSql,
    /// Hive's bucketing version 1
    HiveV1,
    /// Hive's bucketing version 2
    HiveV2,
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Partitioning")]
pub(in crate::cli) struct PartitionerArgs {
    /// How keys become partitions [default: text, or the job's in a task]
    #[arg(short = 'p', long = "partitioner", value_name = "NAME")]
    pub name: Option<Name>,

    /// For key-field: the fields to hash, as in -k 2,2; repeatable
    #[arg(short = 'k', long = "key", value_name = "SPEC")]
    pub(super) key_specs: Vec<String>,

    /// For key-field: what separates the key's fields [default: a tab]
    #[arg(long, value_name = "SEP", value_parser = bytes(), allow_hyphen_values = true)]
    pub(super) key_field_separator: Option<Bytes>,

    /// For binary: the first byte to hash; -1 is the last [default: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub(super) left_offset: Option<i32>,

    /// For binary: the last byte to hash [default: -1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub(super) right_offset: Option<i32>,

    /// For range: one key a line, or Hadoop's own SequenceFile
    #[arg(long, value_name = "FILE")]
    pub split_points: Option<PathBuf>,

    /// For length: longer keys go to partition 0
    #[arg(long, value_name = "M")]
    pub(super) max_length: Option<u32>,

    /// For table: lines of a key, a tab and a partition
    #[arg(long, value_name = "FILE")]
    pub table: Option<PathBuf>,

    /// For table: where other keys go: error, hash or a partition [default: error]
    #[arg(long, value_name = "WHERE", value_parser = unlisted)]
    pub(super) unlisted: Option<Unlisted>,
}

fn unlisted(text: &str) -> Result<Unlisted, &'static str> {
    match text {
        "error" => Ok(Unlisted::Error),
        "hash" => Ok(Unlisted::Hash),
        _ => text.parse().map(Unlisted::Partition).map_err(|_| "write error, hash, or the number of a partition"),
    }
}

impl PartitionerArgs {
    /// Every partitioner that needs no option, and the commonest use of `key-field`.
    pub fn plain() -> impl Iterator<Item = Self> {
        let names = Name::value_variants().iter().filter(|name| !matches!(name, Name::Range | Name::Table));
        let named = |&name| Self { name: Some(name), ..Self::default() };
        names
            .flat_map(move |name| [Some(named(name)), (*name == Name::KeyField).then(|| Self::key_field("1,1", b"\t"))])
            .flatten()
    }

    pub fn key_field(spec: &str, separator: &[u8]) -> Self {
        let key_field_separator = (separator != b"\t").then(|| separator.to_vec());
        Self { name: Some(Name::KeyField), key_specs: vec![spec.to_owned()], key_field_separator, ..Self::default() }
    }

    /// Each option that was given, with its value and the partitioner that takes it.
    pub(super) fn given(&self) -> Vec<(Name, &'static str, Bytes)> {
        let number = |number: Option<i64>| number.map(|number| number.to_string().into_bytes());
        let path = |path: &Option<PathBuf>| path.clone().map(|path| path.into_os_string().into_vec());
        let unlisted = self.unlisted.map(|unlisted| match unlisted {
            Unlisted::Error => "error".into(),
            Unlisted::Hash => "hash".into(),
            Unlisted::Partition(partition) => partition.to_string().into_bytes(),
        });
        let options = [
            (Name::KeyField, "--key-field-separator", self.key_field_separator.clone()),
            (Name::Binary, "--left-offset", number(self.left_offset.map(i64::from))),
            (Name::Binary, "--right-offset", number(self.right_offset.map(i64::from))),
            (Name::Range, "--split-points", path(&self.split_points)),
            (Name::Length, "--max-length", number(self.max_length.map(i64::from))),
            (Name::Table, "--table", path(&self.table)),
            (Name::Table, "--unlisted", unlisted),
        ];
        let specs = self.key_specs.iter().map(|spec| (Name::KeyField, "-k", spec.clone().into_bytes()));
        specs.chain(options.into_iter().filter_map(|(name, option, value)| Some((name, option, value?)))).collect()
    }

    pub fn is_given(&self) -> bool {
        self.name.is_some() || !self.given().is_empty()
    }

    /// These options, to be typed again.
    pub fn words(&self) -> Vec<String> {
        let mut words = vec!["-p".to_owned(), self.name.unwrap_or(Name::Text).to_string()];
        for (_, option, value) in self.given() {
            match option {
                // Paths take no escapes.
                "--table" | "--split-points" => words.extend([option.to_owned(), escape(&value)]),
                _ => push_option(&mut words, option, value),
            }
        }
        words
    }
}
