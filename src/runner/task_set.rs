//! The maps or the reduces of one run: what they share, how far they have come, and which failure ends them.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::folder::TaskFolders;
use super::machine::Machine;
use super::plan::Plan;
use super::split::Split;
use crate::error::{Error, Result};
use crate::io::{Monitor, Phase, Silent};
use crate::sync::lock;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// Names one task of a job.
#[derive(Clone, Copy)]
pub(super) struct TaskId<'a> {
    pub index: usize,
    /// What a map reads. A reduce task has no splits.
    pub splits: &'a [Split<'a>],
}

impl TaskId<'_> {
    pub fn is_map(&self) -> bool {
        !self.splits.is_empty()
    }

    pub fn kind(&self) -> &'static str {
        if self.is_map() { "map" } else { "reduce" }
    }

    /// The name of a folder for the task's files.
    pub fn name(&self) -> String {
        format!("{}-{:05}", self.kind(), self.index)
    }
}

pub(super) struct TaskSet<'a> {
    pub machine: &'a Machine<'a>,
    pub plan: &'a Plan<'a>,
    pub folders: &'a TaskFolders<'a>,
    /// The number of the job's maps.
    pub maps: usize,
    /// How many of these tasks run at once, and so share the machine's memory and threads.
    pub at_once: usize,
    /// Whether the tasks run again for `--check` or for a diagnosis. Their commands' stderr is then not passed on.
    pub is_trial: bool,
    /// Whether a failure cancels all other tasks. If not, it cancels only those with a higher index, so that timing
    /// does not decide which failure is reported.
    pub cancels_all: bool,
    pub progress: Progress,
}

pub(super) struct Progress {
    phase: Phase,
    total: usize,
    done: AtomicUsize,
    /// Tasks with this index or a higher one are cancelled.
    first_cancelled: AtomicUsize,
    /// About how many bytes the mappers or the reducers will read, or 0 if that is not known.
    bytes_expected: u64,
    pub bytes_fed: AtomicU64,
    /// The bytes that mappers or reducers have printed, and those that combiners have.
    pub bytes_printed: AtomicU64,
    pub bytes_combined: AtomicU64,
}

impl Progress {
    pub fn new(phase: Phase, tasks: usize, bytes_expected: u64) -> Self {
        Self {
            phase,
            total: tasks,
            done: AtomicUsize::new(0),
            first_cancelled: AtomicUsize::new(usize::MAX),
            bytes_expected,
            bytes_fed: AtomicU64::new(0),
            bytes_printed: AtomicU64::new(0),
            bytes_combined: AtomicU64::new(0),
        }
    }

    pub fn task_is_done(&self) {
        self.done.fetch_add(1, Relaxed);
    }
}

impl TaskSet<'_> {
    /// Does the work for each item, several at once. A failure of the work names the index of the task at fault.
    /// This returns the failure that cancelled the others, if there was one.
    pub fn run_all<T: Send, F: Send>(
        &self,
        items: impl Iterator<Item = T> + Send,
        work: impl Fn(T) -> Result<(), (usize, F)> + Sync,
    ) -> Result<Option<(usize, F)>> {
        let items = Mutex::new(items);
        let failure = Mutex::new(None);
        let next = || lock(&items).next().filter(|_| self.fail_if_cancelled(0).is_ok());
        let worker = || {
            for (index, cause) in std::iter::from_fn(next).filter_map(|item| work(item).err()) {
                let mut failure = lock(&failure);
                // A task that fails because it was cancelled must not hide the cause.
                if index < self.progress.first_cancelled.load(Relaxed) {
                    self.progress.first_cancelled.store(if self.cancels_all { 0 } else { index + 1 }, Relaxed);
                    *failure = Some((index, cause));
                }
            }
        };
        let (is_working, has_ended) = mpsc::channel::<()>();
        let show_progress = move || {
            while has_ended.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                self.show_progress();
            }
        };
        thread::scope(|scope| {
            // If the system has no thread to spare, the others do the work.
            let _ = thread::Builder::new().spawn_scoped(scope, show_progress);
            for is_working in vec![is_working.clone(); self.at_once.saturating_sub(1)] {
                let _ = thread::Builder::new().spawn_scoped(scope, move || (worker(), drop(is_working)));
            }
            worker();
            drop(is_working);
        });
        if self.machine.children.are_stopped() { Err(stopped()) } else { Ok(lock(&failure).take()) }
    }

    /// Fails if the task of this index has been cancelled, or the job has been stopped.
    pub fn fail_if_cancelled(&self, index: usize) -> Result<()> {
        let is_cancelled = index >= self.progress.first_cancelled.load(Relaxed);
        if is_cancelled || self.machine.children.are_stopped() { Err(stopped()) } else { Ok(()) }
    }

    pub fn show_progress(&self) {
        let Progress { phase, total, bytes_expected, .. } = self.progress;
        let done = self.progress.done.load(Relaxed);
        let fed = if bytes_expected == 0 {
            0.0
        } else {
            self.progress.bytes_fed.load(Relaxed) as f64 / bytes_expected as f64
        };
        // A command that has been given all of its input may still have work to do.
        let share = (done as f64 / total.max(1) as f64).max(fed.min(0.99));
        self.machine.monitor.tasks_done(phase, done, total, share);
    }

    /// Takes the commands' stderr, and warnings about them.
    pub fn log_monitor(&self) -> &dyn Monitor {
        if self.is_trial { &Silent } else { self.machine.monitor }
    }
}

fn stopped() -> Error {
    Error::usage("the job was stopped")
}
