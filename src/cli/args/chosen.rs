//! What the partitioner's options mean, once the job is asked and their files are read.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use crate::cli::context::Context;
use crate::cli::inputs::{InputFile, ReadAs};
use crate::error::show::{counted, escape, path_name, quote};
use crate::error::{Error, Result};
use crate::format::binary::sequence_file;
use crate::job::property;
use crate::job::task::Task;
use crate::partition::{Choice, Partitioner, Placer, Scheme, Selector, SplitPoints, Unlisted};
use crate::record::KeyRule;
use crate::record::key_spec::{self, KeySpec};
use crate::sort::LineOrder;
use crate::stage::side_files;

/// A partitioner with its files read, which lacks only the number of partitions.
pub(in crate::cli) struct Chosen {
    pub scheme: Scheme,
    /// Where its split points came from.
    file: Option<PathBuf>,
}

impl Chosen {
    /// What was not stated comes from `job`. A table must fit `partitions`, and split points `order`.
    pub fn read(
        context: &Context,
        mut choice: Choice,
        job: Option<Task>,
        partitions: u32,
        order: Option<LineOrder>,
    ) -> Result<Self> {
        if let (None, Some(job)) = (choice.name, job) {
            choice.name = Some(job_partitioner(job)?);
        }
        let name = choice.name();
        if let Some((owner, option, _)) = choice.options().into_iter().find(|(owner, ..)| *owner != name) {
            return Err(Error::usage(format!(
                "the partitioner {name} ignores {option}; use -p {owner}, or drop {option}"
            )));
        }
        let mut scheme = choice.scheme()?;
        job.map(|job| complete(&mut scheme, &mut choice, job)).transpose()?;
        let needs = |option| Error::usage(format!("-p {name} needs {option} FILE; partcomb plan {name} writes one"));
        match &mut scheme {
            Scheme::Range(points) => {
                let path = choice.split_points.as_ref().ok_or_else(|| needs("--split-points"))?;
                *points =
                    read_split_points(context, path, SplitPoints { order: order.map(Box::new), ..points.clone() })?;
            }
            Scheme::Table(table, _) => {
                let file = InputFile::check_side_file(choice.table.as_ref().ok_or_else(|| needs("--table"))?, context)?;
                *table = side_files::read_table(file.input(context, ReadAs::Text), partitions)?;
            }
            _ => {}
        }
        Ok(Self { scheme, file: choice.split_points })
    }
}

fn job_partitioner(job: Task) -> Result<&'static str> {
    match job.partitioner_class().as_str() {
        property::HASH_CLASS => Ok("text"),
        property::BINARY_CLASS => Ok("binary"),
        property::KEY_FIELD_CLASS => Ok("key-field"),
        property::RANGE_CLASS => Ok("range"),
        class => Err(Error::usage(format!(
            "the job's partitioner, {}, is not one that partcomb knows; name one that equals it with -p",
            escape(class.as_bytes())
        ))),
    }
}

/// Takes from the job each option that was not stated.
fn complete(scheme: &mut Scheme, choice: &mut Choice, job: Task) -> Result<()> {
    match scheme {
        Scheme::Binary { left_offset, right_offset } => {
            let left = (left_offset, choice.left_offset, property::LEFT_OFFSET);
            for (offset, stated, name) in [left, (right_offset, choice.right_offset, property::RIGHT_OFFSET)] {
                if stated.is_none() {
                    *offset = job.number(name)?.unwrap_or(*offset);
                }
            }
        }
        Scheme::KeyField { options, separator } => {
            if choice.key_specs.is_empty() {
                *options = job.key_specs()?;
            }
            if choice.key_field_separator.is_none() {
                *separator = job.separator(property::KEY_SPEC_SEPARATOR);
            }
        }
        Scheme::Range(points) => {
            points.binary_search = job.is_false(property::NATURAL_ORDER);
            if choice.split_points.is_none() {
                choice.split_points = Some(job_split_points(job)?);
            }
        }
        _ => {}
    }
    Ok(())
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

fn read_split_points(context: &Context, path: &Path, points: SplitPoints) -> Result<SplitPoints> {
    let (file, is_binary) = (InputFile::check_side_file(path, context)?, is_sequence_file(path));
    let input = file.input(context, if is_binary { ReadAs::Raw } else { ReadAs::Text });
    if is_binary {
        side_files::read_hadoop_split_points(input, points)
    } else {
        side_files::read_split_points(input, points)
    }
}

fn is_sequence_file(path: &Path) -> bool {
    let mut start = [0; sequence_file::MAGIC.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == sequence_file::MAGIC
}

impl Chosen {
    pub fn partitioner(&self, partitions: u32) -> Result<Partitioner> {
        Partitioner::new(self.scheme.clone(), partitions).map_err(|error| self.in_file(error))
    }

    /// It warns of traps.
    pub fn placer(&self, context: &Context, rule: &KeyRule, selector: Selector, partitions: u32) -> Result<Placer> {
        if self.has_order() && selector.prefix.is_some() {
            return Err(Error::usage("with --sort-key, -p range goes by the sort keys alone; drop --prefix"));
        }
        let placer = Placer::new(selector, self.partitioner(partitions)?);
        placer.selector.check(&placer.partitioner)?;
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
        !self.has_order() && self.file.as_deref().is_some_and(is_sequence_file)
    }

    /// Whether it is a range that goes by sort keys.
    pub fn has_order(&self) -> bool {
        matches!(&self.scheme, Scheme::Range(points) if points.order.is_some())
    }

    fn in_file(&self, error: Error) -> Error {
        match &self.file {
            Some(path) => error.about(path_name(path)),
            None => error,
        }
    }

    /// Hadoop accepts these set-ups, and so do we, but they are seldom what was meant.
    fn warn_of_traps(&self, context: &Context, rule: &KeyRule, selector: &Selector) {
        if let Scheme::KeyField { options, .. } = &self.scheme
            && let Some(spec) = first_ordering(options)
        {
            context.console.caution(&format!(
                "-k {spec} chooses what is hashed, and orders nothing; for an order, use --sort-key {spec} in its place"
            ));
        }
        let warning = match &self.scheme {
            Scheme::Range(points) if points.trip_hadoops_bug() => {
                "a split point holds the byte \\xff, at which Hadoop's look-up misplaces keys; partcomb does the same"
                    .to_owned()
            }
            Scheme::Range(_) if self.has_order() => return,
            Scheme::Range(points) if let Some(key) = first_padded(points.keys.iter().map(|key| &**key)) => {
                format!("the split point {key} starts or ends with a space or a tab, which is part of it")
            }
            Scheme::Table(table, Unlisted::Hash | Unlisted::Partition(_))
                if let Some(key) = first_padded(table.keys()) =>
            {
                format!("the table's key {key} starts or ends with a space or a tab, which is part of it")
            }
            Scheme::KeyField { options, separator } => {
                let (first, fields) = (
                    key_spec::highest_first_field(options),
                    if selector.types.is_empty() { rule.fields } else { selector.types.len() },
                );
                if separator == rule.separator.bytes() && first > fields {
                    let remedy = if selector.types.is_empty() {
                        format!("use --key-fields {first}")
                    } else {
                        "count among the columns chosen".to_owned()
                    };
                    format!(
                        "-k asks for field {first}, but the partitioner sees only the key, which has {}; \
                         that hashes nothing, as in Hadoop: {remedy}",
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

/// A spec with `n` or `r` was surely meant for sorting.
fn first_ordering(options: &str) -> Option<KeySpec> {
    key_spec::parse_options(options).ok()?.into_iter().find(|spec| spec.numeric || spec.reverse)
}

/// A spreadsheet may have added the padding, and then records would go elsewhere in silence.
fn first_padded<'a>(keys: impl Iterator<Item = &'a [u8]>) -> Option<String> {
    keys.filter(|key| matches!(key, [b' ' | b'\t', ..] | [.., b' ' | b'\t'])).min().map(quote)
}
