//! Locks and turns for threads that share work. None of them lets a panic leave another thread waiting.

mod first_error;
mod pipe;
mod turns;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

pub(crate) use first_error::FirstError;
pub(crate) use pipe::connect;
pub(crate) use turns::Turns;

/// A wait is usually shorter than falling asleep and waking up, so a thread yields first.
const YIELDS: usize = 400;

/// Calls a function if its thread panics, so that the others do not wait for it.
pub(crate) struct OnPanic<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0();
        }
    }
}

fn yield_until<T>(mut ready: impl FnMut() -> Option<T>) -> Option<T> {
    (0..YIELDS).find_map(|_| {
        ready().or_else(|| {
            thread::yield_now();
            None
        })
    })
}

/// A panic is on its way to the caller already, so a poisoned lock need not raise another.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn lock_eagerly<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    yield_until(|| mutex.try_lock().ok()).unwrap_or_else(|| lock(mutex))
}
