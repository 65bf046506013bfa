//! The lines on stderr that Streaming takes for counters and status. They hold no text of the data's.

use crate::io::Phase;
use crate::job::settings::Settings;

/// Hadoop fails a job with over 120 counters, so their names come from a fixed, short list.
pub(crate) fn counter(job: &Settings, name: &str, amount: u64) -> String {
    format!("{}counter:partcomb,{name},{amount}", job.reporter_prefix())
}

pub(crate) fn status(job: &Settings, phase: Phase, seconds: u64) -> String {
    format!("{}status:partcomb is {} after {seconds} s", job.reporter_prefix(), phase.name())
}
