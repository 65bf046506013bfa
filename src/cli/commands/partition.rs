//! `partcomb partition`.

use std::path::PathBuf;

use crate::cli::args::{PlacingArgs, ReadingArgs};
use crate::cli::context::Context;
use crate::cli::inputs::InputFile;
use crate::cli::process::Stdout;
use crate::error::{Error, Result};
use crate::partition::route;
use crate::stage::{self, Tag};

const EXAMPLES: &str = "\
Examples:
  partcomb partition -n 10 data.tsv
  partcomb partition -n 12 -p kafka --only 3 data.tsv
  partcomb partition -n 4 --key-fields 2 -p key-field -k 1,1 data.tsv
  partcomb partition --route -p table --table provinces.tsv    (in a mapper)";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// The input files or folders; - means stdin [default: -]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Print TOKEN:LINE, which steers the record to that reducer of a Streaming job
    #[arg(long)]
    route: bool,

    /// Print only the lines of partition P, without the number
    #[arg(long, value_name = "P", conflicts_with = "route")]
    only: Option<u32>,

    #[command(flatten)]
    placing: PlacingArgs,

    #[command(flatten)]
    reading: ReadingArgs,
}

pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<()> {
    let rule = args.reading.rule(context)?;
    // With `--route`, the job's partitioner only follows our tokens, so it must not be the default for `-p`.
    let placer = args.placing.placer(context, context.task.filter(|_| !args.route), &rule, &args.reading.columns)?;
    if args.route && !args.placing.order.words().is_empty() {
        return Err(Error::usage("a routing token carries no order; give --sort-key to partcomb job instead"));
    }
    args.placing.order.check_is_for_ranges(context, &placer.partitioner);
    let partitions = placer.partitioner.partitions();
    let tag = match args.only {
        Some(only) if only >= partitions => {
            return Err(Error::usage(format!("with -n {partitions} there is no partition {only}; they count from 0")));
        }
        Some(only) => Tag::Only(only),
        None if args.route => {
            route::check_separator(&rule)?;
            context.task.map(|task| task.check_routing(partitions)).transpose()?;
            Tag::Route
        }
        None => Tag::Number,
    };
    let files = InputFile::check_all(&args.files)?;
    let source = args.reading.source(context, &files, rule)?;
    let mut stdout = Stdout::default();
    if let Some(frames) = source.options.format.frames().filter(|_| args.route) {
        let name = frames.name();
        return Err(Error::usage(format!("routing tokens are text, so --route cannot steer {name} records")));
    }
    let totals = stage::tag(source, placer, tag, &mut stdout)?;
    context.console.count("partition", totals);
    Ok(())
}
