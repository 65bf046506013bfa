//! `partcomb verify`.

mod verdict;
mod words;

use std::collections::BTreeSet;
use std::path::PathBuf;

use self::verdict::Report;
use crate::analysis::{Checks, Inputs, Layout, Open, PartFile, Parts, SetUp, Verifier, find_parts};
use crate::cli::args::{Chosen, PartitionerArgs, ReadingArgs, SelectorArgs, SortKeyArgs, budget, partition_count};
use crate::cli::context::Context;
use crate::cli::inputs::{InputFile, ReadAs};
use crate::error::cause::CheckFault;
use crate::error::show::counted;
use crate::error::{Error, Result};
use crate::partition::NULL_BUCKET;
use crate::pipeline::Pipeline;
use crate::record::{Column, Key, KeyColumn, KeyRule};
use crate::sort::RecordOrder;

const EXAMPLES: &str = "\
It exits with 1 if a check fails. It needs a reducer that kept its keys.

Examples:
  partcomb verify --sorted output/
  partcomb verify --detect warehouse/sales/
  partcomb verify -p spark-sql --by user,day warehouse/sales/
  partcomb verify --tagged -n 12 -p kafka partitions-and-keys.tsv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// A job's folders or part files; with --tagged, any files, or stdin
    #[arg(value_name = "PATH", required_unless_present_any = ["tagged", "detect"])]
    paths: Vec<PathBuf>,

    /// Read lines of a partition, a tab and a key, instead of going by the files' names
    #[arg(long)]
    tagged: bool,

    /// Check too that each part is in key order; --sort-key names another order
    #[arg(long)]
    sorted: bool,

    /// Find the partitioners, columns, types and N that explain the data
    #[arg(long, conflicts_with_all = ["PartitionerArgs", "SelectorArgs"])]
    detect: bool,

    /// How many records to show of each kind of fault
    #[arg(long, value_name = "N", default_value_t = 5)]
    show: u16,

    /// The most memory for checking the order of tagged lines; the rest waits in $TMPDIR
    #[arg(long, value_name = "SIZE", value_parser = budget, default_value = "64M")]
    memory: usize,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,

    /// The number of partitions [default: the highest partition found, plus one]
    #[arg(short = 'n', long, value_name = "N", value_parser = partition_count(), help_heading = "Partitioning")]
    partitions: Option<u32>,

    #[command(flatten)]
    partitioner: PartitionerArgs,

    #[command(flatten)]
    selector: SelectorArgs,

    #[command(flatten)]
    order: SortKeyArgs,

    #[command(flatten)]
    reading: ReadingArgs,
}

struct Files<'a> {
    reading: &'a ReadingArgs,
    context: &'a Context,
    files: &'a [InputFile],
    rule: &'a KeyRule,
}

impl Inputs for Files<'_> {
    fn open(&self) -> Result<Pipeline<'_>> {
        self.reading.pipeline(self.context, self.files, self.rule.clone())
    }
}

/// Whether every check passed.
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
    // If no name gives a partition, the lines may.
    verify(args, context, files, None).map_err(|error| {
        match (error.is_due_to(CheckFault::NotTagged), error.line(), named.pop()) {
            (true, Some(1), Some(Err(unnamed))) => unnamed,
            _ => error,
        }
    })
}

/// Without `parts`, the lines are tagged.
fn verify(args: &Args, context: &Context, mut files: Vec<InputFile>, parts: Option<Vec<PartFile>>) -> Result<bool> {
    let (reading, is_tagged) = (&args.reading, parts.is_none());
    let is_read_again = args.detect || is_tagged && args.partitions.is_none();
    for file in &mut files {
        file.is_read_again = is_read_again;
        file.read_as = if is_tagged || reading.header { ReadAs::Text } else { ReadAs::Part };
    }
    let rule = reading.rule(context)?;
    let inputs = Files { reading, context, files: &files, rule: &rule };
    let mut set_up = SetUp {
        partitions: 0,
        partitioner: args.partitioner.choice(),
        options: inputs.open()?.source.options,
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

    let are_files = files.iter().all(InputFile::can_be_read_again);
    let parts = Parts {
        layout: parts.map_or(Layout::Tagged, |parts| Layout::Parts(parts.iter().map(|part| part.partition).collect())),
        inputs: &inputs,
        are_files,
        can_be_read_again: is_read_again || are_files,
    };
    let partitions = args.partitions.map_or_else(|| Ok::<_, Error>(parts.highest(&set_up.options)? + 1), Ok)?;
    set_up.partitions = partitions;
    if partitions == 1 && args.partitions.is_none() {
        let doubt = "only partition 0 was found, and with -n 1 no record can be misplaced; pass the job's -n";
        context.console.caution(doubt);
    }
    let verifier = Verifier {
        parts,
        checks: Checks {
            is_sorted: args.sorted,
            order,
            shown: args.show.into(),
            memory: args.memory,
            temp_dir: std::env::temp_dir(),
        },
        open: Open {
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
        let chosen = Chosen::read(context, set_up.partitioner.clone(), None, partitions, ranges)?;
        let placer = chosen.placer(context, &rule, set_up.selector(), partitions)?;
        placer.check_format(reading.format(context, &files)?)?;
        verifier.check(set_up.clone(), placer)?
    };
    // The search may have found that there are more partitions than files.
    let partitions = verdict.checked.as_ref().map_or(partitions, |(checked, _)| checked.partitions);
    let missing = warn_of_doubts(args, context, &verifier.parts.layout, partitions);
    let report = Report { args, verdict, given: set_up, files: files.len() as u64, missing };
    context.print(if args.json { report.json() } else { report.text() })?;
    Ok(report.verdict.passed())
}

/// Iceberg's folders name the partitioner, and Parquet files know the column by the same name.
fn assume_iceberg(args: &Args, files: &[InputFile], parts: &[PartFile], set_up: &mut SetUp) {
    let column = parts.first().and_then(|part| part.bucket_column.as_ref());
    let Some(column) = column.filter(|_| parts.iter().all(|part| part.bucket_column.as_ref() == column)) else {
        return;
    };
    if !args.partitioner.is_given() {
        set_up.partitioner.name = Some("iceberg");
    }
    let key = &mut set_up.options.selection.key;
    if *key == Key::Leading && files.iter().all(|file| file.name.ends_with(".parquet")) {
        *key = Key::Columns(vec![KeyColumn { column: Column::Name(column.clone().into_bytes()), kind: None }]);
    }
}

/// Returns how many partitions have no file, if files stand for partitions.
fn warn_of_doubts(args: &Args, context: &Context, layout: &Layout, partitions: u32) -> Option<u64> {
    let console = &context.console;
    let Layout::Parts(parts) = layout else { return None };
    let present: BTreeSet<_> = parts.iter().copied().filter(|&partition| partition != NULL_BUCKET).collect();
    let missing = u64::from(partitions) - present.range(..partitions).count() as u64;
    if let Some(beyond) = present.range(partitions..).next() {
        console.caution(&format!("there is a file for partition {beyond}, which -n {partitions} does not have"));
    } else if let Some(first) = (0..partitions).find(|partition| !present.contains(partition)) {
        let missing = counted(missing, "partition");
        let doubt = if args.partitions.is_none() { "; if the last ones are missing too, pass -n" } else { "" };
        console.caution(&format!("there is no file for {missing}, the first being {first}{doubt}"));
    }
    Some(missing)
}
