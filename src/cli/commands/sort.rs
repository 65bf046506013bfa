//! `partcomb sort`.

use std::path::PathBuf;

use crate::cli::args::{MemoryArgs, ReadingArgs, SortKeyArgs};
use crate::cli::context::Context;
use crate::cli::inputs::InputFile;
use crate::cli::process::Stdout;
use crate::error::Result;
use crate::record::key_spec::{Collation, KeySpec};
use crate::record::{Key, KeyColumn};
use crate::sort::{Repeats, SortKeys};
use crate::stage::{self, Sorting};

const EXAMPLES: &str = "\
Keys are ordered by their bytes, as in Hadoop. Records that tie keep their order.

Examples:
  partcomb sort data.tsv
  partcomb sort -k 2,2nr totals.tsv               the largest second field first
  partcomb sort -k 1,1 -k 3,3n --unique --memory 2G events.tsv.gz";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("sort_key", |arg| arg.short('k').conflicts_with("key_choice")))]
pub(in crate::cli) struct Args {
    /// The inputs; none, or -, is stdin
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    order: SortKeyArgs,

    /// Keep only the first of the records that tie
    #[arg(short, long, help_heading = "Order")]
    unique: bool,

    #[command(flatten)]
    memory: MemoryArgs,

    #[command(flatten)]
    reading: ReadingArgs,
}

pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<()> {
    let (rule, files) = (args.reading.rule(context)?, InputFile::check_all(&args.files)?);
    let selection = args.reading.columns.selection(&args.reading.key)?;
    let mut specs = args.order.specs()?;
    let names_the_key = !specs.is_empty() || selection.key != Key::Leading || args.reading.key.key_fields.is_some();
    if selection.key_columns().iter().any(|key| key.kind.is_some_and(|kind| !kind.is_text())) {
        specs = selection.key_columns().iter().map(by_value).collect();
    }
    let repeats = match args.unique {
        false => Repeats::Keep,
        true if names_the_key || args.reading.format(context, &files)?.frames().is_some() => Repeats::Drop,
        true => Repeats::DropIdentical,
    };
    let order = SortKeys::new(specs, rule.separator.clone());
    let sorting =
        Sorting { repeats, is_a_share: context.task.is_some(), ..Sorting::new(order, args.memory.resources(context)) };
    let totals = stage::sort(&sorting, &mut args.reading.pipeline(context, &files, rule)?, &mut Stdout::default())?;
    context.console.count("sort", totals);
    Ok(())
}

fn by_value(KeyColumn { column, kind }: &KeyColumn) -> KeySpec {
    let collation = kind.filter(|kind| !kind.is_text()).map_or(Collation::Bytes, Collation::Typed);
    KeySpec { collation, ..KeySpec::of_column(column.clone()) }
}
