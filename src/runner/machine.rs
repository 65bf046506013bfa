//! What a local job has to work with, and how it takes its tasks in turn.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::attempt::Crash;
use super::paths::FileSystem;
use super::records::Opener;
use crate::error::{Error, Result};
use crate::io::Monitor;
use crate::sort::Resources;
use crate::sync::{self, FirstError};
use crate::task::children::Children;

const TICK: Duration = Duration::from_millis(100);

pub(crate) struct Machine<'a> {
    /// Its threads are the tasks that run at once.
    pub resources: Resources,
    pub file_system: &'a FileSystem,
    pub children: &'a Children,
    pub monitor: &'a dyn Monitor,
    /// None if only the job's input format reads its files.
    pub opener: Option<&'a dyn Opener>,
}

/// The maps or the reduces of a job, and how far they have come.
pub(super) struct Phase<'a> {
    machine: &'a Machine<'a>,
    activity: crate::io::Phase,
    done: AtomicUsize,
    total: usize,
    /// About what its mappers or reducers will read, or 0 if that is not known.
    pub bytes_expected: u64,
    pub bytes_fed: AtomicU64,
    /// By its mappers or reducers, and by its combiners.
    pub bytes_printed: [AtomicU64; 2],
    /// Whether a failure ends all other tasks. If it ends only later ones, timing does not decide which is reported.
    pub is_hasty: bool,
    has_failed: AtomicBool,
    failure: FirstError,
    crashes: Mutex<Vec<(usize, Crash)>>,
}

/// The task that has ended a phase.
pub(super) struct FailedTask {
    pub index: usize,
    pub error: Error,
    /// None unless a command is at fault.
    pub crash: Option<Crash>,
}

impl<'a> Phase<'a> {
    pub fn new(machine: &'a Machine<'a>, activity: crate::io::Phase, total: usize) -> Self {
        let (done, bytes_fed, bytes_printed, has_failed, failure, crashes) = Default::default();
        let bytes_expected = 0;
        let is_hasty = false;
        Self {
            machine,
            activity,
            done,
            total,
            bytes_expected,
            bytes_fed,
            bytes_printed,
            is_hasty,
            has_failed,
            failure,
            crashes,
        }
    }

    /// Does the work for each item, several at once. That work hands its results to [`Phase::end_task`].
    pub fn each<T: Send>(&self, items: impl ExactSizeIterator<Item = T> + Send, work: impl Fn(T) + Sync) -> Result<()> {
        let threads = self.machine.resources.threads.min(items.len());
        let items = Mutex::new(items);
        let next = || sync::lock(&items).next().filter(|_| self.go_on(0).is_ok());
        let worker = || std::iter::from_fn(next).for_each(&work);
        let (working, has_ended) = mpsc::channel::<()>();
        let tick = move || {
            while has_ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                self.show();
            }
        };
        thread::scope(|scope| {
            // If the system has no thread to spare, the others do the work.
            let _ = thread::Builder::new().spawn_scoped(scope, tick);
            for working in vec![working.clone(); threads.saturating_sub(1)] {
                let _ = thread::Builder::new().spawn_scoped(scope, move || (worker(), drop(working)));
            }
            worker();
            drop(working);
        });
        if self.machine.children.are_stopped() { Err(stopped()) } else { Ok(()) }
    }

    pub fn show(&self) {
        let done = self.done.load(Relaxed);
        let fed = if self.bytes_expected == 0 {
            0.0
        } else {
            self.bytes_fed.load(Relaxed) as f64 / self.bytes_expected as f64
        };
        // A command that has been given all of its input may still have work to do.
        let share = (done as f64 / self.total.max(1) as f64).max(fed.min(0.99));
        self.machine.monitor.tasks_done(self.activity, done, self.total, share);
    }

    /// Fails once the task of this index no longer matters.
    pub fn go_on(&self, index: usize) -> Result<()> {
        let is_moot = match self.is_hasty {
            true => self.has_failed.load(Relaxed),
            false => index > 0 && self.failure.ends(index - 1),
        };
        if is_moot || self.machine.children.are_stopped() { Err(stopped()) } else { Ok(()) }
    }

    /// Whether the task has succeeded.
    pub fn end_task(&self, index: usize, result: Result<()>, crash: Option<Crash>) -> bool {
        self.done.fetch_add(1, Relaxed);
        let Err(error) = result else { return true };
        // A task that fails only because another has must not hide the cause.
        if !(self.has_failed.swap(true, Relaxed) && self.is_hasty) {
            sync::lock(&self.crashes).extend(crash.map(|crash| (index, crash)));
            self.failure.offer(index, 0, error);
        }
        false
    }

    pub fn take_failure(&self) -> Option<FailedTask> {
        let (index, error) = self.failure.take()?;
        let crash = sync::lock(&self.crashes).drain(..).find(|(own, _)| *own == index).map(|(_, crash)| crash);
        Some(FailedTask { index, error, crash })
    }
}

fn stopped() -> Error {
    Error::usage("the job was stopped")
}
