//! Runs a job on this machine, as Hadoop's local runner does.
//!
//! Each module imports only those that come after it in this list:
//!
//! - `check` runs a job again in the other ways that Hadoop may, and compares the results.
//! - `run` is one run: all maps, then all reduces.
//! - `diagnosis` explains a task that has failed.
//! - `attempt` is one attempt at a task, and `task_set` is the maps or the reduces of a run.
//! - `plan` reads the settings into an input format, steps and an output format.
//! - `folder` makes the folders in which tasks run, as `layout` describes them.

mod advice;
mod archive;
mod attempt;
mod check;
mod counters;
mod diagnosis;
mod environment;
mod folder;
mod input;
mod layout;
mod lines;
mod log;
mod machine;
mod map_input;
mod mapper_cache;
mod moving;
mod outcome;
mod output;
pub(crate) mod paths;
mod plan;
pub(crate) mod report;
mod run;
mod sequence_input;
mod shipped;
mod split;
mod task_set;

use std::path::Path;

pub(crate) use self::check::Check;
pub(crate) use self::counters::Counters;
pub(crate) use self::environment::TRIAL_VARIABLE;
use self::folder::{Workspace, not_set_up};
pub(crate) use self::machine::{Leftovers, Machine};
pub(crate) use self::map_input::Opener;
pub(crate) use self::outcome::JobOutcome;
pub(crate) use self::plan::LocalJob;
use self::plan::Plan;
use self::run::Run;
use crate::error::show::path_name;
use crate::error::{Error, Result};
use crate::io::StagedFolder;
use crate::job::property::MARKS_SUCCESS;

/// Runs a job. Its output appears only if it succeeds.
pub(crate) fn run(job: &LocalJob, machine: &Machine, check: Option<Check>) -> Result<JobOutcome> {
    // A job that cannot run here at all is reported before a missing input.
    let files = paths::input_files(&job.settings, machine.file_system)
        .map_err(|missing| Plan::new(job, &[], machine.file_system).err().unwrap_or(missing))?;
    let plan = Plan::new(job, &files, machine.file_system)?;
    if let Some(warning) = plan.warning_about_order()? {
        machine.monitor.warn(warning);
    }
    let mut output = StagedFolder::create(&plan.output_folder)?;
    output.marks_success = !job.settings.is_false(MARKS_SUCCESS);
    // A job that does not spill can do without the temporary folder.
    let scratch = StagedFolder::scratch(&machine.resources.temp_dir)
        .or_else(|_| StagedFolder::scratch(plan.output_folder.parent().unwrap_or(&plan.output_folder)))
        .map_err(not_set_up)?;
    let workspace = Workspace::new(scratch.path(), &plan.settings, &plan.shipped)?;
    let run = Run::usual(machine, &plan, &workspace, &output);
    let mut outcome = match check {
        Some(check) => check::run(job, run, check)?,
        None => {
            let mut outcome = run.run().map_err(|failure| failure.error)?;
            if let Some(warning) = outcome.combiner_warning.take() {
                machine.monitor.warn(check::combiner_settings_fault(&plan).map_or(warning, Error::data));
            }
            outcome
        }
    };
    outcome.advice = advice::for_job(&plan, &outcome, machine.resources.threads);
    keep_leftovers(&workspace.leftovers(), &output, machine)?;
    output.publish().map(|()| outcome)
}

/// Moves the files that tasks have left in their folders to a place that outlasts the job.
fn keep_leftovers(leftovers: &Path, output: &StagedFolder, machine: &Machine) -> Result<()> {
    if !leftovers.exists() {
        return Ok(());
    }
    let folder = match machine.leftovers {
        Leftovers::InOutput => output.path().join("_logs"),
        Leftovers::InTempFolder => {
            let kept = folder::lasting_folder("partcomb-left-", &machine.resources.temp_dir)?.keep();
            let notice = format!("tasks have left files in their folders, which are kept in {}", path_name(&kept));
            machine.monitor.warn(Error::data(notice));
            kept
        }
    };
    moving::empty_into(leftovers, Some(&folder)).map_err(folder::not_kept)
}
