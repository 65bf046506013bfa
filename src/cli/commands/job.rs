//! `partcomb job`.

use std::fs::File;
use std::path::Path;

use elf::ElfStream;
use elf::endian::AnyEndian;

use crate::cli::args::JobArgs;
use crate::cli::context::Context;
use crate::error::show::path_name;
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
    let description = job.description(context)?;
    let executable = description.executable.clone();
    let text = description.command(&context.console)?.text()?;
    if needs_shared_libraries(&executable) {
        context.console.caution(&format!(
            "{} is not static, so it runs only on nodes with this machine's libraries; \
             build one with scripts/build-static, and name it with --executable",
            path_name(&executable)
        ));
    }
    context.print(text)
}

/// False also for what cannot be read here, such as a file in HDFS.
fn needs_shared_libraries(executable: &Path) -> bool {
    let file = File::open(executable).ok().and_then(|file| ElfStream::<AnyEndian, _>::open_stream(file).ok());
    file.is_some_and(|file| file.segments().iter().any(|segment| segment.p_type == elf::abi::PT_INTERP))
}
