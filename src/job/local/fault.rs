//! The ways in which a local job ends badly, beyond those of any command.

use crate::error::Error;
use crate::error::show::escape;

/// The reason of an error.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Fault {
    /// The job needs Java or a cluster.
    NeedsHadoop,
    /// A task's command failed.
    Command,
    /// The result depends on something that Hadoop is free to choose.
    Unreliable,
}

pub(super) fn only_in_hadoop(problem: String) -> Error {
    Error::usage(problem).because(Fault::NeedsHadoop)
}

/// `part` is what the class is to the job, such as its partitioner.
pub(super) fn unknown_class(part: &str, class: &str) -> Error {
    only_in_hadoop(format!("the job's {part}, {}, is not a class that partcomb knows", escape(class.as_bytes())))
}
