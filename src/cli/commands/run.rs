//! `partcomb run`.

use std::path::PathBuf;

use crate::cli::args::{JobArgs, LocalArgs, MemoryArgs};
use crate::cli::context::Context;
use crate::error::Result;

const EXAMPLES: &str = "\
It runs the very command that partcomb job prints for the same options.

Examples:
  partcomb run -n 8 --op sum --input books --output counts --mapper ./words.py
  partcomb run --check -n 3 --sort-key 1,1 --sort-key 2,2nr -i in -o out \\
      --reducer ./top.py --file top.py";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    job: JobArgs,

    #[command(flatten)]
    local: LocalArgs,

    /// Where to spill what does not fit [default: $TMPDIR, or /tmp]
    #[arg(long, value_name = "DIR")]
    temp_dir: Option<PathBuf>,
}

pub(in crate::cli) fn run(args: Args, context: &Context) -> Result<()> {
    let command = super::job::arguments(&args.job, context)?;
    args.local.run(
        &command.lines().flatten().collect::<Vec<_>>(),
        &MemoryArgs { memory: args.job.memory, temp_dir: args.temp_dir },
        context,
    )
}
