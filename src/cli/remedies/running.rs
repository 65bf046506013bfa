//! Remedies for a job that runs on this machine.

use crate::error::cause::RunFault;

pub(super) fn remedy(fault: &RunFault) -> Option<String> {
    match fault {
        RunFault::NeedsHadoop => Some("run this job in Hadoop, with mapred streaming".to_owned()),
        RunFault::WantsMachine => Some("to use this machine's paths, run partcomb local --standalone".to_owned()),
        RunFault::Command | RunFault::Exited(_) | RunFault::Unreliable => None,
    }
}
