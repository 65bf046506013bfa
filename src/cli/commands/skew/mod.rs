//! `partcomb skew`.

mod chart;
mod findings;

use std::path::PathBuf;

use self::findings::SkewReport;
use crate::analysis::{Load, Skew};
use crate::cli::args::{
    BudgetArgs, PartitionerArgs, PlacingArgs, ReadingArgs, SelectorArgs, SortKeyArgs, UnusedOptions, Without,
    partition_count, read_partitioners_file,
};
use crate::cli::context::Context;
use crate::cli::inputs::InputFile;
use crate::error::Result;

const EXAMPLES: &str = "\
Examples:
  partcomb skew -n 32 data.tsv
  partcomb skew -n 16,31,32 data.tsv              compare counts in one pass
  partcomb skew -n 200 -p spark-sql --by user sales/*.parquet
  partcomb skew -n 12 -p kafka --top 3 --json keys.txt";

const MEMORY_HELP: &str = "The most memory for counting keys; beyond it, counts may be approximate [default: 64M]";

const WHOLE_LINES: &str = "no line has a tab after its key, so each whole line was the key; to choose a field, use -t, \
                           -W or --csv, and for JSON pipe the keys in, as with jq -r .user";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("memory", |arg| arg.help(MEMORY_HELP)))]
pub(in crate::cli) struct Args {
    /// The input files or folders; - means stdin [default: -]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// How many hot keys to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: u16,

    #[command(flatten)]
    budget: BudgetArgs,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,

    /// The number of partitions, or several to compare [default: 1, or the job's reducers in a task]
    #[arg(short = 'n', long, value_name = "N", value_delimiter = ',', value_parser = partition_count(), help_heading = "Partitioning")]
    partitions: Vec<u32>,

    #[command(flatten)]
    partitioner: PartitionerArgs,

    #[command(flatten)]
    selector: SelectorArgs,

    #[command(flatten)]
    order: SortKeyArgs,

    #[command(flatten)]
    reading: Without<ReadingArgs, Args>,
}

impl UnusedOptions for Args {
    const NAMES: &[&str] = &["no-key"];
}

pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<()> {
    let rule = args.reading.rule(context)?;
    let counts =
        if args.partitions.is_empty() { vec![PlacingArgs::count(None, context)?] } else { args.partitions.clone() };
    Load::check_size(&counts)?;
    let columns = &args.reading.columns;
    let order = args.order.range_order(context, &rule, columns)?;
    let choice = read_partitioners_file(context, args.partitioner.choice(context.task)?, counts[0], order)?;
    let key = (&rule, args.selector.selector(columns)?);
    let placer = args.partitioner.placer(context, &choice, key, counts[0], context.task.is_some())?;
    args.order.check_is_for_ranges(context, &placer.partitioner);
    let partitioners = counts.iter().map(|&count| choice.partitioner(count)).collect::<Result<Vec<_>>>()?;

    let files = InputFile::check_all(&args.files)?;
    let source = args.reading.source(context, &files, rule)?;
    let skew = Skew::measure(source, placer, &partitioners, args.top.into(), args.budget.for_a_report())?;
    if skew.took_whole_lines && args.selector.prefix.is_none() {
        context.console.say(WHOLE_LINES);
    }
    let findings = SkewReport { scheme: choice.scheme, skew };
    if args.partitions.is_empty() && context.task.is_none() {
        context.console.say("with one partition every key goes to 0; pass -n");
    }
    context.print(if args.json { findings.json() } else { findings.text() })
}
