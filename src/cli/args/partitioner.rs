//! `--partitioner` and each partitioner's options, and how they combine with the settings of a surrounding job.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, Command, FromArgMatches};

use super::{Bytes, bytes};
use crate::cli::context::Context;
use crate::cli::inputs::{InputFile, ReadAs};
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::io::Monitor;
use crate::job::Task;
use crate::job::property::PARTITIONER_OPTIONS;
use crate::partition::{Choice, PARTITIONERS, Placer, ScalaVersion, Scheme, Selector, Unlisted};
use crate::record::KeyRule;
use crate::sort::LineOrder;
use crate::stage::side_files;

#[derive(Args)]
#[command(next_help_heading = "Partitioning")]
pub(in crate::cli) struct PartitionerArgs {
    /// How keys become partitions [default: text, or the job's in a task]
    ///
    /// Outside a task, it needs -n. An option that belongs to one partitioner is an error with another.
    #[arg(short = 'p', long = "partitioner", value_name = "NAME", value_parser = scheme())]
    scheme: Option<Scheme>,

    /// For key-field: the fields of the key to hash, as FIELD[.BYTE][,FIELD[.BYTE]]; repeatable
    #[arg(short = 'k', long = "key", value_name = "SPEC", hide_short_help = true)]
    key_specs: Vec<String>,

    /// For key-field: what separates the key's fields. As in Hadoop, -t does not change it [default: a tab]
    #[arg(long, value_name = "SEP", value_parser = bytes(), allow_hyphen_values = true, hide_short_help = true)]
    key_field_separator: Option<Bytes>,

    /// For binary: the first byte to hash; -1 is the last [default: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true, hide_short_help = true)]
    left_offset: Option<i32>,

    /// For binary: the last byte to hash [default: -1]
    #[arg(long, value_name = "N", allow_negative_numbers = true, hide_short_help = true)]
    right_offset: Option<i32>,

    /// For range: N - 1 rising keys, one on each line, or Hadoop's own SequenceFile of them
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    split_points: Option<PathBuf>,

    /// For length: longer keys go to partition 0
    #[arg(long, value_name = "M", hide_short_help = true)]
    max_length: Option<u32>,

    /// For table: lines of a key, a tab and a partition
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    table: Option<PathBuf>,

    /// For table: where other keys go: error, hash (as -p text does) or a partition [default: error]
    #[arg(long, value_name = "WHERE", value_parser = unlisted, hide_short_help = true)]
    unlisted: Option<Unlisted>,

    /// For spark-rdd on several columns: Spark's Scala, which is 2.12 by default in Spark 3, and 2.13 in Spark 4
    #[arg(long, value_name = "VERSION", value_parser = scala(), hide_short_help = true)]
    scala: Option<ScalaVersion>,

    /// For flink: the number of key groups [default: as Flink derives it from -n]
    #[arg(long, value_name = "N", hide_short_help = true)]
    max_parallelism: Option<u32>,
}

fn scheme() -> impl TypedValueParser<Value = Scheme> {
    let names = PARTITIONERS.iter().map(|&(name, about, _)| PossibleValue::new(name).help(about));
    PossibleValuesParser::new(names).try_map(|given| {
        PARTITIONERS.iter().find(|(name, ..)| *name == given).map(|(.., scheme)| scheme()).ok_or("no partitioner")
    })
}

fn scala() -> impl TypedValueParser<Value = ScalaVersion> {
    PossibleValuesParser::new(["2.12", "2.13"])
        .map(|version| if version == "2.12" { ScalaVersion::V2_12 } else { ScalaVersion::V2_13 })
}

fn unlisted(text: &str) -> Result<Unlisted, &'static str> {
    match text {
        "error" => Ok(Unlisted::Error),
        "hash" => Ok(Unlisted::Hash),
        _ => text.parse().map(Unlisted::Partition).map_err(|_| "write error, hash, or the number of a partition"),
    }
}

impl PartitionerArgs {
    fn parse(options: &str) -> Result<Self> {
        let parser = Self::augment_args(Command::default().no_binary_name(true));
        let matches = shlex::split(options).and_then(|words| parser.try_get_matches_from(words).ok());
        matches.and_then(|matches| Self::from_arg_matches(&matches).ok()).ok_or_else(|| {
            Error::usage(format!("the job's {PARTITIONER_OPTIONS} is {}; give -p instead", quote(options.as_bytes())))
        })
    }

    pub fn is_given(&self) -> bool {
        self.scheme.is_some() || self.given_options().next().is_some()
    }

    /// Each option that was given, with the name of the partitioner that takes it.
    fn given_options(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let options = [
            (!self.key_specs.is_empty(), "-k", "key-field"),
            (self.key_field_separator.is_some(), "--key-field-separator", "key-field"),
            (self.left_offset.is_some(), "--left-offset", "binary"),
            (self.right_offset.is_some(), "--right-offset", "binary"),
            (self.split_points.is_some(), "--split-points", "range"),
            (self.max_length.is_some(), "--max-length", "length"),
            (self.table.is_some(), "--table", "table"),
            (self.unlisted.is_some(), "--unlisted", "table"),
            (self.scala.is_some(), "--scala", "spark-rdd"),
            (self.max_parallelism.is_some(), "--max-parallelism", "flink"),
        ];
        options.into_iter().filter(|(is_given, ..)| *is_given).map(|(_, option, owner)| (option, owner))
    }

    /// The partitioner that these options choose, with `job`'s settings for whatever was not given. Its table or split
    /// points are not read yet.
    pub fn choice(&self, job: Option<Task>) -> Result<Choice> {
        let is_given = self.scheme.is_some() || self.given_options().next().is_some();
        if let Some(options) = job.and_then(|job| job.word(PARTITIONER_OPTIONS)).filter(|_| !is_given) {
            return Self::parse(&options)?.choice(None);
        }
        let mut scheme = match (&self.scheme, job) {
            (Some(scheme), _) => scheme.clone(),
            (None, Some(job)) => job.partitioner_scheme()?,
            (None, None) => Scheme::Text,
        };
        let name = scheme.name();
        if let Some((option, owner)) = self.given_options().find(|(_, owner)| *owner != name) {
            let order = if option == "-k" { "; to order records, use --sort-key" } else { "" };
            return Err(Error::usage(format!(
                "the partitioner {name} ignores {option}; use -p {owner}, or drop {option}{order}"
            )));
        }
        if let Some(job) = job {
            scheme = job.with_options(scheme, self.split_points.is_some())?;
        }
        let needs = |option| Error::usage(format!("-p {name} needs {option} FILE; partcomb plan {name} writes one"));
        let mut file = None;
        match &mut scheme {
            Scheme::Binary { left_offset, right_offset } => {
                *left_offset = self.left_offset.unwrap_or(*left_offset);
                *right_offset = self.right_offset.unwrap_or(*right_offset);
            }
            Scheme::KeyField { options, separator } => {
                if !self.key_specs.is_empty() {
                    *options = self.key_options()?;
                }
                self.key_field_separator.iter().for_each(|given| separator.clone_from(given));
            }
            Scheme::Range(_) => {
                let of_job = || job.ok_or_else(|| needs("--split-points"))?.split_points_in_task();
                file = Some(self.split_points.clone().map_or_else(of_job, Ok)?);
            }
            Scheme::Length { max_length } => *max_length = self.max_length,
            Scheme::Table(_, unlisted) => {
                *unlisted = self.unlisted.unwrap_or(*unlisted);
                file = Some(self.table.clone().ok_or_else(|| needs("--table"))?);
            }
            Scheme::SparkRdd => scheme = self.scala.map_or(Scheme::SparkRdd, Scheme::SparkRddOn),
            Scheme::Flink { max_parallelism } => *max_parallelism = self.max_parallelism,
            _ => {}
        }
        Ok(Choice { scheme, file })
    }

    fn key_options(&self) -> Result<String> {
        // Hadoop silently ignores a word after a space, unless it is another option. So refuse such a spec.
        let is_whole = |spec: &&String| {
            !spec.trim().is_empty() && spec.split_ascii_whitespace().skip(1).all(|word| word.starts_with('-'))
        };
        if let Some(spec) = self.key_specs.iter().find(|spec| !is_whole(spec)) {
            let spec = quote(spec.as_bytes());
            return Err(Error::usage(format!(
                "{spec} is not one key spec; write each with its own -k, as in -k 2,2 -k 1,1"
            )));
        }
        Ok(self.key_specs.iter().map(|spec| format!("-k{spec}")).collect::<Vec<_>>().join(" "))
    }

    /// Refuses a `-k` with the letter `n` or `r`. Call this in a command that can sort, where the user may think that
    /// `-k` sets the order.
    pub fn check_orders_nothing(&self) -> Result<()> {
        self.choice(None).ok().and_then(|choice| choice.scheme.ordering_spec()).map_or(Ok(()), Err)
    }

    /// Whether the user has named the default separator of a key's fields, and so wants it whatever the lines have.
    pub fn insists_on_tabs(&self) -> bool {
        self.key_field_separator.as_deref() == Some(b"\t")
    }

    /// Builds the placer, and warns of suspicious options. Key specs that cannot reach their fields are an error. They
    /// are only a warning if `follows_a_job`, or if the user confirmed Hadoop's behaviour with `--key-field-separator
    /// '\t'`.
    pub fn placer(
        &self,
        context: &Context,
        choice: &Choice,
        (rule, selector): (&KeyRule, Selector),
        partitions: u32,
        follows_a_job: bool,
    ) -> Result<Placer> {
        if choice.has_order() && selector.prefix.is_some() {
            return Err(Error::usage("with --sort-key, -p range goes by the sort keys alone; drop --prefix"));
        }
        let placer = Placer::new(selector, choice.partitioner(partitions)?);
        placer.selector.check(&placer.partitioner)?;
        match choice.scheme.missed_fields(rule, &placer.selector) {
            Some(fault) if !follows_a_job && !self.insists_on_tabs() => return Err(fault),
            missed => choice.scheme.trap().into_iter().chain(missed).for_each(|trap| context.console.warn(trap)),
        }
        Ok(placer)
    }
}

/// Reads the choice's table or split-point file, if it has one. A table may name only partitions below `partitions`.
/// Split points must ascend in `order`.
pub(in crate::cli) fn read_partitioners_file(
    context: &Context,
    mut choice: Choice,
    partitions: u32,
    order: Option<LineOrder>,
) -> Result<Choice> {
    let Some(path) = &choice.file else { return Ok(choice) };
    let file = InputFile::check_side_file(path, context)?;
    let input = file.input(context, ReadAs::Text);
    match &mut choice.scheme {
        Scheme::Range(points) => {
            points.order = order.map(Box::new);
            *points = side_files::read_split_points(input, std::mem::take(points))?;
        }
        Scheme::Table(table, _) => *table = side_files::read_table(input, partitions)?,
        _ => {}
    }
    Ok(choice)
}
