//! Runs independent tasks on several threads.

use std::panic::resume_unwind;
use std::sync::Mutex;
use std::thread;

use super::lock;
use crate::error::Result;

/// Calls `work` for each task, on up to one thread for each of `states`, and returns the results in any order.
/// There must be a state. A thread stops at its first error.
pub(crate) fn share_out<S: Send, T: Send, R: Send>(
    states: &mut [S],
    tasks: impl Iterator<Item = T> + Send,
    work: impl Fn(&mut S, T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let tasks = Mutex::new(tasks.peekable());
    let next = || lock(&tasks).next();
    let run = |state: &mut S, first: T| {
        [first].into_iter().chain(std::iter::from_fn(next)).map(|task| work(state, task)).collect::<Result<Vec<_>>>()
    };
    let (own, others) = states.split_first_mut().expect("there is a state");
    let Some(first) = next() else { return Ok(Vec::new()) };
    thread::scope(|scope| {
        let spawn = |state| {
            let help = || next().map_or(Ok(Vec::new()), |first| run(state, first));
            // If the system has no thread to spare, the others do the work.
            thread::Builder::new().spawn_scoped(scope, help).ok()
        };
        let helpers: Vec<_> =
            others.iter_mut().take_while(|_| lock(&tasks).peek().is_some()).filter_map(spawn).collect();
        let mut results = run(own, first)?;
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| resume_unwind(panic))?);
        }
        Ok(results)
    })
}
