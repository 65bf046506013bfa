//! `--partitioner` and the options of each.

use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::{Bytes, SelectorArgs, bytes, push_option};
use crate::cli::context::Context;
use crate::cli::inputs::InputFile;
use crate::error::{Error, Result};
use crate::hadoop::property;
use crate::hadoop::task::Task;
use crate::io::{Monitor, sequence_file};
use crate::partition::{Partitioner, Placer, Scheme, Selector, SplitPoints, Unlisted, key_spec};
use crate::record::KeyRule;
use crate::stream::side_files;
use crate::text::{counted, escape, path_name, quote};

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
    pub split_points: Option<PathBuf>,

    /// For length: longer keys go to partition 0
    #[arg(long, value_name = "M")]
    max_length: Option<u32>,

    /// For table: lines of a key, a tab and a partition
    #[arg(long, value_name = "FILE")]
    pub table: Option<PathBuf>,

    /// For table: where other keys go: error, hash or a partition [default: error]
    #[arg(long, value_name = "WHERE", value_parser = unlisted)]
    unlisted: Option<Unlisted>,
}

fn unlisted(text: &str) -> Result<Unlisted, &'static str> {
    match text {
        "error" => Ok(Unlisted::Error),
        "hash" => Ok(Unlisted::Hash),
        _ => text.parse().map(Unlisted::Partition).map_err(|_| "write error, hash, or the number of a partition"),
    }
}

/// A partitioner with its files read, which lacks only the number of partitions.
pub(in crate::cli) struct Choice {
    pub name: Name,
    pub scheme: Scheme,
    /// Where its split points came from.
    file: Option<PathBuf>,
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
    fn given(&self) -> Vec<(Name, &'static str, Bytes)> {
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

    /// What was not given comes from `job`. A table must fit `partitions`.
    pub fn choose(&self, context: &Context, job: Option<Task>, partitions: u32) -> Result<Choice> {
        let name = self.name.map_or_else(|| job.map_or(Ok(Name::Text), job_partitioner), Ok)?;
        if let Some((owner, option, _)) = self.given().into_iter().find(|(owner, ..)| *owner != name) {
            return Err(Error::usage(format!(
                "the partitioner {name} ignores {option}; use -p {owner}, or drop {option}"
            )));
        }
        let offset = |given: Option<i32>, property| match (given, job) {
            (None, Some(job)) => job.number(property),
            _ => Ok(given),
        };
        let needs = |option| Error::usage(format!("-p {name} needs {option} FILE; partcomb plan {name} writes one"));
        let mut file = None;
        let scheme = match name {
            Name::Text => Scheme::Text,
            Name::String => Scheme::String,
            Name::Int => Scheme::Int,
            Name::Long => Scheme::Long,
            Name::Binary => Scheme::Binary {
                left_offset: offset(self.left_offset, property::LEFT_OFFSET)?.unwrap_or(0),
                right_offset: offset(self.right_offset, property::RIGHT_OFFSET)?.unwrap_or(-1),
            },
            Name::KeyField => Scheme::KeyField {
                options: match job {
                    Some(job) if self.key_specs.is_empty() => job.key_specs()?,
                    _ => self.key_options()?,
                },
                separator: self
                    .key_field_separator
                    .clone()
                    .or_else(|| job?.get(property::KEY_SPEC_SEPARATOR))
                    .unwrap_or_else(|| b"\t".into()),
            },
            Name::Range => {
                let path = self.split_points.clone().map(Ok).or_else(|| job.map(job_split_points));
                let mut points =
                    read_split_points(context, file.insert(path.ok_or_else(|| needs("--split-points"))??))?;
                points.binary_search = job.is_some_and(|job| job.is_false(property::NATURAL_ORDER));
                Scheme::Range(points)
            }
            Name::Length => Scheme::Length { max_length: self.max_length },
            Name::Table => {
                let file = InputFile::check(self.table.as_ref().ok_or_else(|| needs("--table"))?, None)?;
                let table = side_files::read_table(file.input(context, false, false), partitions)?;
                Scheme::Table(table, self.unlisted.unwrap_or(Unlisted::Error))
            }
            Name::Kafka => Scheme::Kafka,
            Name::Librdkafka => Scheme::Librdkafka,
            Name::SparkRdd => Scheme::SparkRdd,
            Name::SparkSql => Scheme::SparkSql,
            Name::HiveV1 => Scheme::HiveV1,
            Name::HiveV2 => Scheme::HiveV2,
        };
        Ok(Choice { name, scheme, file })
    }

    fn key_options(&self) -> Result<String> {
        // Hadoop would pass over the word after a space, unless that is a spec too.
        let is_whole = |spec: &&String| {
            !spec.trim().is_empty() && spec.split_ascii_whitespace().skip(1).all(|word| word.starts_with('-'))
        };
        if let Some(spec) = self.key_specs.iter().find(|spec| !is_whole(spec)) {
            return Err(Error::usage(format!(
                "{} is not one key spec; write each with its own -k, as in -k 2,2 -k 1,1",
                quote(spec.as_bytes())
            )));
        }
        Ok(self.key_specs.iter().map(|spec| format!("-k{spec}")).collect::<Vec<_>>().join(" "))
    }
}

fn job_partitioner(job: Task) -> Result<Name> {
    match job.partitioner_class().as_str() {
        property::HASH_CLASS => Ok(Name::Text),
        property::BINARY_CLASS => Ok(Name::Binary),
        property::KEY_FIELD_CLASS => Ok(Name::KeyField),
        property::RANGE_CLASS => Ok(Name::Range),
        class => Err(Error::usage(format!(
            "the job's partitioner, {}, is not one that partcomb knows; name one that equals it with -p",
            escape(class.as_bytes())
        ))),
    }
}

/// Hadoop looks for its default name in the task's folder, and for any other on the job's file system.
fn job_split_points(job: Task) -> Result<PathBuf> {
    let path = job.get(property::SPLIT_POINTS).unwrap_or_else(|| property::DEFAULT_SPLIT_POINTS.into());
    let is_local = path == property::DEFAULT_SPLIT_POINTS.as_bytes()
        || !path.contains(&b':') && job.get("fs.defaultFS").is_none_or(|system| system.starts_with(b"file:"));
    match path.strip_prefix(b"file:").or(is_local.then_some(&path)) {
        Some(local) => Ok(OsString::from_vec(local.to_vec()).into()),
        None => Err(Error::usage(format!(
            "the job's split points, {}, are not a local file; ship them with -files, and pass --split-points",
            quote(&path)
        ))),
    }
}

fn read_split_points(context: &Context, path: &Path) -> Result<SplitPoints> {
    let (file, is_binary) = (InputFile::check(path, None)?, is_sequence_file(path));
    let input = file.input(context, is_binary, false);
    if is_binary { side_files::read_hadoop_split_points(input) } else { side_files::read_split_points(input) }
}

fn is_sequence_file(path: &Path) -> bool {
    let mut start = [0; sequence_file::MAGIC.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == sequence_file::MAGIC
}

impl Choice {
    pub fn partitioner(&self, partitions: u32) -> Result<Partitioner> {
        Partitioner::new(self.scheme.clone(), partitions).map_err(|error| self.in_file(error))
    }

    /// It warns of traps.
    pub fn placer(
        &self,
        context: &Context,
        rule: &KeyRule,
        selector: &SelectorArgs,
        partitions: u32,
    ) -> Result<Placer> {
        let placer = Placer::new(selector.selector(rule)?, self.partitioner(partitions)?);
        self.warn_of_traps(context, rule, &placer.selector);
        Ok(placer)
    }

    /// Without `-n`, split points would be passed over in silence.
    pub fn check_count_is_implied(&self) -> Result<()> {
        let Scheme::Range(points) = &self.scheme else { return Ok(()) };
        points.check_count(1).map_err(|error| self.in_file(error))
    }

    /// Whether `TotalOrderPartitioner` can read the split points as they are.
    pub fn has_hadoops_own_file(&self) -> bool {
        self.file.as_deref().is_some_and(is_sequence_file)
    }

    fn in_file(&self, error: Error) -> Error {
        match &self.file {
            Some(path) => Error::data(format!("{}: {error}", path_name(path))),
            None => error,
        }
    }

    /// Hadoop accepts these set-ups, and so do we, but they are seldom what was meant.
    fn warn_of_traps(&self, context: &Context, rule: &KeyRule, selector: &Selector) {
        let warning = match &self.scheme {
            Scheme::Range(points) if points.trip_hadoops_bug() => {
                "a split point holds the byte \\xff, at which Hadoop's look-up misplaces keys; partcomb does the same"
                    .to_owned()
            }
            Scheme::Range(points) if let Some(key) = first_padded(points.keys.iter().map(|key| &**key)) => {
                format!("the split point {key} starts or ends with a space or a tab, which is part of it")
            }
            Scheme::Table(table, Unlisted::Hash | Unlisted::Partition(_))
                if let Some(key) = first_padded(table.keys()) =>
            {
                format!("the table's key {key} starts or ends with a space or a tab, which is part of it")
            }
            Scheme::KeyField { options, separator } => {
                let (first, fields) =
                    (key_spec::highest_first_field(options), if selector.field.is_some() { 1 } else { rule.fields });
                if separator == rule.separator.bytes() && first > fields {
                    format!(
                        "-k asks for field {first}, but the partitioner sees only the key, which has {}; \
                         that hashes nothing, as in Hadoop: use --key-fields {first}",
                        counted(fields as u64, "field")
                    )
                } else if separator == b"\t"
                    && rule.separator.bytes() != b"\t"
                    && (fields > 1 || first > 1)
                    && first > 0
                {
                    let separator = escape(rule.separator.bytes());
                    format!(
                        "-k counts fields by tabs whatever --separator is, as in Hadoop; use --key-field-separator '{separator}'"
                    )
                } else {
                    return;
                }
            }
            _ => return,
        };
        context.console.warn(&warning);
    }
}

/// A spreadsheet may have added the padding, and then records would go elsewhere in silence.
fn first_padded<'a>(keys: impl Iterator<Item = &'a [u8]>) -> Option<String> {
    keys.filter(|key| matches!(key, [b' ' | b'\t', ..] | [.., b' ' | b'\t'])).min().map(quote)
}
