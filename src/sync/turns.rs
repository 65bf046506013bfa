//! A value that threads use one at a time, in the order of their tickets.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};

use super::{lock, yield_until};

/// The value of `due` after [`Turns::abandon`]. A thread has panicked then, and may never take its turn.
const ABANDONED: u64 = u64::MAX;

pub(crate) struct Turns<T> {
    /// The ticket whose turn it is, counted from 0. It changes only while `value` is locked.
    due: AtomicU64,
    changed: Condvar,
    value: Mutex<T>,
}

impl<T> Turns<T> {
    pub fn new(value: T) -> Self {
        Self { due: AtomicU64::new(0), changed: Condvar::new(), value: Mutex::new(value) }
    }

    /// Waits until every lower ticket has had its turn, and then calls `work` with the value. Returns None without
    /// calling it if the turns were abandoned.
    pub fn take<R>(&self, ticket: u64, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        let is_due = || self.due.load(Ordering::Acquire) >= ticket;
        yield_until(|| is_due().then_some(()));
        let mut value = self.changed.wait_while(lock(&self.value), |_| !is_due()).ok()?;
        let result = (self.due.load(Ordering::Acquire) == ticket).then(|| work(&mut value))?;
        self.due.store(ticket + 1, Ordering::Release);
        drop(value);
        self.changed.notify_all();
        Some(result)
    }

    /// Wakes all waiting threads, and makes every later [`Turns::take`] return None.
    pub fn abandon(&self) {
        let _held = lock(&self.value);
        self.due.store(ABANDONED, Ordering::Release);
        self.changed.notify_all();
    }

    pub fn into_inner(self) -> T {
        self.value.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
