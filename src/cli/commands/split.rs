//! `partcomb split`.

use std::path::PathBuf;

use crate::cli::args::{MemoryArgs, PlacingArgs, ReadingArgs};
use crate::cli::context::Context;
use crate::cli::inputs::InputFile;
use crate::cli::{decoding, ending};
use crate::error::Result;
use crate::io::Codec;
use crate::io::parts::PartFiles;
use crate::stage::{self, Sorting};

const EXAMPLES: &str = "\
DIR appears whole or not at all, and is never overwritten.

Examples:
  partcomb split -n 64 -o parts data.tsv
  partcomb reduce data.tsv | partcomb split -n 10 -o output
  partcomb split -n 2 -p table --table provinces.tsv --sort -o parts data.tsv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// The input files or folders; - means stdin [default: -]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The folder to create
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    /// Compress the parts, and name them as Hadoop does
    #[arg(long, value_name = "CODEC", value_parser = decoding::codec(), ignore_case = true)]
    compress: Option<Codec>,

    /// Give each part the key order that a reducer would see; --sort-key implies it
    #[arg(long)]
    sort: bool,

    #[command(flatten)]
    placing: PlacingArgs,

    #[command(flatten)]
    memory: MemoryArgs,

    #[command(flatten)]
    reading: ReadingArgs,
}

pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<()> {
    let rule = args.reading.rule(context)?;
    args.placing.partitioner.check_orders_nothing()?;
    let placer = args.placing.placer(context, context.task, &rule, &args.reading.columns)?;
    let order = args.placing.order.sort_keys(&rule)?;
    let files = InputFile::check_all(&args.files)?;
    let source = args.reading.source(context, &files, rule)?;
    let totals = ending::with_cleanup(
        || (),
        || {
            let parts = PartFiles::create(&args.output, placer.partitioner.partitions(), args.compress)?;
            if args.sort || order.is_some() {
                let sorting = Sorting {
                    is_a_share: context.task.is_some(),
                    ..Sorting::new(order, args.memory.resources(context))
                };
                stage::split_sorted(&sorting, source, placer, parts)
            } else {
                stage::split(source, placer, parts)
            }
        },
    );
    context.console.count("split", totals?);
    Ok(())
}
