//! Tools for threads that share work. In all of them, a panic in one thread never leaves another waiting.

mod first_error;
mod pipe;
mod share_out;
mod turns;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

pub(crate) use first_error::FirstError;
pub(crate) use pipe::connect;
pub(crate) use share_out::share_out;
pub(crate) use turns::Turns;

/// How often a thread yields before it blocks. Most waits are shorter than it takes to sleep and wake up.
const YIELDS: usize = 400;

/// A guard that calls its function if the thread panics, so that it can release the threads that wait for this one.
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

/// Locks a mutex even if it is poisoned. The panic that poisoned it will reach the caller, so a second one would add
/// nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Like [`lock`], but retries for a while before it blocks. Use it for a lock that is held only briefly.
pub(crate) fn lock_eagerly<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    yield_until(|| mutex.try_lock().ok()).unwrap_or_else(|| lock(mutex))
}
