//! Starts more threads as an input turns out to be large.

use std::panic::resume_unwind;
use std::thread::{self, Scope, ScopedJoinHandle};

use super::Pipeline;

/// No thread is started before this many chunks, since a smaller input is done before a thread could help.
const CHUNKS_BEFORE_THREADS: usize = 4;
/// One more thread is started for each chunk read, or for each this many bytes if chunks are larger.
const BYTES_PER_THREAD: usize = 128 << 10;

/// The threads that a run has started besides the calling one.
pub(super) struct Helpers<'scope, 'env, 'a, T> {
    scope: &'scope Scope<'scope, 'env>,
    pipeline: &'env Pipeline<'a>,
    /// Filled in when first needed. Counting the cores reads several files, and a small input should not wait for that.
    most_threads: Option<usize>,
    bytes: usize,
    /// The size of the inputs that are files.
    known_bytes: usize,
    tried: usize,
    running: Vec<ScopedJoinHandle<'scope, T>>,
}

impl<'scope, 'env, 'a, T: Send + 'scope> Helpers<'scope, 'env, 'a, T> {
    pub fn new(scope: &'scope Scope<'scope, 'env>, pipeline: &'env Pipeline<'a>) -> Self {
        let known_bytes = pipeline.reader.inputs.iter().filter_map(|input| input.size).sum::<u64>() as usize;
        Self { scope, pipeline, most_threads: None, bytes: 0, known_bytes, tried: 0, running: Vec::new() }
    }

    /// Notes that there are `bytes` more of input, and starts as many threads as the total so far justifies. `work`
    /// makes each thread's closure, or returns None if there is nothing for another thread to do.
    pub fn spawn_as_needed<W>(&mut self, bytes: usize, mut work: impl FnMut() -> Option<W>)
    where
        W: FnOnce() -> T + Send + 'scope,
    {
        self.bytes = self.bytes.saturating_add(bytes);
        let bytes_per_thread = self.pipeline.plan().options().chunk_size.min(BYTES_PER_THREAD);
        while self.bytes.max(self.known_bytes) / bytes_per_thread >= CHUNKS_BEFORE_THREADS + self.tried
            && self.tried + 1 < *self.most_threads.get_or_insert_with(|| self.pipeline.most_threads())
            && let Some(work) = work()
        {
            self.tried += 1;
            // If a thread cannot be started, the running ones do its share.
            self.running.extend(thread::Builder::new().spawn_scoped(self.scope, work));
        }
    }

    /// Waits for the threads, and returns `own` followed by their results. A thread's panic is resumed here.
    pub fn join(self, own: T) -> Vec<T> {
        let results = self.running.into_iter().map(|helper| helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
        [own].into_iter().chain(results).collect()
    }
}
