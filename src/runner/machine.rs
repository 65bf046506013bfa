//! What a local job has to work with.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::paths::FileSystem;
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
}

/// The maps or the reduces of a job, and how many of them are done.
pub(super) struct Phase<'a> {
    machine: &'a Machine<'a>,
    activity: &'static str,
    done: AtomicUsize,
    total: usize,
    /// Whether a failure ends the other tasks. If not, which one is reported does not depend on timing.
    is_hasty: bool,
    failure: FirstError,
}

impl<'a> Phase<'a> {
    pub fn new(machine: &'a Machine<'a>, activity: &'static str, total: usize, is_hasty: bool) -> Self {
        Self { machine, activity, done: AtomicUsize::new(0), total, is_hasty, failure: FirstError::default() }
    }

    /// Does the work for each item, several at once. That work hands its results to [`Phase::end_task`].
    pub fn each<T: Send>(&self, items: impl ExactSizeIterator<Item = T> + Send, work: impl Fn(T) + Sync) -> Result<()> {
        let (threads, items) = (self.machine.resources.threads.min(items.len()), Mutex::new(items));
        let next = || sync::lock(&items).next().filter(|_| self.go_on().is_ok());
        let worker = || std::iter::from_fn(next).for_each(&work);
        let (working, has_ended) = mpsc::channel::<()>();
        let tick = move || {
            while has_ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                self.machine.monitor.tasks_done(self.activity, self.done.load(Ordering::Relaxed), self.total);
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
        self.failure.take().map_or_else(|| self.go_on(), |(_, error)| Err(error))
    }

    /// Gives up if the job has ended.
    pub fn go_on(&self) -> Result<()> {
        if self.machine.children.are_stopped() { Err(Error::usage("the job was stopped")) } else { Ok(()) }
    }

    /// Whether the task has succeeded.
    pub fn end_task(&self, index: usize, result: Result<()>) -> bool {
        self.done.fetch_add(1, Ordering::Relaxed);
        let Err(error) = result else { return true };
        // A task that fails only because the job has ended must not hide the cause.
        self.failure.offer(if self.is_hasty { 0 } else { index }, 0, error);
        if self.is_hasty {
            self.machine.children.stop();
        }
        false
    }
}
