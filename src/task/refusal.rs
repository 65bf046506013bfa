//! The errors for a job that needs Java or a cluster.

use crate::error::Error;
use crate::error::cause::RunFault;
use crate::error::show::escape;

pub(crate) fn only_in_hadoop(problem: String) -> Error {
    Error::usage(problem).because(RunFault::NeedsHadoop)
}

/// `part` is what the class is to the job, such as its partitioner.
pub(crate) fn unknown_class(part: &str, class: &str) -> Error {
    only_in_hadoop(format!("the job's {part}, {}, is not a class that partcomb knows", escape(class.as_bytes())))
}
