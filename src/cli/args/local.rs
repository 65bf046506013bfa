//! The options for running a job on this machine.

use std::num::NonZero;
use std::sync::Arc;

use super::MemoryArgs;
use crate::cli::context::Context;
use crate::cli::ending::with_cleanup;
use crate::error::Result;
use crate::io::Monitor;
use crate::job::settings::Settings;
use crate::launch::submission;
use crate::runner::paths::FileSystem;
use crate::runner::{self, Counters, Machine};
use crate::sort::Resources;
use crate::task::children::Children;

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub(in crate::cli) struct LocalArgs {
    /// Also run the job in the other ways that Hadoop may, and exit 1 if the result differs
    #[arg(long)]
    pub check: bool,

    /// The most tasks to run at once; it never changes a result [default: the cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
}

impl LocalArgs {
    pub fn run(&self, words: &[String], memory: &MemoryArgs, context: &Context) -> Result<()> {
        let settings = submission::settings_of(words, |warning| context.console.warn(warning))?;
        let counters = self.run_job(&settings, FileSystem::MACHINE, &context.console, memory, context)?;
        context.console.say(&counters.report());
        if self.check {
            context.console.say("the result is the same in every way that was tried");
        }
        Ok(())
    }

    pub fn run_job(
        &self,
        settings: &Settings,
        file_system: &FileSystem,
        monitor: &dyn Monitor,
        memory: &MemoryArgs,
        context: &Context,
    ) -> Result<Counters> {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let resources =
            Resources { threads: self.threads.map_or_else(cores, usize::from), ..memory.resources(context) };
        let children = Arc::new(Children::default());
        let (machine, stoppable) = (Machine { resources, file_system, children: &children, monitor }, children.clone());
        with_cleanup(move || stoppable.stop(), || runner::run(settings, &machine, self.check))
    }
}
