//! The options for running a job on this machine.

use std::io::{self, IsTerminal};
use std::num::NonZero;
use std::path::PathBuf;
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
use crate::runner::report::{self, ReportFile};
use crate::runner::{self, Check, Counters, JobOutcome, Leftovers, LocalJob, Machine};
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

    /// Append a line of JSON for each job, with its verdict, times, counters and reducers' loads
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,

    #[command(flatten)]
    threads: ThreadArgs,
}

/// Who has started a job.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Submitter {
    User,
    /// A script under `local`, which goes on with the job's output.
    Script,
}

impl LocalArgs {
    /// Runs the job of `streaming` or `run`, and tells the user how it went.
    pub fn run(&self, job: &LocalJob, memory: &MemoryArgs, context: &Context) -> Result<()> {
        let started = Instant::now();
        let console = &context.console;
        let outcome = self.run_for(Submitter::User, job, FileSystem::MACHINE, console, memory.resources(context))?;
        console.say(&match io::stderr().is_terminal() {
            true => summary(&outcome.counters, &job.settings, started),
            false => outcome.counters.report(),
        });
        outcome.advice.iter().for_each(|advice| console.say(advice));
        if self.check {
            console.say("the result is the same in every way that was tried");
        }
        Ok(())
    }

    /// Runs a job for a script. Under `--check` the job keeps its output, and the outcome holds the findings.
    pub fn run_job(
        &self,
        job: &LocalJob,
        file_system: &FileSystem,
        monitor: &dyn Monitor,
        memory: &MemoryArgs,
        context: &Context,
    ) -> Result<JobOutcome> {
        let outcome = self.run_for(Submitter::Script, job, file_system, monitor, memory.resources(context))?;
        outcome.advice.iter().for_each(|advice| context.console.say(advice));
        Ok(outcome)
    }

    /// Refuses options with which no job could run. It creates the report's file if that is missing.
    pub fn validate(&self) -> Result<Option<ReportFile>> {
        if self.tolerance.is_some() && !self.check {
            return Err(Error::usage("--tolerance is for comparing results; add --check"));
        }
        self.report.as_deref().map(ReportFile::open).transpose()
    }

    fn run_for(
        &self,
        submitter: Submitter,
        job: &LocalJob,
        file_system: &FileSystem,
        monitor: &dyn Monitor,
        resources: Resources,
    ) -> Result<JobOutcome> {
        let report = self.validate()?;
        let is_script = submitter == Submitter::Script;
        let check = self.check.then_some(Check { tolerance: self.tolerance, keeps_output: is_script });
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let children = Arc::new(Children::default());
        let machine = Machine {
            resources: Resources { threads: self.threads.given().unwrap_or_else(cores), ..resources },
            file_system,
            children: &children,
            monitor,
            leftovers: if is_script { Leftovers::InTempFolder } else { Leftovers::InOutput },
        };
        let started = Instant::now();
        let stoppable = children.clone();
        let result = with_cleanup(move || stoppable.stop(), || runner::run(job, &machine, check));
        children.stop();
        let reported =
            report.map_or(Ok(()), |file| file.append(&report::of_local_job(&job.settings, &result, started.elapsed())));
        result.and_then(|outcome| reported.map(|()| outcome))
    }
}

/// What a person at a terminal wants to know of a job that has succeeded.
fn summary(counters: &Counters, settings: &Settings, started: Instant) -> String {
    let output = escape(&settings.get(OUTPUT).unwrap_or_default());
    let seconds = started.elapsed().as_secs_f64();
    let details: String =
        counters.cpu_shares().into_iter().chain(counters.notable()).map(|line| format!("\n  {line}")).collect();
    format!("{} to {output}, in {seconds:.2} s{details}", counters.flow())
}
