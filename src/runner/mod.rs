//! Runs a Streaming job on this machine, as Hadoop's local runner does.
//!
//! ```text
//! paths → input → mapper → exchange → reducer → output
//!                   └ exchange → combiner ┘
//! ```
//!
//! `plan` reads the settings into those steps, `run` drives them, and `attempt` starts their commands.

mod attempt;
mod check;
mod counters;
mod folder;
mod input;
mod lines;
mod machine;
mod output;
pub(crate) mod paths;
mod plan;
mod run;
mod sequence_input;

pub(crate) use self::counters::Counters;
pub(crate) use self::machine::Machine;
use self::plan::Plan;
use self::run::{Run, Way};
use crate::error::Result;
use crate::io::StagedFolder;
use crate::job::property::{FILE_SYSTEM, INPUTS, OUTPUT, REDUCES};
use crate::job::settings::Settings;

/// Runs the job that has these settings. Its output appears only if it
/// succeeds and, where it `is_checked`, gives the same in every way that Hadoop could run it.
pub(crate) fn run(given: &Settings, machine: &Machine, is_checked: bool) -> Result<Counters> {
    let files = paths::input_files(given, machine.file_system);
    // What cannot run here at all matters more than a missing input.
    let plan = Plan::new(given, files.as_deref().unwrap_or_default(), machine.file_system)?;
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

    // The second is never published, and so goes away however the process ends.
    let (mut output, scratch) = (StagedFolder::create(target)?, StagedFolder::create(target)?);
    output.marks_success = !given.is_false("mapreduce.fileoutputcommitter.marksuccessfuljobs");
    let run = Run {
        machine,
        settings: &settings,
        plan: &plan,
        files: &files,
        scratch: scratch.path(),
        way: Way::USUAL,
        output: Some(&output),
        tap: None,
    };
    let counters = if is_checked { check::run(run)? } else { run.run()? };
    output.publish().map(|()| counters)
}
