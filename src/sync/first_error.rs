//! Keeps the error that comes first in input order, whichever thread meets it first.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::lock;
use crate::error::Error;

/// The earliest error offered so far. Errors are ordered by unit, such as an input or a task, and then by their step
/// within the unit.
pub(crate) struct FirstError {
    unit: AtomicUsize,
    error: Mutex<Option<((usize, u64), Error)>>,
}

impl Default for FirstError {
    fn default() -> Self {
        Self { unit: AtomicUsize::new(usize::MAX), error: Mutex::new(None) }
    }
}

impl FirstError {
    pub fn offer(&self, unit: usize, step: u64, error: Error) {
        let mut first = lock(&self.error);
        if first.as_ref().is_none_or(|(place, _)| (unit, step) < *place) {
            *first = Some(((unit, step), error));
            self.unit.store(unit, Ordering::Relaxed);
        }
    }

    /// Whether this unit or an earlier one has failed, so that work on this unit can stop. Earlier units must still
    /// finish, since they may hold an earlier error.
    pub fn ends(&self, unit: usize) -> bool {
        self.unit.load(Ordering::Relaxed) <= unit
    }

    /// Removes and returns the earliest error, with its unit.
    pub fn take(&self) -> Option<(usize, Error)> {
        lock(&self.error).take().map(|((unit, _), error)| (unit, error))
    }
}
