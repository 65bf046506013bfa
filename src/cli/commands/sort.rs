//! `partcomb sort`.

use std::path::PathBuf;

use crate::cli::args::{MemoryArgs, ReadingArgs, SortKeyArgs};
use crate::cli::context::Context;
use crate::cli::inputs::InputFile;
use crate::cli::process::Stdout;
use crate::error::{Error, Result};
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
    let columns = &args.reading.columns;
    if columns.by.iter().chain(&columns.field).flatten().any(|column| column.kind.is_some()) {
        return Err(Error::usage(
            "sort orders a key by its bytes, whatever its type; for numbers in column 3, use -k 3,3n",
        ));
    }
    let rule = args.reading.rule(context)?;
    let sorting =
        Sorting { order: args.order.sort_keys(&rule)?, unique: args.unique, resources: args.memory.resources(context) };
    let files = InputFile::check_all(&args.files)?;
    let totals = stage::sort(&sorting, &mut args.reading.pipeline(context, &files, rule)?, &mut Stdout::default())?;
    context.console.count("sort", totals);
    Ok(())
}
