//! Starting threads as the input turns out to be large, and waiting for each other briefly.

use std::panic::resume_unwind;
use std::thread::{self, Scope, ScopedJoinHandle};

use super::Pipeline;

/// A smaller input is done before a thread would have started.
const CHUNKS_BEFORE_THREADS: usize = 4;
/// However large chunks are, a thread pays for this much.
const BYTES_PER_THREAD: usize = 128 << 10;

/// The threads that help the calling one.
pub(super) struct Helpers<'scope, 'env, 'a, T> {
    scope: &'scope Scope<'scope, 'env>,
    pipeline: &'env Pipeline<'a>,
    /// Counting the cores reads several files, which a small input should not wait for.
    most_threads: Option<usize>,
    bytes: usize,
    tried: usize,
    running: Vec<ScopedJoinHandle<'scope, T>>,
}

impl<'scope, 'env, 'a, T: Send + 'scope> Helpers<'scope, 'env, 'a, T> {
    pub fn new(scope: &'scope Scope<'scope, 'env>, pipeline: &'env Pipeline<'a>) -> Self {
        Self { scope, pipeline, most_threads: None, bytes: 0, tried: 0, running: Vec::new() }
    }

    /// Starts threads in step with the input that is known to be there, while `work` has some for them.
    pub fn hire<W>(&mut self, bytes: usize, mut work: impl FnMut() -> Option<W>)
    where
        W: FnOnce() -> T + Send + 'scope,
    {
        self.bytes = self.bytes.saturating_add(bytes);
        let bytes_per_thread = self.pipeline.plan().options().chunk_size.min(BYTES_PER_THREAD);
        while self.bytes / bytes_per_thread >= CHUNKS_BEFORE_THREADS + self.tried
            && self.tried + 1 < *self.most_threads.get_or_insert_with(|| self.pipeline.most_threads())
            && let Some(work) = work()
        {
            self.tried += 1;
            // If the system has no thread to spare, the others do the work.
            self.running.extend(thread::Builder::new().spawn_scoped(self.scope, work));
        }
    }

    /// What each thread returned, the calling one first. A helper's panic goes on here.
    pub fn join(self, own: T) -> Vec<T> {
        let results = self.running.into_iter().map(|helper| helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
        [own].into_iter().chain(results).collect()
    }
}
