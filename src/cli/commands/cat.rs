//! `partcomb cat`.

use std::path::PathBuf;

use crate::cli::args::{ReadingArgs, UnusedOptions, Without};
use crate::cli::context::Context;
use crate::cli::inputs::{InputFile, ReadAs};
use crate::cli::process::Stdout;
use crate::error::Result;
use crate::partition::{Partitioner, Placer, Scheme, Selector};
use crate::record::Selection;
use crate::stage::{self, Tag};

const EXAMPLES: &str = "\
Examples:
  partcomb cat output/ | head
  partcomb cat --csv --header warehouse/sales/ > sales.csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    /// The input files or folders; - means stdin [default: -]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    reading: Without<ReadingArgs, Args>,
}

impl UnusedOptions for Args {
    const NAMES: &[&str] = &["by", "field", "whole-line", "no-key", "key-fields"];
}

pub(in crate::cli) fn run(args: &Args, context: &Context) -> Result<()> {
    let rule = args.reading.rule(context)?;
    let mut files = InputFile::check_all(&args.paths)?;
    files.iter_mut().for_each(|file| file.read_as = ReadAs::Rows);
    // Print the records by selecting partition 0 of 1, which has all of them.
    let placer = Placer::new(Selector::new(&Selection::default(), None, false), Partitioner::new(Scheme::Text, 1)?);
    let source = args.reading.source(context, &files, rule)?;
    context.console.count("cat", stage::tag(source, placer, Tag::Only(0), &mut Stdout::default())?);
    Ok(())
}
