//! The error that one thread, working in order, would have met first.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::lock;
use crate::error::Error;

/// Work is in the order of its units, such as inputs or tasks, and within a unit in the order of its steps.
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

    /// Whether the rest of a unit no longer matters. Earlier units may still hold an earlier error.
    pub fn ends(&self, unit: usize) -> bool {
        self.unit.load(Ordering::Relaxed) <= unit
    }

    /// The error, with its unit.
    pub fn take(&self) -> Option<(usize, Error)> {
        lock(&self.error).take().map(|((unit, _), error)| (unit, error))
    }
}
