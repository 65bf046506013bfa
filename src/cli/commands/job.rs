//! `partcomb job`.

use crate::cli::args::JobArgs;
use crate::cli::context::Context;
use crate::error::{Error, Result};

const EXAMPLES: &str = "\
Without --op, the job only partitions and sorts the records.

Examples:
  partcomb job -n 8 --op sum --input books --output counts \\
      --mapper ./words.py --file words.py
  partcomb job -n 3 --sort-key 1,1 --sort-key 2,2nr --input in --output out | sh";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Args {
    #[command(flatten)]
    job: JobArgs,
}

pub(in crate::cli) fn run(Args { job }: &Args, context: &Context) -> Result<()> {
    if job.memory.is_some() && !job.has_operations() {
        return Err(Error::usage("--memory needs --op"));
    }
    let text = job.description(context)?.command(&context.console)?.text()?;
    job.executable.warn_unless_static(context)?;
    context.print(text)
}
