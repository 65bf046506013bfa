//! How long work tells its caller what it is doing. The library itself never prints.

use crate::error::Error;

/// What a command or a job is busy with.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Phase {
    Reading,
    Merging,
    Writing,
    Mapping,
    Reducing,
    /// Running a job again in another way, for `--check`.
    Checking,
    /// Running a failed task again, to save its stdin.
    Replaying,
    /// Running a failed command on less and less of its stdin, to find the record at fault.
    Narrowing,
}

impl Phase {
    pub fn name(self) -> &'static str {
        match self {
            Self::Reading => "reading",
            Self::Merging => "merging",
            Self::Writing => "writing",
            Self::Mapping => "mapping",
            Self::Reducing => "reducing",
            Self::Checking => "checking",
            Self::Replaying => "replaying",
            Self::Narrowing => "narrowing",
        }
    }
}

/// Is told of progress, log lines and warnings, from any thread.
pub(crate) trait Monitor: Sync {
    /// Called often while work goes on.
    fn progress(&self, _phase: Phase) {}

    /// Called for each block of a shuffle's last merge, with the share of that merge which is done.
    fn merged(&self, _share: f32) {
        self.progress(Phase::Merging);
    }

    /// Called often while a job's tasks run. `share` estimates how much of the phase is done, from 0 to 1.
    fn tasks_done(&self, _phase: Phase, _done: usize, _total: usize, _share: f64) {}

    /// Called before `--check` runs a job again. `how` completes the words "running the job".
    fn trial_starts(&self, _how: &str) {}

    /// Takes whole lines of a command's stderr, without the last one's LF.
    fn log(&self, _lines: &[u8]) {}

    /// Takes something doubtful that does not stop the work.
    fn warn(&self, _warning: Error) {}
}

/// A monitor that ignores everything.
pub(crate) struct Silent;

impl Monitor for Silent {}
