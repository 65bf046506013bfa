//! What the partitioner's options mean, once the job is asked and their files are read.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use super::{Name, PartitionerArgs, SelectorArgs};
use crate::cli::context::Context;
use crate::cli::inputs::InputFile;
use crate::error::show::{counted, escape, path_name, quote};
use crate::error::{Error, Result};
use crate::io::sequence_file;
use crate::job::property;
use crate::job::task::Task;
use crate::partition::{Partitioner, Placer, Scheme, Selector, SplitPoints, Unlisted};
use crate::record::KeyRule;
use crate::record::key_spec;
use crate::stage::side_files;

/// A partitioner with its files read, which lacks only the number of partitions.
pub(in crate::cli) struct Choice {
    pub name: Name,
    pub scheme: Scheme,
    /// Where its split points came from.
    file: Option<PathBuf>,
}

impl PartitionerArgs {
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
                let file = InputFile::check_side_file(self.table.as_ref().ok_or_else(|| needs("--table"))?, context)?;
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
    let (file, is_binary) = (InputFile::check_side_file(path, context)?, is_sequence_file(path));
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
            Some(path) => error.about(path_name(path)),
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
        context.console.caution(&warning);
    }
}

/// A spreadsheet may have added the padding, and then records would go elsewhere in silence.
fn first_padded<'a>(keys: impl Iterator<Item = &'a [u8]>) -> Option<String> {
    keys.filter(|key| matches!(key, [b' ' | b'\t', ..] | [.., b' ' | b'\t'])).min().map(quote)
}
