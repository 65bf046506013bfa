//! Runs a Streaming job on this machine, as Hadoop's local runner does.
//!
//! ```text
//! paths → input → mapper → exchange → reducer → output
//!                   └ exchange → combiner ┘
//! ```
//!
//! `plan` reads the settings into those steps, `run` drives them, and `task` starts their commands.

mod check;
mod children;
mod class;
mod counters;
mod exchange;
mod fault;
mod folder;
mod input;
mod lines;
mod machine;
mod output;
mod paths;
mod plan;
mod run;
mod sequence_input;
mod stream;
mod task;
mod watch;

use std::path::Path;

pub(crate) use self::children::Children;
pub(crate) use self::counters::Counters;
pub(crate) use self::machine::{Machine, Progress};
use self::plan::Plan;
use self::run::{Run, Way};
use super::arguments::Arguments;
use super::property::{FILE_SYSTEM, INPUTS, OUTPUT, REDUCES};
use super::submission::Submission;
use crate::error::{Error, Result};
use crate::io::StagedFolder;

/// Runs the job that these arguments of `mapred streaming` describe. Its output appears only if it
/// succeeds and, where it `is_checked`, gives the same in every way that Hadoop could run it.
pub(crate) fn run(words: &[String], machine: &Machine, is_checked: bool) -> Result<Counters> {
    let arguments = Arguments::parse(words)?;
    for required in ["input", "output"] {
        arguments.first(required).ok_or_else(|| Error::usage(format!("a job needs -{required} PATH")))?;
    }
    if let Some(option) = arguments.repeated() {
        machine.progress.warn(Error::usage(format!("-{option} is given twice, and Hadoop takes only the first")));
    }
    let mut submission = Submission::new(&arguments)?;
    let given = submission.settings();
    let files = paths::input_files(&given);
    // What cannot run here at all matters more than a missing input.
    let plan = Plan::new(&given, files.as_deref().unwrap_or_default())?;
    let files = files?;
    if let Some(doubt) = plan.doubt(&given)? {
        machine.progress.warn(doubt);
    }
    let target = given.word(OUTPUT).unwrap_or_default();
    let target = Path::new(paths::local(&target)?);

    // Commands find these as Hadoop has completed them.
    let inputs = given.word(INPUTS).unwrap_or_default();
    let inputs = paths::list(&inputs).map(|input| Ok(paths::uri(paths::local(input)?.as_ref())));
    submission.set(INPUTS, &inputs.collect::<Result<Vec<_>>>()?.join(","));
    submission.set(OUTPUT, &paths::uri(target));
    submission.set(REDUCES, &given.reducers()?.to_string());
    submission.0.entry("mapreduce.job.name".to_owned()).or_insert_with(|| "streamjob.jar".to_owned());
    submission.set(FILE_SYSTEM, "file:///");

    // The second is never published, and so goes away however the process ends.
    let (mut output, scratch) = (StagedFolder::create(target)?, StagedFolder::create(target)?);
    output.marks_success = !given.is_false("mapreduce.fileoutputcommitter.marksuccessfuljobs");
    let run = Run {
        machine,
        settings: &submission.settings(),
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
