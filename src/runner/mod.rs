//! Runs a Streaming job on this machine, as Hadoop's local runner does.
//!
//! ```text
//! paths → input → mapper → exchange → reducer → output
//!                   └ exchange → combiner ┘
//! ```
//!
//! `plan` reads the settings into those steps, `run` drives them, and `attempt` starts their commands,
//! each task in a `folder` of its own. `failure` explains a task that fails, and `check` runs a job in other ways.

mod archive;
mod attempt;
mod check;
mod counters;
mod environment;
mod failure;
mod folder;
mod input;
mod lines;
mod log;
mod machine;
mod output;
pub(crate) mod paths;
mod plan;
mod records;
pub(crate) mod report;
mod run;
mod sequence_input;
mod shipped;

use std::path::PathBuf;

pub(crate) use self::check::Check;
pub(crate) use self::counters::Counters;
use self::failure::Inquiry;
use self::folder::{Workspace, not_set_up};
pub(crate) use self::machine::Machine;
use self::plan::Plan;
pub(crate) use self::records::Opener;
use self::run::{JobRun, Way};
use crate::error::{Error, Result};
use crate::io::StagedFolder;
use crate::job::property::{FILE_SYSTEM, INPUTS, OUTPUT, REDUCES, TIMEOUT};
use crate::job::settings::Settings;
use crate::task::record_job::RecordJob;
use crate::task::steps::output_classes;

/// In milliseconds.
const DEFAULT_TIMEOUT: i64 = 600_000;

pub(crate) struct LocalJob<'a> {
    pub settings: Settings,
    /// Each path and its name in a task, besides those that the settings name.
    pub shipped: Vec<(PathBuf, String)>,
    /// What handles the records, unless the settings say that.
    pub records: Option<RecordJob>,
    pub opener: Option<&'a dyn Opener>,
}

impl From<Settings> for LocalJob<'_> {
    fn from(settings: Settings) -> Self {
        Self { settings, shipped: Vec::new(), records: None, opener: None }
    }
}

/// Runs a job. Its output appears only if it
/// succeeds and, under a `check`, gives the same in every way that Hadoop could run it.
pub(crate) fn run(job: &LocalJob, machine: &Machine, check: Option<Check>) -> Result<Counters> {
    let given = &job.settings;
    let files = paths::input_files(given, machine.file_system);
    // What cannot run here at all matters more than a missing input.
    let plan = Plan::new(job, files.as_deref().unwrap_or_default(), machine.file_system)?;
    let files = files?;
    if let Some(doubt) = plan.doubt(given)? {
        machine.monitor.warn(doubt);
    }
    let target = given.word(OUTPUT).unwrap_or_default();
    let target = &machine.file_system.locate(&target)?;

    // Commands find these as Hadoop has completed them.
    let inputs = given.word(INPUTS).unwrap_or_default();
    let inputs = crate::job::globs::list(&inputs).map(|input| Ok(machine.file_system.place(input)?.uri()));
    let mut settings = given.clone();
    settings.set(INPUTS, &inputs.collect::<Result<Vec<_>>>()?.join(","));
    settings.set(OUTPUT, &machine.file_system.uri(target));
    settings.set(REDUCES, &given.reducers()?.to_string());
    settings.set("mapreduce.job.name", given.word("mapreduce.job.name").as_deref().unwrap_or("streamjob.jar"));
    settings.set(FILE_SYSTEM, machine.file_system.name());
    settings.set(TIMEOUT, &given.number(TIMEOUT)?.unwrap_or(DEFAULT_TIMEOUT).to_string());
    let mapped = plan.mapper.classes();
    let mapped = [mapped.key, mapped.value].map(|class| class.class().to_owned());
    for (scope, classes) in [("map", mapped), ("job", output_classes(given, &plan.mapper, plan.reduction.is_none()))] {
        for (part, class) in ["key", "value"].into_iter().zip(classes) {
            settings.set(&format!("mapreduce.{scope}.output.{part}.class"), &class);
        }
    }

    let mut output = StagedFolder::create(target)?;
    output.marks_success = !given.is_false("mapreduce.fileoutputcommitter.marksuccessfuljobs");
    // A job that does not spill can do without the temporary folder.
    let scratch = StagedFolder::scratch(&machine.resources.temp_dir)
        .or_else(|_| StagedFolder::scratch(target.parent().unwrap_or(target)))
        .map_err(not_set_up)?;
    let run = JobRun {
        machine,
        settings: &settings,
        plan: &plan,
        files: &files,
        workspace: &Workspace::new(scratch.path(), &settings, &plan.shipped)?,
        way: Way::USUAL,
        inquiry: Inquiry::Keep,
        output: Some(&output),
        tap: None,
    };
    let counters = match check {
        Some(check) => check::run(run, check, given.number(REDUCES)? == Some(1))?,
        None => {
            let outcome = run.run().map_err(|failure| failure.error)?;
            if let Some(misconduct) = outcome.misconduct {
                machine.monitor.warn(check::miscut(&run).map_or(misconduct, Error::data));
            }
            outcome.counters
        }
    };
    output.publish().map(|()| counters)
}
