//! The ways in which a local job ends badly, beyond those of any command, and what the user can do about it.

#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum RunFault {
    /// The job needs Java or a cluster.
    NeedsHadoop,
    /// The job names a command as its partitioner.
    CommandAsPartitioner,
    /// The settings ask for this machine's file system, where a root stands in for HDFS.
    WantsMachine,
    /// A task's command failed.
    Command,
    /// Inside Hadoop, a command ended with this status, which the task passes on.
    Exited(u8),
    /// The result depends on something that Hadoop is free to choose.
    Unreliable,
}

pub(super) fn remedy(fault: &RunFault) -> Option<String> {
    match fault {
        RunFault::NeedsHadoop => Some("run this job in Hadoop, with mapred streaming".to_owned()),
        RunFault::CommandAsPartitioner => {
            Some("Hadoop takes no command there, so end the mapper with partcomb partition --route".to_owned())
        }
        RunFault::WantsMachine => Some("to use this machine's paths, run partcomb local --standalone".to_owned()),
        RunFault::Command | RunFault::Exited(_) | RunFault::Unreliable => None,
    }
}
