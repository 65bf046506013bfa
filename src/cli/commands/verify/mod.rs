//! `partcomb verify`.

mod args;
mod part_files;
mod verdict;
mod words;

use std::collections::BTreeSet;

pub(in crate::cli) use self::args::Args;
use self::part_files::{are_a_selection, find_parts};
use self::verdict::Report;
use crate::analysis::{Checks, Coverage, Inputs, PartFile, PartitionSource, Parts, SetUp, Unstated, Verifier};
use crate::cli::args::{ReadingArgs, read_partitioners_file};
use crate::cli::context::Context;
use crate::cli::inputs::{InputFile, ReadAs};
use crate::error::cause::CheckFault;
use crate::error::{Error, Result};
use crate::partition::{Choice, NULL_BUCKET, Scheme};
use crate::pipeline::Source;
use crate::record::{Column, Key, KeyColumn, KeyRule};
use crate::sort::RecordOrder;

struct Files<'a> {
    reading: &'a ReadingArgs,
    context: &'a Context,
    files: &'a [InputFile],
    rule: &'a KeyRule,
}

impl Inputs for Files<'_> {
    fn open(&self) -> Result<Source<'_>> {
        self.reading.source(self.context, self.files, self.rule.clone())
    }
}

/// Prints the verdict, and returns whether every check passed.
pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<bool> {
    let paths = find_parts(&args.paths)?;
    let files = InputFile::check_all(&paths)?;
    if args.tagged {
        return verify(args, context, files, None);
    }
    let column = match args.reading.columns.by.as_deref() {
        Some([KeyColumn { column: Column::Name(name), .. }]) => Some(&name[..]),
        _ => None,
    };
    let mut named: Vec<_> = paths.iter().map(|path| PartFile::of(path, column)).collect();
    if !args.detect || named.iter().any(Result::is_ok) {
        return verify(args, context, files, Some(named.into_iter().collect::<Result<_>>()?));
    }
    // If no file's name gives a partition, take the lines for tagged ones.
    verify(args, context, files, None).map_err(|error| {
        match (error.is_due_to(CheckFault::NotTagged), error.line(), named.pop()) {
            (true, Some(1), Some(Err(unnamed))) => unnamed,
            _ => error,
        }
    })
}

/// `parts` has each file's partition, or is None if the lines are tagged with theirs.
fn verify(args: &Args, context: &Context, mut files: Vec<InputFile>, parts: Option<Vec<PartFile>>) -> Result<bool> {
    let reading = &args.reading;
    let is_tagged = parts.is_none();
    let choice = args.partitioner.choice(None)?;
    let columns = reading.columns.by.as_ref().or(reading.columns.field.as_ref()).map_or(1, Vec::len);
    let tries_each_scala = matches!(choice.scheme, Scheme::SparkRdd) && columns > 1;
    let is_read_again = args.detect || tries_each_scala || is_tagged && args.partitions.is_none();
    for file in &mut files {
        file.is_read_again = is_read_again;
        file.read_as = if is_tagged || reading.header { ReadAs::Text } else { ReadAs::Part };
    }
    let rule = reading.rule(context)?;
    let inputs = Files { reading, context, files: &files, rule: &rule };
    let mut set_up = SetUp {
        partitions: 0,
        partitioner: choice,
        options: inputs.open()?.options,
        prefix: args.selector.prefix()?,
        has_brackets: args.selector.brackets,
    };
    if let (Some(parts), false) = (&parts, args.detect) {
        assume_iceberg(args, &files, parts, &mut set_up);
    }
    let order = args.order.line_order(context, &rule, &reading.columns)?;
    if order.is_some() {
        RecordOrder::check_format(&set_up.options.format)?;
    }

    let numbered = |parts: &Vec<PartFile>| -> BTreeSet<u32> {
        parts.iter().map(|part| part.partition).filter(|&partition| partition != NULL_BUCKET).collect()
    };
    let present = parts.as_ref().map(numbered);
    let coverage = match !is_tagged && are_a_selection(&args.paths) {
        true => Coverage::default(),
        false => Coverage { present: present.clone(), may_be_more: args.partitions.is_none() },
    };
    let are_files = files.iter().all(InputFile::can_be_read_again);
    let parts = Parts {
        layout: parts.map_or(PartitionSource::Tagged, |parts| {
            PartitionSource::Parts(parts.iter().map(|part| part.partition).collect())
        }),
        inputs: &inputs,
        are_files,
        can_be_read_again: is_read_again || are_files,
    };
    let partitions = args.partitions.map_or_else(|| Ok::<_, Error>(parts.highest(&set_up.options)? + 1), Ok)?;
    set_up.partitions = partitions;
    let verifier = Verifier {
        parts,
        checks: Checks {
            is_sorted: args.sorted,
            order,
            coverage,
            shown: args.show.into(),
            memory: args.budget.for_a_report(),
            temp_dir: std::env::temp_dir(),
        },
        open: Unstated {
            key_fields: reading.key.key_fields.is_none(),
            partitions: args.partitions.is_none(),
            columns: !args.detect || set_up.options.selection.key_columns().is_empty(),
            separator: reading.key.separator.is_none() && !reading.columns.csv,
        },
    };
    let verdict = if args.detect {
        verifier.detect(&set_up)?
    } else {
        let ranges = args.order.range_order(context, &rule, &reading.columns)?;
        if tries_each_scala {
            let set_ups = Choice::scala_versions().map(|partitioner| SetUp { partitioner, ..set_up.clone() });
            set_up = verifier.closest(set_ups.into())?;
        }
        let choice = read_partitioners_file(context, set_up.partitioner.clone(), partitions, ranges)?;
        let placer = args.partitioner.placer(context, &choice, (&rule, set_up.selector()), partitions, true)?;
        placer.check_format(reading.format(context, &files)?)?;
        verifier.check(set_up.clone(), placer)?
    };
    // The search may have found that there are more partitions than files.
    let partitions = verdict.checked.as_ref().map_or(partitions, |(checked, _)| checked.partitions);
    let missing = present.map(|present| {
        if let Some(beyond) = present.range(partitions..).next() {
            let remark = format!("there is a file for partition {beyond}, which -n {partitions} does not have");
            context.console.caution(&remark);
        }
        u64::from(partitions) - present.range(..partitions).count() as u64
    });
    let report = Report { args, verdict, given: set_up, files: files.len() as u64, missing };
    context.print(if args.json { report.json() } else { report.text() })?;
    Ok(report.verdict.passed())
}

/// Folders such as `id_bucket=3` make Iceberg the default partitioner, and `id` the default key of Parquet files.
fn assume_iceberg(args: &Args, files: &[InputFile], parts: &[PartFile], set_up: &mut SetUp) {
    let column = parts.first().and_then(|part| part.bucket_column.as_ref());
    let Some(column) = column.filter(|_| parts.iter().all(|part| part.bucket_column.as_ref() == column)) else {
        return;
    };
    if !args.partitioner.is_given() {
        set_up.partitioner = Scheme::Iceberg.into();
    }
    let selection = &mut set_up.options.selection;
    if selection.partition_key == Key::Leading && files.iter().all(|file| file.name.ends_with(".parquet")) {
        selection
            .set_key(Key::Columns(vec![KeyColumn { column: Column::Name(column.clone().into_bytes()), kind: None }]));
    }
}
