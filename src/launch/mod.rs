//! What starts a job: Hadoop's client, and the command that `job` prints.

mod description;
#[allow(dead_code)]
pub(crate) mod launchers;
pub(crate) mod submission;

pub(crate) use description::{Additions, Description, Operations, Placing, Reading};
