//! The lines on stderr that Streaming takes for counters and status. None of them holds text from the data.

use super::counter::{Counter, FRAMEWORK_CLASS, OWN_GROUP};
use crate::io::Phase;
use crate::job::settings::Settings;

/// Adds to a counter of our own group. `name` must come from a short, fixed list, since a job may have only 120.
pub(crate) fn counter(job: &Settings, name: &str, amount: u64) -> String {
    format!("{}counter:{OWN_GROUP},{name},{amount}", job.reporter_prefix())
}

/// Adds to one of a task's counters, which may be one that Hadoop keeps too.
pub(crate) fn task_counter(job: &Settings, counter: Counter, amount: i64) -> String {
    let prefix = job.reporter_prefix();
    match counter.framework_constant() {
        Some(constant) => format!("{prefix}counter:{FRAMEWORK_CLASS},{constant},{amount}"),
        None => format!("{prefix}counter:{OWN_GROUP},{},{amount}", counter.name()),
    }
}

pub(crate) fn status(job: &Settings, phase: Phase, seconds: u64) -> String {
    format!("{}status:partcomb is {} after {seconds} s", job.reporter_prefix(), phase.name())
}
