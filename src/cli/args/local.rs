//! The options for running a job on this machine.

use std::io::{self, IsTerminal};
use std::num::NonZero;
use std::sync::Arc;
use std::time::Instant;

use super::{MemoryArgs, ThreadArgs};
use crate::cli::context::Context;
use crate::cli::ending::with_cleanup;
use crate::error::show::escape;
use crate::error::{Error, Result};
use crate::io::Monitor;
use crate::job::property::OUTPUT;
use crate::job::settings::Settings;
use crate::runner::paths::FileSystem;
use crate::runner::{self, Check, Counters, LocalJob, Machine};
use crate::sort::Resources;
use crate::task::children::Children;

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub(in crate::cli) struct LocalArgs {
    /// Also run the job in the other ways that Hadoop may, and exit 1 if the result differs
    #[arg(long)]
    pub check: bool,

    /// Under --check, take numbers that differ by at most this fraction for equal
    #[arg(long, value_name = "X", value_parser = super::values::fraction)]
    tolerance: Option<f64>,

    #[command(flatten)]
    threads: ThreadArgs,
}

impl LocalArgs {
    pub fn run(&self, job: &LocalJob, memory: &MemoryArgs, context: &Context) -> Result<()> {
        let started = Instant::now();
        let counters = self.run_job(job, FileSystem::MACHINE, &context.console, memory, context)?;
        context.console.say(&match io::stderr().is_terminal() {
            true => summary(&counters, &job.settings, started),
            false => counters.report(),
        });
        if self.check {
            context.console.say("the result is the same in every way that was tried");
        }
        Ok(())
    }

    pub fn run_job(
        &self,
        job: &LocalJob,
        file_system: &FileSystem,
        monitor: &dyn Monitor,
        memory: &MemoryArgs,
        context: &Context,
    ) -> Result<Counters> {
        if self.tolerance.is_some() && !self.check {
            return Err(Error::usage("--tolerance is for comparing results; add --check"));
        }
        let check = self.check.then_some(Check { tolerance: self.tolerance });
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let resources = Resources { threads: self.threads.given().unwrap_or_else(cores), ..memory.resources(context) };
        let children = Arc::new(Children::default());
        let machine = Machine { resources, file_system, children: &children, monitor, opener: job.opener };
        let stoppable = children.clone();
        let ran = with_cleanup(move || stoppable.stop(), || runner::run(job, &machine, check));
        children.stop();
        ran
    }
}

/// What a person wants to know of a job that has succeeded. A script gets all the counters.
fn summary(counters: &Counters, settings: &Settings, started: Instant) -> String {
    let output = escape(&settings.get(OUTPUT).unwrap_or_default());
    let seconds = started.elapsed().as_secs_f64();
    let notable: String = counters.notable().iter().map(|line| format!("\n  {line}")).collect();
    format!("{} to {output}, in {seconds:.2} s{notable}", counters.flow())
}
