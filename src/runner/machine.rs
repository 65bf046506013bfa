//! What this machine gives a local job to work with.

use super::paths::FileSystem;
use crate::io::Monitor;
use crate::sort::Resources;
use crate::task::children::Children;

pub(crate) struct Machine<'a> {
    /// Its `threads` is the number of tasks that run at once.
    pub resources: Resources,
    pub file_system: &'a FileSystem,
    pub children: &'a Children,
    pub monitor: &'a dyn Monitor,
    pub leftovers: Leftovers,
}

/// Where the files go that tasks leave in their working folders.
#[derive(Clone, Copy)]
pub(crate) enum Leftovers {
    /// To `_logs` in the job's output.
    InOutput,
    /// To a new folder in the temporary folder. A script expects only Hadoop's own files in the output.
    InTempFolder,
}
